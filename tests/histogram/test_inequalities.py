import itertools
import math
import random
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction as F

import mpmath
import pytest
from gmpy2 import mpq

from exactprob.arithmetic import Value, Verdict
from exactprob.errors import InputError, LimitError
from exactprob.histogram import Check, Histogram, Inequalities, inequalities
from exactprob.histogram.checks import tightest

TRUTH = "(x + x^2)/2"
CONSTANTS = {"D0": "3/2", "C": 2}
SMALL = Histogram.from_counts([3, 1, 4, 1])
MEDIUM = Histogram.from_counts([66, 91, 97, 123, 128, 153, 160, 182], shape="1/2")


def near(value, reference):
    return abs(value - Decimal(reference)) <= Value.of(10) ** Decimal(reference).as_tuple().exponent


@pytest.fixture(scope="module")
def medium():
    return MEDIUM.check(TRUTH, x=4, J=0, K=2, **CONSTANTS)


def test_small_reference():
    checks = SMALL.check(TRUTH, **CONSTANTS)
    assert checks["K1"].most.exact() == F(150644007893, 549755813888)
    assert (checks["K1"].bound.decimal(4), checks["K1"].verdict) == ("3.376", Verdict.VACUOUS)
    assert near(checks["K4a"].most, "0.016026642171248170625")
    assert checks["K7b"].bound == 2
    assert checks.holds and checks.status == 0


def test_medium_reference(medium):
    assert medium["K2b"].bound == F(501, 250)
    assert near(medium["K1"].most, "1.1563138419875676872e-8") and near(medium["K1"].bound, "6.4835214779518611433e-4")
    assert near(medium["K4a"].most, "1.5201703403946412832e-86")
    assert near(medium["K7b"].bound, "0.18973665961010275992")
    proof, sharper = Inequalities(MEDIUM, TRUTH, {"x": 4, **CONSTANTS}).k5_at((2, 3))
    assert near(proof.most, "6.1271090479178302437e-4") and near(proof.bound, "0.90579017158049010906")
    assert near(sharper.bound, "0.029349087059859839101")
    k6 = medium["K6"]
    assert near(k6.least, "0.010783936149255099527") and near(k6.most, "0.016145358847572373247")
    assert near(k6.bound, "6.9898982437381486148") and k6.verdict is Verdict.VACUOUS
    assert "[0.0107839, 0.0161454]" in str(medium)


def test_the_largest_count_is_enclosed_where_it_is_too_dear(monkeypatch):
    monkeypatch.setattr(inequalities, "_LARGEST_COUNT_SECONDS", 0)
    (check,) = Inequalities(MEDIUM, TRUTH, CONSTANTS).k1()
    assert near(check.most, "1.1563138419875676902e-8")
    assert check.least < Decimal("1.1563138419875676872e-8") and check.verdict is Verdict.HOLDS


def multinomial(n, masses):
    for counts in itertools.product(range(n + 1), repeat=len(masses)):
        if sum(counts) == n:
            yield counts, math.factorial(n) * math.prod(p**c / math.factorial(c) for p, c in zip(masses, counts))


def test_left_sides_from_their_definitions():
    p, eps = [F(k, 32) for k in (5, 7, 9, 11)], F(1, 4)
    checks = SMALL.check(p, eps=eps, t=1, C="3/2")
    law = list(multinomial(9, p))
    assert checks["K1"].most.exact() == sum(chance for counts, chance in law if max(counts) > F(27, 8))

    def chebyshev(cells):
        mass, a = sum(p[k] for k in cells), len(cells)
        left = sum(chance for counts, chance in law if abs(F(sum(counts[k] for k in cells) + a, 9) - mass) > eps)
        return left / ((mass * (1 - mass) / 9 + F(a, 9) ** 2) / eps**2)

    assert checks["K3"].ratio.exact() == max(map(chebyshev, [[0], [1], [2], [3], [0, 1], [2, 3]]))
    log_mgf = sum(b * (-math.log(1 - u) - u) for b, u in zip((4, 2, 5, 2), (1 / 3, -1 / 3, 1 / 3, -1 / 3)))
    assert float(checks["K8"].most) == pytest.approx(abs(log_mgf - 1 / 2))
    assert float(checks["K8"].bound) == pytest.approx(
        sum(abs(F(b, 9) - q) for b, q in zip((4, 2, 5, 2), p)) / 2 + 13 / 54
    )
    assert float(checks["K9"].most) == pytest.approx(1 - mpmath.gammainc(13, 6.75, 11.25, regularized=True))
    assert checks["K9"].bound == (13 + 16) / (9 * eps) ** 2
    assert checks["K10"].most == F(159, 256) - 9 * F(41, 1183)


