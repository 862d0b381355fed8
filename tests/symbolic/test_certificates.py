import random
from itertools import product

import pytest
import sympy
from sympy import log, sqrt

from exactprob import Verdict
from exactprob.symbolic.certificates import Step, at_most, equal, every

x, y = sympy.symbols("x y", positive=True)
i, j = sympy.symbols("i j", integer=True, nonnegative=True)
t = sympy.Symbol("t", real=True)
ZERO, ONE = sympy.S.Zero, sympy.S.One


def test_identities_reduce_through_quotients_and_logarithms():
    assert equal("", 1 / x - 1 / (x + 1), 1 / (x**2 + x)).verdict is Verdict.HOLDS
    assert equal("", log(x / y), log(x) - log(y)).verdict is Verdict.HOLDS


def test_an_error_far_below_float_precision_is_refuted():
    assert equal("", x, x * (1 + sympy.Rational(1, 10**40))).verdict is Verdict.REFUTED
    assert at_most("", x + sympy.Rational(1, 10**40), x).verdict is Verdict.REFUTED


@pytest.mark.parametrize(
    "left, right",
    [(2 * x * y, x**2 + y**2), (ZERO, (i - 12345) ** 2 - 1), (ZERO, t), (ZERO, log(x + 1) * t**3)],
    ids=["true", "false at one far point", "false below 0", "an atom of either sign"],
)
def test_points_that_agree_prove_nothing(left, right):
    assert at_most("", left, right).verdict is Verdict.UNDECIDED


def test_whole_numbers_have_certificates_that_reals_lack():
    assert at_most("", i, i**2).verdict is Verdict.HOLDS
    assert at_most("", x, x**2).verdict is Verdict.REFUTED


def test_a_denominator_of_either_sign_is_no_certificate():
    assert at_most("", ZERO, 1 / (x - 2)).verdict is Verdict.REFUTED
    assert at_most("", ZERO, x * log(sympy.Rational(1, 2))).verdict is Verdict.REFUTED


def test_a_division_by_a_hidden_zero_proves_nothing():
    hidden = (x + 1) ** 2 - x**2 - 2 * x - 1
    assert equal("", hidden * y / (2 * hidden).expand(mul=True, multinomial=False), y).verdict is Verdict.UNDECIDED


def test_a_counterexample_lies_in_the_domain():
    assert at_most("", sqrt(x), x).verdict is Verdict.REFUTED
    assert at_most("", sqrt(x), x, {x: y + 1}).verdict is not Verdict.REFUTED
    assert at_most("", ONE, x, {x: i}).verdict is not Verdict.REFUTED


def test_a_loose_middle_term_refutes_nothing():
    assert at_most("", x, 2 * x, via=3 * x).verdict is Verdict.UNDECIDED


def test_verdicts_on_random_polynomials_agree_with_their_values():
    draw, seen = random.Random(1), set()
    for _ in range(40):
        terms = {(a, b): draw.choice([-1, 0, 1, 2, 3]) for a in range(3) for b in range(2)}
        verdict = at_most("", ZERO, sympy.Add(*(c * i**a * j**b for (a, b), c in terms.items()))).verdict
        points = product([*range(9), 10**3, 10**9], repeat=2)
        least = min(sum(c * u**a * v**b for (a, b), c in terms.items()) for u, v in points)
        assert verdict is Verdict.UNDECIDED or verdict.holds == (least >= 0)
        seen.add(verdict)
    assert {Verdict.HOLDS, Verdict.REFUTED} <= seen


def test_a_refuted_case_outranks_an_undecided_one():
    holds, undecided, refuted = (Step(v.name, v, "") for v in (Verdict.HOLDS, Verdict.UNDECIDED, Verdict.REFUTED))
    assert every("", [holds, undecided, refuted]).verdict is Verdict.REFUTED
    assert every("", [undecided, holds]).verdict is Verdict.UNDECIDED
