"""The bounds on the weight of a window, against sums over its points."""

import math
import random
from itertools import combinations, product

import pytest
from flint import arb

from exactprob.arithmetic import precision
from exactprob.geometry import Row, dot
from exactprob.inversion.slabs import Slabs


def random_window(rng):
    """Its rows and multipliers, and the depths of its points."""
    while True:
        (a, b), (c, d) = normals = [(rng.randint(-4, 4), rng.randint(-4, 4)) for _ in range(2)]
        if a * d != b * c:
            break
    rows = [Row(g, lo, lo + rng.randint(3, 9)) for g in normals for lo in [rng.randint(-4, 0)]]
    multipliers = [rng.choice([-1, 1]) * rng.choice([0, 0.1, 0.4, 3]) for _ in rows]
    points = [u for u in product(range(-75, 76), repeat=2) if all(lo <= dot(g, u) <= hi for g, lo, hi in rows)]
    depths = [
        [hi - dot(g, u) if m < 0 else dot(g, u) - lo for (g, lo, hi), m in zip(rows, multipliers)] for u in points
    ]
    return rows, multipliers, depths


@pytest.mark.parametrize("seed", range(40))
def test_all_points_and_those_a_stride_apart(seed):
    rng = random.Random(seed)
    rows, multipliers, depths = random_window(rng)
    rates, strides = [rng.uniform(-0.5, 0.5) for _ in rows], [rng.randint(1, 5) for _ in rows]

    def weight(depth):
        return math.exp(sum((rate - abs(m)) * j for rate, m, j in zip(rates, multipliers, depth)))

    def are_apart(one, other):
        return any(abs(i - j) >= stride for i, j, stride in zip(one, other, strides))

    sparse = []
    for depth in sorted(depths, key=weight, reverse=True):
        if all(are_apart(*pair) for pair in combinations([*sparse, depth], 2)):
            sparse.append(depth)
    with precision(100):
        slabs = Slabs(rows, list(map(arb, multipliers)))
        assert sum(map(weight, depths)) < slabs.weight(list(map(arb, rates))) * (1 + 1e-12)
        assert sum(map(weight, sparse)) < slabs.sparse_weight(list(map(arb, rates)), strides) * (1 + 1e-12)


@pytest.mark.parametrize("multiplier", [0.001, 9])
def test_the_total_is_close_on_a_sublattice(multiplier):
    """The depths are those with i + j ≡ 3 mod 5, so the corner is no point."""
    fall = math.exp(-multiplier)
    total = sum((depth + 1) * fall**depth for depth in range(3, 10**5, 5))
    with precision(100):
        slabs = Slabs([Row((1, 0), 0, 10**5), Row((-1, 5), 2, 10**5)], [arb(multiplier)] * 2)
    assert slabs.is_sharp and total < slabs.total < total * 1.01
