import cmath
import math
import random

import pytest
from flint import acb

from exactprob.arithmetic import precision
from exactprob.inversion.trigonometric import RootsOfUnity, TrigonometricPolynomial


def test_values_agree_with_a_plain_sum():
    rng, orders = random.Random(0), (1009, 12)
    terms = {(rng.randint(-100, 100), rng.randint(-2, 0) ** 9): rng.random() for _ in range(300)}
    points = [(rng.randint(-999, 999), rng.randint(-9, 9)) for _ in range(10)]
    with precision(128):
        values = TrigonometricPolynomial({v: acb(c) for v, c in terms.items()}, list(map(RootsOfUnity, orders))).at(
            points
        )
    for p, value in zip(points, values):
        plain = sum(
            c * cmath.exp(2j * math.pi * sum(a * b / M for a, b, M in zip(v, p, orders))) for v, c in terms.items()
        )
        assert complex(value) == pytest.approx(plain) and value.rel_accuracy_bits() > 80
