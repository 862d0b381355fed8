"""The one search, on each family, against a saddle point that is known in closed form."""

import math

import pytest
from gmpy2 import mpq

from exactprob.arithmetic import to_arb
from exactprob.inversion.blocks import origin
from exactprob.inversion.meter import Meter
from exactprob.inversion.plans import counts
from exactprob.inversion.plans.counts import BalancedRate
from exactprob.inversion.plans.polya import UrnLattice
from exactprob.inversion.plans.rows import SumLattice
from exactprob.inversion.poisson import Letter
from exactprob.model import Problem, Row, Sampling

N = 10**12


@pytest.mark.parametrize(("lo", "hi", "odds"), [(4 * N // 5, N, 4), (0, N // 10, 1 / 9), (N // 3, N, 1)])
def test_a_coin_is_tilted_to_the_nearer_edge(lo, hi, odds):
    problem = Problem(N, Sampling.FIXED, (mpq(1, 2),) * 2, (Row((0, 1), lo, hi),))
    (multiplier,) = SumLattice(problem, origin(problem), 20).multipliers()
    assert float(multiplier) == pytest.approx(math.log(odds), abs=1e-6)


def test_free_counts_make_up_for_a_fixed_one():
    letters = {Letter(mpq(1, 2), N // 5, N // 5): 1, Letter(mpq(1, 4), 0, N): 2}
    assert float(BalancedRate(letters, N, Meter()).rate) == pytest.approx(1.6 * N, rel=1e-6)


@pytest.mark.parametrize("rare", [mpq(1, 10**9), mpq(1, 10**300)])
def test_a_rare_letter_that_must_fill_half_the_draws_takes_few_steps(monkeypatch, rare):
    confined, rates = counts.confined, []
    monkeypatch.setattr(counts, "confined", lambda *arguments: rates.append(arguments[1]) or confined(*arguments))
    letters = {Letter(rare, 0, 1000): 1, Letter((1 - rare) / 2, 0, 250): 2}
    rate = BalancedRate(letters, 1000, Meter()).rate
    assert float(rate * to_arb(rare)) == pytest.approx(500, rel=0.02) and len(rates) <= 4


def test_a_symmetric_urn_draws_a_quarter_a_half_and_three_quarters():
    problem = Problem(6 * N, Sampling.URN, (mpq(4 * N),) * 3, (Row((0, 1, 2), 8 * N, 12 * N),))
    multipliers = UrnLattice(problem, origin(problem), 20).multipliers()
    assert list(map(float, multipliers)) == pytest.approx([math.log(3), -math.log(3)], abs=1e-6)
