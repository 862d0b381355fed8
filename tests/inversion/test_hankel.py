"""The contour integrals for a Dirichlet prior's counts hold for any ellipse, and need each of their error terms."""

import math
from collections import Counter
from random import Random

import mpmath
import pytest
from enclosures import holds
from flint import acb, arb, fmpq, fmpq_poly
from gmpy2 import mpq

from exactprob.arithmetic import precision
from exactprob.inversion import hankel
from exactprob.inversion.hankel import Ellipse, Expansion, Point, tail_bound, tail_series
from exactprob.inversion.meter import Meter
from exactprob.inversion.poisson import Letter

SHAPES = [mpq(1, 1000), mpq(1, 2), mpq(1), mpq(3), mpq(7, 3), mpq(81, 2)]


def plain_coefficient(letters, N):
    product = fmpq_poly([1])
    for (a, lo, hi), copies in letters.items():
        terms = [fmpq(1)]
        for n in range(min(hi, N)):
            terms.append(terms[-1] * (fmpq(int(a.numerator), int(a.denominator)) + n) / (n + 1))
        product *= fmpq_poly([0] * lo + terms[lo:]) ** copies
    return mpq(int(product[N].p), int(product[N].q))


def whole(letters, N):
    spare = N - sum(letter.lo * copies for letter, copies in letters.items())
    return Expansion(letters, spare, (0, spare), Meter())


def gauss_series(a, c, point):
    """w(c)·2F1(1, a + c; c + 1; z), by mpmath."""
    with mpmath.workdps(60):
        a, alpha, turn = (mpmath.mpf(int(x.numerator)) / int(x.denominator) for x in (a, *point))
        z = mpmath.sech(mpmath.mpc(alpha, mpmath.pi * turn)) ** 2
        value = mpmath.binomial(a + c - 1, c) * mpmath.hyp2f1(1, a + c, c + 1, z)
        return acb(str(value.real), str(value.imag)) * arb(1, 1e-55)


@pytest.mark.parametrize("a", SHAPES, ids=str)
@pytest.mark.parametrize("c", [0, 1, 7, 300])
def test_a_tail_is_gauss_series(a, c):
    for point in Point(mpq(1, 50), mpq(1, 90)), Point(mpq(1, 5), mpq(1, 3)), Point(mpq(2), mpq(1, 7)):
        with precision(100):
            ball = tail_series(a, c, point, Meter())
        with precision(200):
            assert ball.overlaps(gauss_series(a, c, point))
        assert ball.rel_accuracy_bits() > 60


def test_a_tail_is_within_its_bound_all_around_the_ellipse():
    rng = Random(1)
    with precision(80):
        for _ in range(300):
            a, c = rng.choice(SHAPES), rng.choice([0, 1, 5, 100, 10**9])
            point = Point(mpq(rng.randint(1, 9), rng.choice([3, 30, 1000])), mpq(rng.randint(1, 50), 100) ** 2 * 2)
            assert abs(tail_series(a, c, point, Meter())) < tail_bound(a, c, point.alpha, Meter())


@pytest.mark.parametrize("a", [mpq(1, 2), mpq(7, 3), mpq(81, 2)], ids=str)
@pytest.mark.parametrize("terms", [0, 1, 3, 10])
def test_the_falling_series_needs_the_bound_on_its_rest(monkeypatch, a, terms):
    series = hankel.falling_series
    monkeypatch.setattr(hankel, "_falling_terms", lambda *_: terms)
    for point in Point(mpq(3, 4), mpq(0)), Point(mpq(3, 4), mpq(2, 5)):
        with precision(200):
            truth = gauss_series(a, 600, point)
        with precision(150):
            monkeypatch.setattr(hankel, "falling_series", series)
            assert tail_series(a, 600, point, Meter()).contains(truth)
            monkeypatch.setattr(hankel, "falling_series", lambda *arguments: (series(*arguments)[0], arb(0)))
            assert not tail_series(a, 600, point, Meter()).overlaps(truth)


@pytest.mark.parametrize("a", [mpq(1, 1000), mpq(1, 2), mpq(7, 3)], ids=str)
@pytest.mark.parametrize("turn", [mpq(1, 9), mpq(1, 4), mpq(3, 7)], ids=str)
def test_beside_the_cut_the_bounds_for_a_small_shape_still_hold(a, turn):
    point, c, terms = Point(mpq(1, 100), turn), 2, int(a)
    with precision(150):
        tail = gauss_series(a, c, point)
        assert abs(tail) < tail_bound(a, c, point.alpha, Meter())
        G = tail / (hankel.log_term(a, 1, c).exp() * (1 + 1 / point.y()))
        for more in range(4):
            total, rest = hankel.falling_series(a, c, point, terms + more)
            assert abs(G - total) < rest


