"""Each error term is enough, and each is needed."""

import math

import oracle
import pytest
from enclosures import holds, starve
from flint import arb
from gmpy2 import mpq

from exactprob.inversion import layout, nodes, rows, slow_decay
from exactprob.inversion.blocks import origin
from exactprob.inversion.meter import Meter
from exactprob.inversion.plans.polya import PolyaLattice
from exactprob.inversion.plans.rows import SumLattice
from exactprob.model import Problem, Row

HALF, THIRD = mpq(1, 2), mpq(1, 3)


def inverted(problem):
    start = origin(problem)
    lattice = PolyaLattice if problem.step else SumLattice
    return rows.invert(problem, {(): start}, (), lattice(problem, start, 60), Meter())[()]


def coin(N, lo, hi):
    exact = mpq(sum(math.comb(N, s) for s in range(lo, hi + 1)), 2**N)
    return Problem(N, 0, (HALF, HALF), (Row((0, 1), lo, hi),)), exact


def two_rows():
    problem = Problem(40, 0, (THIRD,) * 3, (Row((0, 0, 1), 18, 40), Row((0, 1, 0), 0, 21)))
    return problem, oracle.window_mass(problem)


def posterior():
    problem = Problem(40, 1, (mpq(9, 2), mpq(7), mpq(16, 3)), (Row((0, 1, 2), 45, 45),))
    return problem, oracle.window_mass(problem)


@pytest.mark.parametrize(
    ("module", "name", "nats", "case"),
    [
        (layout, "_live_rows", 1, two_rows),
        (layout, "_likely_part", 1, two_rows),
        (layout, "_heavy_part", 3, lambda: coin(400, 260, 400)),
        (layout, "_likely_box", 3, lambda: coin(400, 200, 400)),
        (layout, "_likely_box", 3, lambda: coin(400, 210, 210)),
        (nodes, "_bisected", 4, lambda: coin(400, 210, 212)),
        (nodes, "_first_found", 0.25, lambda: coin(400, 210, 212)),
        (layout, "_likely_box", 3, posterior),
        (slow_decay, "significant", 8, posterior),
    ],
)
def test_each_step_of_an_inversion(monkeypatch, module, name, nats, case):
    problem, exact = case()
    for keep_error in True, False:
        starve(monkeypatch, module, name, nats, keep_error=keep_error)
        assert holds(inverted(problem), exact) == keep_error


def test_skipped_nodes_count_with_the_weight_of_the_window(monkeypatch):
    """Every node is skipped. The mean of |φ|^400 is the coin's central term, which is under 0.04."""
    problem, exact = coin(400, 200, 400)
    monkeypatch.setattr(rows, "significant", lambda *_: ([], arb(0.04)))
    assert holds(inverted(problem), exact)


@pytest.mark.parametrize("multiplier", [0, -3, 0.5, 40])
def test_a_wrong_tilt_costs_only_accuracy(monkeypatch, multiplier):
    problem, exact = coin(400, 380, 390)
    monkeypatch.setattr(SumLattice, "multipliers", lambda _: [arb(multiplier)])
    assert holds(inverted(problem), exact)
