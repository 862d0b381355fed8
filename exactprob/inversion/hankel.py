"""Bounds on single counts under a Dirichlet prior, by contour integrals whose cost does not grow with N.

A letter's terms w(n)·z^n from lo to hi add up to z^lo·T_lo - z^(hi+1)·T_(hi+1), where T_c = Σ_m w(c + m)·z^m. So the
coefficient at N of their product is a sum of coefficients of products of T's, at powers M <= N. With z = 1/(1 + y),
each T is analytic off -1 <= y <= 0, and y = sinh²(α + iθ) is an ellipse around that cut. docs/methods/polya.md proves
the bounds.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple, TypeAlias, TypeVar

from flint import acb, arb
from gmpy2 import mpq

from exactprob.arithmetic import precision, size, to_arb, working_bits
from exactprob.inversion.accuracy import in_nats
from exactprob.inversion.meter import Meter
from exactprob.inversion.poisson import Letter
from exactprob.inversion.tails import above
from exactprob.model.terms import log_term
from exactprob.progress import track

Number = TypeVar("Number", arb, acb)
Band: TypeAlias = tuple[int, int]
"""The least and the greatest power M that one ellipse serves."""


class Point(NamedTuple):
    """ζ = α + iπ·turn, with α > 0. It is exact, so that a step which cancels can take it at more bits."""

    alpha: mpq
    turn: mpq = 0

    def zeta(self) -> acb:
        return acb(to_arb(self.alpha), arb.pi() * to_arb(self.turn))

    def y(self) -> acb:
        sinh = self.zeta().sinh()
        return sinh * sinh

    def clearance(self) -> arb:
        """An exact lower bound on the distance from y to the cut."""
        y = self.y()
        return (abs(y) if y.real > 0 else abs(y.imag).max(to_arb(self.alpha).sinh() ** 2)).abs_lower()


def falling_series(a: mpq, c: int, point: Point, terms: int) -> tuple[acb, arb]:
    """The first terms of G(a, c) = 1 + (a - 1)/((c + 1)·y)·G(a - 1, c + 1), and a bound on the rest.

    G is T_c·(1 - z)/w(c). Requires c·|y| > a.
    """
    y, shape = point.y(), to_arb(a)
    total, factor, inverse = acb(0), arb(1), 1 / y
    for j in range(terms):
        total += factor * inverse**j  # Horner's rule would widen the ball by a share of itself at each step.
        factor *= (shape - (j + 1)) / (c + j + 1)
    last = abs(factor) / abs(y) ** terms
    if a - terms >= 1:
        return total, last / (1 - shape / (c * abs(y)))
    return total, last * (abs(y) / point.clearance()) ** (terms + 1 - shape)


def _falling_terms(a: mpq, reach: arb) -> int:
    """How many terms take the falling series below the working precision, where c times the clearance is `reach`."""
    terms, term, shape, small = 0, arb(1), to_arb(a), arb(2) ** -working_bits()
    while term > small and terms < shape + reach:
        terms += 1
        term *= abs(shape - terms) / reach
    return terms


def head_sizes(a: mpq, c: int, modulus: arb, bits: int) -> tuple[int, int]:
    """How many terms of the head count at this |y|, and how many bits they cancel. They rise until about c·|y| - a."""
    shape = to_arb(a)
    rising = (c * modulus - shape).max(0)
    terms = above(3 * rising + (2 * bits * shape.min(c * modulus)).sqrt()) + bits // 2
    cancelled = (rising * rising / (rising + shape)).min(c * modulus.log1p())
    return min(terms, c), above(2 * cancelled) + size(a)


def tail_series(a: mpq, c: int, point: Point, meter: Meter) -> acb:
    """Enclose T_c for the shape a: by the falling series where that is accurate, or else as T_0 less its head."""
    y = point.y()
    meter.spend(100)
    if not c:
        return (1 + 1 / y) ** to_arb(a)
    if (reach := c * point.clearance()) > to_arb(a) + in_nats(working_bits()):
        terms = _falling_terms(a, reach)
        meter.spend(10 * terms)
        total, rest = falling_series(a, c, point, terms)
        return log_term(a, 1, c).exp() * (1 + 1 / y) * (total + rest * acb(arb(0, 1), arb(0, 1)))
    terms, cancelled = head_sizes(a, c, abs(y), working_bits())
    with precision(working_bits() + cancelled):
        meter.spend(terms)
        y, shape = point.y(), to_arb(a)
        # Arb bounds the rest by pairing the parameters in order, so 1 - c must come first.
        head = c * log_term(a, 1, c).exp() / shape * (1 + y) * (-y).hypgeom([1 - c, 1], [shape + 1], n=terms)
        return (c * y.log1p()).exp() * (1 + 1 / y) ** shape - head


def tail_bound(a: mpq, c: int, alpha: mpq, meter: Meter) -> arb:
    """A bound on |T_c| over the whole ellipse."""
    if c and a < 1:
        return log_term(a, 1, c).exp() * to_arb(alpha).coth() ** 2
    return tail_series(a, c, Point(alpha), meter).abs_upper()


class Ellipse(NamedTuple):
    """The nodes α + iπ·(j + 1/2)/(2·quarter), of which the first `nodes` are summed with their conjugates."""

    inner: mpq
    alpha: mpq
    outer: mpq
    """Requires 0 < inner < alpha < outer."""
    quarter: int
    nodes: int
    bits: int


class Expansion(NamedTuple):
    """The terms of the product whose powers M lie in a band."""

    letters: Mapping[Letter, int]
    spare: int
    """N less the least counts, which is the greatest power."""
    band: Band
    meter: Meter

    def _terms(self, tail: Callable[[mpq, int], Number], one: Number, sign: int) -> Iterator[tuple[int, Number]]:
        """Each power with the sum of its products of tails. A tail that starts past hi has this sign."""
        least, most = self.band
        terms = {self.spare: one}
        for (a, lo, hi), copies in self.letters.items():
            width = hi + 1 - lo
            first = tail(a, lo)
            past = sign * tail(a, hi + 1) if self.spare - width >= least else 0 * one
            for _ in range(copies):
                self.meter.spend(3 * len(terms))
                lowered = [(power - width, term * past) for power, term in terms.items() if power - width >= least]
                terms = {power: term * first for power, term in terms.items()}
                for power, term in lowered:
                    terms[power] = terms[power] + term if power in terms else term
        self.meter.spend(8 * len(terms))
        return ((power, term) for power, term in terms.items() if power <= most)

    def integrand(self, point: Point) -> acb:
        """Σ F_M·cosh^(2M) ζ·tanh ζ, whose mean over any ellipse is Σ [z^M] F_M."""
        log = point.y().log1p()
        terms = self._terms(partial(tail_series, point=point, meter=self.meter), acb(1), -1)
        return sum((term * (power * log).exp() for power, term in terms), acb(0)) * point.zeta().tanh()

    def bound(self, alpha: mpq, turn: mpq = 0) -> arb:
        """A bound on the integrand at α + iθ, for π·turn <= |θ| <= π/2."""
        sine = to_arb(turn).sin_pi()
        log = (to_arb(alpha).sinh() ** 2 - sine * sine).log1p()
        terms = self._terms(partial(tail_bound, alpha=alpha, meter=self.meter), arb(1), 1)
        return sum((term * (power * log).exp() for power, term in terms), arb(0)) * to_arb(alpha).coth()

    def aliasing(self, ellipse: Ellipse, other: mpq) -> arb:
        """By Cauchy's estimate on another ellipse, a bound on the Laurent terms of that side which the rule keeps."""
        return self.bound(other) / to_arb(4 * ellipse.quarter * abs(other - ellipse.alpha)).expm1()

    def truncation(self, ellipse: Ellipse) -> arb:
        """A bound on each node that is left out."""
        _, alpha, _, quarter, nodes, _ = ellipse
        return self.bound(alpha, mpq(2 * nodes + 1, 4 * quarter)) if nodes < quarter else arb(0)

    def coefficient(self, ellipse: Ellipse) -> arb:
        """Enclose Σ [z^M] F_M by the trapezoidal rule, for any ellipse."""
        inner, alpha, outer, quarter, nodes, bits = ellipse
        if not (0 < inner < alpha < outer and 0 <= nodes <= quarter > 0):
            raise ValueError("the ellipses must be nested around the cut, and the nodes lie in one quarter")
        with precision(bits):
            points = (Point(alpha, mpq(2 * j + 1, 4 * quarter)) for j in range(nodes))
            total = sum((self.integrand(point).real for point in track(points, nodes, "contour integral")), arb(0))
            error = self.aliasing(ellipse, inner) + self.aliasing(ellipse, outer) + self.truncation(ellipse)
            return total / quarter + error * arb(0, 1)
