import math

import pytest
from flint import arb
from gmpy2 import mpq

from exactprob.arithmetic import precision
from exactprob.inversion.tails import Marginal, NegativeBinomial


@pytest.mark.parametrize("p", [mpq(1, 2), mpq(1, 50), mpq(1, 10**21)])
def test_chernoff_reaches_past_a_binomial_tail_but_not_far(p):
    n, nats = 300, 20
    with precision(200):
        q = arb(int(p.numerator)) / int(p.denominator)
        reach = float(Marginal([1 - q, q], (0, 1)).reach(n, nats, 1))

    def beyond(distance):
        return sum(math.comb(n, s) * p**s * (1 - p) ** (n - s) for s in range(n + 1) if s - n * p > distance)

    assert beyond(reach) <= math.exp(-nats) < beyond(0.7 * reach - 1)


@pytest.mark.parametrize(("shape", "m", "value"), [(0.5, 3, 1), (12, 0.25, -2)])
def test_a_negative_binomial_cumulant_is_that_of_its_masses(shape, m, value):
    count, odds = NegativeBinomial(arb(shape), arb(m), value), m / (1 + m)
    masses = [(1 - odds) ** shape]
    for n in range(400):
        masses.append(masses[-1] * odds * (shape + n) / (n + 1))
    mean = sum(mass * value * n for n, mass in enumerate(masses))
    for tau in -0.1, 0.1:
        moment = sum(mass * math.exp(tau * (value * n - mean)) for n, mass in enumerate(masses))
        assert float(count.cumulant(arb(tau))) == pytest.approx(math.log(moment))
    assert not count.cumulant(arb(2) / value).is_finite()
