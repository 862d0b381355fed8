import copy
import itertools
import math
import pickle
import random
from decimal import Decimal
from fractions import Fraction

import numpy
import pytest
import sympy

import exactprob as ep
from exactprob import Value

DIE = ep.Model("Die(3)", "mean(x) >= 2")


def lazy(q):
    return Value(2).sqrt() * q / Value(2).sqrt()


@pytest.mark.parametrize("spec", [".3f", "010.3f", "+.2f", "12.4f", "*<9.1f", " .0f", "f", ".1%", "+08.2f"])
@pytest.mark.parametrize("x", [0.8125, -27.65625])
def test_formats_mean_what_they_do_for_a_float(spec, x):
    assert format(lazy(x), spec) == format(x, spec)


def test_the_format_e_has_an_exponent():
    assert f"{Value(2).sqrt() / 10:.3e}" == "1.414e-1"


def test_float_is_the_nearest_even_beside_a_tie():
    rng = random.Random(0)
    for _ in range(60):
        x = rng.uniform(-1, 1) * 2.0 ** rng.randint(-200, 200)
        tie = (Fraction(x) + Fraction(math.nextafter(x, 0))) / 2
        for q in (tie, tie * (1 + Fraction(1, 10**40)), tie * (1 - Fraction(1, 10**40))):
            assert float(lazy(q)) == float(q)


@pytest.mark.parametrize("q", [Fraction(5, 2), Fraction(-7, 2), Fraction(-1, 3), Fraction(12345, 8), Fraction(0)])
def test_int_and_round_agree_with_fractions(q):
    assert (int(lazy(q)), round(+lazy(q))) == (int(q), round(q))
    assert [round(lazy(q), places) for places in (2, -2)] == [round(q, 2), round(q, -2)]
    assert isinstance(round(lazy(q), 1), Decimal)


def test_powers_of_zero_and_of_negative_numbers():
    assert (Value(-2) ** lazy(3)).exact() == -8 and 0 ** lazy(0.5) == 0 and 0 ** lazy(0) == 1
    assert (lazy(1) - 1) ** 10**400 == 0 == Value(1).erf() + Value(-1).erf()
    for wrong in (lambda: 0 ** lazy(-1), lambda: Value(-2) ** lazy(0.5), lambda: 0 * (1 / (lazy(1) - 1))):
        with pytest.raises(ep.InputError):
            wrong().decimal()


def test_sympy_expressions_stay_exact():
    N, x = sympy.symbols("N x")
    assert ep.Model("Die(3)", window=sympy.sqrt(2 / N)).at(8).epsilon() == Fraction(1, 2)
    assert DIE.baseline_mean(x**2) == Fraction(14, 3)
    assert sympy.Rational(1, 2) * DIE.at(1).prob() == sympy.Rational(1, 3)


def test_copies_and_pickles():
    horizon = DIE.at(2)
    prob = horizon.prob()
    assert prob.decimal(numpy.int64(3)) == "0.667" and copy.deepcopy([prob])[0] is prob
    assert pickle.loads(pickle.dumps(horizon)).prob() == Fraction(2, 3)
    assert pickle.loads(pickle.dumps(Value(0.2))) == Fraction(1, 5)
    with pytest.raises(ep.InputError, match="exact"):
        pickle.dumps(prob)


LISTS = [ep.Urn, DIE.baseline_mean, DIE.at(5).block, lambda items: ep.Model("Die(3)", alphabet=items)]


@pytest.mark.parametrize("take", LISTS)
def test_a_list_has_an_order_and_an_end(take):
    assert str(take(x for x in (3, 1, 2))) == str(take(numpy.array([3, 1, 2]))) == str(take([3, 1, 2]))
    for unordered in ({1: 5, 2: 7, 3: 9}, {3, 1, 2}):
        with pytest.raises(ep.InputError, match="as a list"):
            take(unordered)
    with pytest.raises(ep.LimitError):
        take(itertools.repeat(1))


@pytest.mark.parametrize(
    "build",
    [
        lambda: ep.Model("Die(10000)", "mean(x^20000) >= 4"),
        lambda: ep.Model("Die(10000)", "mean(1/(x^100 + 1)) >= 4"),
        lambda: ep.Model("Die(10000)", [f"mean(abs(x - {i})) >= 4" for i in range(200)]),
        lambda: ep.Proportional(Fraction(1, 10**50 + i) for i in range(10000)),
        lambda: sum([ep.Die(10000) / 200] * 200),
    ],
)
def test_models_that_are_too_large_to_write_down(build):
    with pytest.raises(ep.LimitError, match="past the limit"):
        build()