@pytest.mark.parametrize("seed", range(14))
def test_every_inequality_holds_on_random_data(seed):
    rng = random.Random(seed)
    m, top = rng.choice([2, 2, 4, 8]), rng.choice([1, 5, 40, 10**4, 10**12])
    counts = [rng.choice([0, 1, 1]) * rng.randint(0, top) + (k == 0) for k in range(m)]
    posterior = Histogram.from_counts(counts, shape=[F(rng.randint(1, 12), 4) for _ in range(m)])
    weights = [rng.randint(1, 9) for _ in range(m)]
    truth = rng.choice([None, [F(w, sum(weights)) for w in weights]])
    parameters = {name: F(rng.randint(1, 99), unit) for name, unit in (("x", 10), ("K", 10), ("eps", 100), ("t", 100))}
    checks = posterior.check(truth, **parameters)
    assert [check.name for check in checks if not check.verdict.holds] == []
    assert all(check.least <= check.most + 1e-20 for check in checks)


def test_the_constants_are_needed():
    """Each inequality with one ingredient of its bound left out, on data that need that ingredient."""
    skewed = Histogram.from_counts([40, 0, 0, 0], shape=[9, 1, 1, 1]).check(C="401/100")
    flat = Histogram.from_counts([25] * 4).check("uniform", C="6/5", x=2, K=1, J=-1, eps="1/10", t=5)
    shifted = Histogram.from_counts([0, 100], shape=[9, "1/100"]).check()
    e = Value.of(1).exp()
    false_bounds = {
        "K1": (flat, e ** (-Value.of(F(1, 5)) * 25)),  # the rate C - D0, and no union over the cells
        "K2a": (skewed, F(401, 100) * 10),  # C for C'
        "K2b": (skewed, 1),
        "K2c": (flat, F(4, 100)),  # c2·m/n alone
        "K2d": (flat, 52),  # no factor 2^l
        "K2e": (skewed, F(40)),  # n for C'n
        "K3": (flat, (F(2, 100) / F(1, 10)) ** 2),  # the bias without the variance
        "K4a": (flat, e**-52),  # exp(-B/2)
        "K4b": (flat, e**-104),
        "K5a": (flat, 2 * e**-4),  # c0 = 1
        "K5b": (flat, 2 * e**-4),
        "K6": (flat, F(4, 104)),  # no series
        "K7a": (shifted, F(9, 10)),  # c2 for C''m
        "K7b": (shifted, F(9, 10)),
        "K8": (flat, F(4, 100) * 25 / 2),  # no cubic remainder
        "K9": (flat, F(16, 100)),  # A² without B
        "K10": (flat, 0),  # 3·Σ|R - p| alone
    }
    assert [*false_bounds] == [check.name for check in flat]
    for name, (checks, bound) in false_bounds.items():
        assert checks[name].verdict.holds
        assert replace(checks[name], bound=Value.of(bound)).verdict is Verdict.REFUTED, name


def test_a_bound_inside_the_enclosure_is_undecided(medium):
    inside = replace(medium["K6"], bound=Value.of(0.012))
    assert inside.verdict is Verdict.UNDECIDED
    assert replace(medium, checks=[inside]).status == 3


def test_one_false_instance_refutes_its_row(medium):
    lefts = [mpq(1), 1 + mpq(1, 10**100), mpq(1)]
    row = tightest(Check.of("K", "", left, 1, where=str(k)) for k, left in enumerate(lefts))
    assert (row.verdict, row.where) == (Verdict.REFUTED, "1, of 3")
    assert replace(medium, checks=[*medium, row]).status == 1
    assert medium and not replace(medium, checks=[*medium, row])


def test_the_tightest_instance_is_found_however_close_the_others_are():
    lefts = [mpq(1, 3), mpq(1, 3) + mpq(1, 10**100), mpq(1, 3)]
    assert tightest(Check.of("K", "", left, 1, where=str(k)) for k, left in enumerate(lefts)).where == "1, of 3"


def test_data_outside_the_good_event_use_their_own_constant():
    checks = Histogram.from_counts([90, 10]).check("uniform", C="3/2")
    assert checks.holds and "use the observed C = 1.8" in str(checks)


def test_a_plug_in_variance_of_zero_has_no_gaussian():
    checks = Histogram.from_counts([5, 0]).check()
    assert checks.kolmogorov is None and "variance 0" in str(checks)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"D0": 1}, "reaches 1.375"),
        ({"C": 1}, "above D0"),
        ({"t": 3}, "below sqrt"),
        ({"J": 1}, "at most 0"),
        ({"x": 0}, "positive"),
        ({"cell": 0.5}, "whole number"),
        ({"d0": 2}, "did you mean D0"),
    ],
)
def test_refusals(parameters, message):
    with pytest.raises(InputError, match=message):
        SMALL.check(TRUTH, **parameters)


def test_the_limit_on_the_level():
    with pytest.raises(LimitError, match="level 10"):
        Histogram([0.5], 11).check()
