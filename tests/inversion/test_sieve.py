import cmath
import math
import random
from itertools import product

import pytest
from flint import arb

from exactprob.arithmetic import precision
from exactprob.geometry import dot
from exactprob.inversion.meter import Meter
from exactprob.inversion.plans.nodes import sieves
from exactprob.inversion.sieve import Sieve, SieveWithout
from exactprob.inversion.tails import Marginal
from exactprob.inversion.torus import Torus
from exactprob.inversion.trapezoid import Rule


@pytest.mark.parametrize("seed", range(12))
def test_a_sieve_drops_only_negligible_nodes(seed):
    rng = random.Random(seed)
    r, k, n, nats = 1 + seed % 2, rng.choice([3, 8, 20]), rng.choice([25, 60, 900]), 5
    periods = [2 * rng.randint(900, 1500)] if r == 1 else [2 * rng.randint(25, 35) for _ in range(r)]
    points = [[rng.randint(-90, 90) if r == 1 else rng.randint(-2, 2) for _ in range(r)] for _ in range(k)]
    weights = [rng.choice([1e-7, 30, 50]) for _ in points[3:]] + [40, 45, 35]
    with precision(128):
        law = [w / sum(map(arb, weights)) for w in weights]
        torus = Torus([Marginal(law, values) for values in zip(*points)], Rule(periods, arb(0)))
        passes = [option.search.cells(torus, n, nats, Meter()) for option in sieves(torus, n, nats)]
    kept = set.intersection(*(set(cells.split((1,) * r, torus.rule).corners) for cells in passes))
    dropped = set(product(*(range(*each) for each in torus.rule.ranges))) - kept
    places = ([(j + 0.5) / M for j, M in zip(node, periods)] for node in dropped)
    largest = max(abs(sum(float(q) * cmath.exp(2j * math.pi * dot(t, x)) for q, x in zip(law, points))) for t in places)
    assert largest < math.exp(-nats / n)
    assert len(dropped) > len(kept) / 10


@pytest.mark.parametrize("n", [400, 700, 1500, 5000])
def test_beside_a_letter_with_nearly_all_the_mass(n):
    """The others are drawn n/100 times, so with 400 draws nothing is ruled out."""
    rng, period, nats = random.Random(n), 3000, 5
    values, weights = rng.sample(range(-60, 60), 9), [8 * 99, *[1] * 8]
    with precision(128):
        torus = Torus([Marginal([arb(w) / 800 for w in weights], values)], Rule([period], arb(0)))
        cells = SieveWithout((values[0],), Sieve((1,), (64,))).cells(torus, n, nats, Meter())
    assert (cells is None) == (n == 400)
    if cells:
        dropped = set(range(period // 2)) - {j for (j,) in cells.corners}
        waves = ([cmath.exp(2j * math.pi * (j + 0.5) * x / period) for x in values] for j in dropped)
        assert len(dropped) > 100 and max(abs(dot(weights, each)) / 800 for each in waves) ** n < math.exp(-nats)