@pytest.mark.parametrize(
    ("letters", "N"),
    [
        ({Letter(mpq(1, 1000), 0, 0): 1}, 0),
        ({Letter(mpq(1, 1000), 0, 40): 1}, 40),
        ({Letter(mpq(1, 2), 0, 1): 2, Letter(mpq(3), 1, 2): 1}, 4),
    ],
)
@pytest.mark.parametrize("alpha", [mpq(1, 9), mpq(1), mpq(2)], ids=str)
def test_each_node_left_out_is_within_the_bound_of_the_truncation(letters, N, alpha):
    expansion, quarter = whole(letters, N), 8
    with precision(100):
        sizes = [abs(expansion.integrand(Point(alpha, mpq(2 * j + 1, 4 * quarter)))) for j in range(quarter)]
        for nodes in range(quarter):
            bound = expansion.truncation(Ellipse(alpha / 2, alpha, 2 * alpha, quarter, nodes, 100))
            assert all(size < bound for size in sizes[nodes:])


def test_any_ellipse_encloses_the_coefficient():
    rng, informative = Random(2), 0
    for _ in range(150):
        bounds = (
            sorted(rng.choice([0, rng.randint(0, 25)]) + extra for extra in (0, rng.randint(0, 9))) for _ in "abc"
        )
        letters = Counter({Letter(rng.choice(SHAPES), *bound): rng.randint(1, 2) for bound in bounds})
        N = sum(letter.lo * copies for letter, copies in letters.items()) + rng.randint(0, 30)
        inner, alpha, outer = (mpq(each, 40) for each in sorted(rng.sample(range(1, 60), 3)))
        quarter = rng.choice([1, 2, 8, 30])
        nodes = rng.choice([quarter, rng.randint(0, quarter)])
        ball = whole(letters, N).coefficient(Ellipse(inner, alpha, outer, quarter, nodes, rng.choice([10, 40, 150])))
        assert not ball.is_finite() or holds(ball, plain_coefficient(letters, N))
        informative += ball.rel_accuracy_bits() > 0
    assert informative >= 5


LETTERS = {Letter(mpq(1, 2), 0, 20): 2, Letter(mpq(7, 3), 3, 30): 1}
STARVED = {
    "inner": Ellipse(mpq(1, 50), mpq(1, 20), mpq(2), 60, 60, 200),
    "outer": Ellipse(mpq(1, 5), mpq(2), mpq(3), 15, 15, 400),
    "truncation": Ellipse(mpq(1, 10), mpq(1, 2), mpq(1), 80, 25, 200),
}


@pytest.mark.parametrize("term", STARVED)
def test_each_error_of_the_rule_is_needed(monkeypatch, term):
    expansion, ellipse, truth = whole(LETTERS, 50), STARVED[term], plain_coefficient(LETTERS, 50)
    assert holds(expansion.coefficient(ellipse), truth)
    if term == "truncation":
        monkeypatch.setattr(Expansion, "truncation", lambda *_: arb(0))
    else:
        aliasing, dropped = Expansion.aliasing, getattr(ellipse, term)
        monkeypatch.setattr(Expansion, "aliasing", lambda *given: arb(0) if given[-1] == dropped else aliasing(*given))
    assert not holds(expansion.coefficient(ellipse), truth)


def test_a_band_takes_only_its_own_powers():
    letters, ellipse = {Letter(mpq(1), 0, 9): 3}, Ellipse(mpq(1, 4), mpq(1, 2), mpq(1), 60, 60, 120)
    ball = Expansion(letters, 25, (6, 20), Meter()).coefficient(ellipse)
    assert ball.unique_fmpz() == -3 * math.comb(15 + 2, 2)


@pytest.mark.parametrize("change", [{"inner": 0}, {"inner": 1}, {"outer": mpq(1, 3)}, {"nodes": 81}, {"quarter": 0}])
def test_an_ellipse_that_proves_nothing_is_rejected(change):
    with pytest.raises(ValueError, match="nested"):
        whole(LETTERS, 50).coefficient(STARVED["truncation"]._replace(**change))
