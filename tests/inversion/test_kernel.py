"""A kernel holds the plain sum over its window, whichever cones it leaves out."""

from itertools import product

import pytest
from flint import acb, arb

from exactprob.arithmetic import precision
from exactprob.geometry import Row, dot
from exactprob.geometry.cones import cones
from exactprob.inversion.kernel import Kernel
from exactprob.inversion.trapezoid import Rule

WINDOW = [Row((1, 1), 0, 20), Row((1, -2), -12, 0)]
MULTIPLIERS = [arb(0.25), arb(-0.5)]
POINTS = [u for u in product(range(-30, 30), repeat=2) if all(lo <= dot(g, u) <= hi for g, lo, hi in WINDOW)]
SLOPE = [dot(MULTIPLIERS, column) for column in zip(*(row.g for row in WINDOW))]


@pytest.mark.parametrize(("slight", "width"), [(0, 1e-20), (0.5, 2), (1e9, 1e3)])
def test_against_the_sum_over_the_points(slight, width):
    with precision(100):
        kernel = Kernel(cones(WINDOW), WINDOW, MULTIPLIERS, (0, 0), arb(slight))
        waves = Rule([14, 12], arb(0)).waves([(0, 0), (0, -3), (5, 2)])
        for (i, j), value in zip(waves.nodes, kernel.at(waves), strict=True):
            turns = [arb(2 * i + 1) / 14, arb(2 * j + 1) / 12]
            truth = sum((-dot(SLOPE, u)).exp() * acb(-dot(turns, u)).exp_pi_i() for u in POINTS)
            assert value.overlaps(truth) and width * 1e-10 < value.rad() < width


def test_the_total_is_the_weight_of_the_points():
    total = Kernel(cones(WINDOW), WINDOW, MULTIPLIERS, (0, 0), arb(0)).total()
    assert total.overlaps(sum((-dot(SLOPE, u)).exp() for u in POINTS)) and total.rad() < 1e-10
