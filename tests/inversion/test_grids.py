"""The aliasing bound of a window that is not cut to the likely box is enough, and is needed."""

import math
import random
from collections import Counter
from itertools import product

import oracle
import pytest
from enclosures import holds
from flint import arb
from problems import fixed

from exactprob.arithmetic import precision
from exactprob.geometry import dot
from exactprob.inversion.blocks import origin, starts_of
from exactprob.inversion.grids import _distance, damped
from exactprob.inversion.layout import lay_out
from exactprob.inversion.meter import Meter
from exactprob.inversion.plans.rows import SumLattice
from exactprob.inversion.rows import invert
from exactprob.model import Problem, Row


@pytest.mark.parametrize(("first", "second"), [((30, 80), (0, 20)), ((27, 80), (26, 26)), ((20, 40), (0, 30))])
@pytest.mark.parametrize("nats", [4, 10])
def test_repeats_of_the_window(first, second, nats):
    problem = Problem(80, 0, fixed(1, 1, 1), (Row((0, 0, 1), *first), Row((0, 1, 0), *second)))
    plan, exact = SumLattice(problem, origin(problem), 60), oracle.window_mass(problem)
    for changes in {}, {"aliasing": arb(0)}:
        plan.grid = lambda layout, changes=changes: damped(layout._replace(nats=nats), layout.slabs)._replace(**changes)
        assert holds(invert(problem, {(): origin(problem)}, (), plan, Meter())[()], exact) != bool(changes)


def skewed_layout(rng):
    """Its tilt is off the saddle point, and it serves a long block."""
    N, blocks = 30, [(), ((rng.randrange(3), 12),)]
    rows = (Row((0, 0, 1), rng.randint(1, 12), 20), Row((0, 1, 0), 0, rng.randint(4, 15)))
    problem = Problem(N, 0, fixed(*rng.sample([1, 2, 12], 3)), rows)
    plan = SumLattice(problem, origin(problem), 6)
    plan.multipliers = lambda: [arb(rng.uniform(0.2, 1)), -arb(rng.uniform(0.2, 1))]
    plan.followers = lambda *_: (blocks, 6)
    return lay_out(problem, dict(zip(blocks, starts_of(blocks, N, [row.g for row in rows]))), (), plan)


def weights_along(layout, a):
    """The weight of the window's points at each coordinate of an axis."""
    first, second = layout.window
    weights = Counter()
    for u in product(range(-45, 46), repeat=2):
        depths = dot(first.g, u) - first.lo, second.hi - dot(second.g, u)
        if all(0 <= depth <= row.hi - row.lo for depth, row in zip(depths, layout.window)):
            weights[u[a]] += math.exp(-dot(depths, [abs(float(m)) for m in layout.multipliers]))
    return weights


def markov_bound(layout, a, side, distance):
    """The least over τ of Σ w(u)·E exp(τ·(side·(S - u)[a] - distance)), from the worst place."""
    weights, law = weights_along(layout, a), list(map(float, layout.tilt.law))

    def log_bound(tau, start):
        draw = dot(law, [math.exp(tau * side * value) for value in layout.axes[a].form])
        window = sum(weight * math.exp(tau * side * (start.shift[a] - u)) for u, weight in weights.items())
        return start.n * math.log(draw) + math.log(window) - tau * distance

    taus = [j / 50 for j in range(1, 250)]
    return math.exp(max(min(log_bound(tau, start) for tau in taus) for start in layout.places.values()))


@pytest.mark.parametrize("seed", range(8))
def test_each_distance_is_proved_by_markovs_inequality(seed):
    with precision(100):
        layout = skewed_layout(random.Random(seed))
        sides = list(product(range(2), (-1, 1)))
        distances = [float(_distance(layout, layout.slabs, [1, 1], *each)) for each in sides]
        aliasing = damped(layout, layout.slabs).aliasing
    bounds = [markov_bound(layout, *each, distance) for each, distance in zip(sides, distances)]
    assert len(sides) * max(bounds) < 1.02 * aliasing


@pytest.mark.parametrize("seed", range(8))
def test_a_box_of_strides_is_shorter_than_every_period(monkeypatch, seed):
    used = []
    monkeypatch.setattr(
        "exactprob.inversion.grids._distance", lambda _, __, strides, *side: used.append(strides) or arb(0)
    )
    with precision(100):
        layout = skewed_layout(random.Random(seed))
        periods = damped(layout, layout.slabs).periods
    for period, steps in zip(periods, zip(*layout.slabs.steps)):
        assert sum((stride - 1) * abs(step) for stride, step in zip(used[0], steps)) < period
