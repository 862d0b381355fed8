import cmath
import math
import random
from itertools import product

import pytest
from flint import arb

from exactprob.arithmetic import precision
from exactprob.geometry import dot
from exactprob.inversion.meter import Meter
from exactprob.inversion.slow_decay import Count, significant
from exactprob.inversion.trapezoid import Rule


@pytest.mark.parametrize("seed", range(16))
def test_the_nodes_left_out_are_within_their_bound(seed):
    rng = random.Random(seed)
    periods = [2 * rng.randint(30, 50) for _ in range(2)] if seed % 4 else [2 * rng.randint(9, 12) for _ in range(3)]
    points = [tuple(rng.randint(-2, 2) for _ in periods) for _ in range(5)]
    shapes, means = rng.choices([0.5, 2, 6], k=5), rng.choices([0.7, 5, 20], k=5)
    rule = Rule(periods, arb(0))
    with precision(100):
        counts = [Count(x, arb(a), 4 * arb(m) * (1 + arb(m))) for x, a, m in zip(points, shapes, means)]
        kept, skipped = significant(counts, rule, rng.choice([4, 8]), Meter())

    def modulus(node):
        t = [(j + 0.5) / M for j, M in zip(node, periods)]
        bases = (1 + m - m * cmath.exp(2j * math.pi * dot(t, x)) for x, m in zip(points, means))
        return math.prod(abs(base) ** -a for base, a in zip(bases, shapes))

    every = set(product(*(range(*each) for each in rule.ranges)))
    assert len(set(kept)) == len(kept) < len(every) and every >= set(kept)
    assert 2 * sum(map(modulus, every - set(kept))) / rule.size <= skipped.upper() < 0.1


def test_the_bound_counts_each_node_left_out_and_its_mirror_image():
    """Here |φ| is 1 everywhere, so the bound has no slack."""
    rule = Rule([64, 64], arb(0))
    with precision(100):
        kept, skipped = significant([Count((1, 1), arb(1), arb(0))], rule, 1, Meter())
    assert 0 < 1 - 2 * len(kept) / rule.size <= skipped.upper()
