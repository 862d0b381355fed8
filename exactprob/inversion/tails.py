"""Bounds on the tails of a sum, after Chernoff, Bernstein and Hoeffding."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from operator import mul
from typing import Any, NamedTuple

from flint import arb
from gmpy2 import mpq

from exactprob.arithmetic import Ball, midpoint_floor, precision, to_arb
from exactprob.caching import cached_property
from exactprob.geometry import dot
from exactprob.inversion.accuracy import Nats
from exactprob.inversion.blocks import starts_of
from exactprob.model import Block, Problem

_SHRINKINGS = 200


class LikelyRange(NamedTuple):
    """An integer variable lies outside lo..hi with probability at most `escape`."""

    lo: int
    hi: int
    escape: arb

    @staticmethod
    def of(lo: int, hi: int, nats: Nats) -> LikelyRange:
        """Requires each tail to be at most exp(-nats)."""
        return LikelyRange(lo, hi, 2 * arb(-nats).exp())


def above(ball: arb) -> int:
    """An integer above every point of a ball."""
    return midpoint_floor(ball.upper()) + 1


def margins(mean: mpq, window: tuple[int, int], support: tuple[int, int]) -> Iterator[mpq]:
    """On each side where the window cuts the support, how far the mean is inside the first value that misses."""
    (lo, hi), (least, greatest) = window, support
    if lo > least:
        yield mean - (lo - 1)
    if hi < greatest:
        yield hi + 1 - mean


def chernoff(cumulant: Callable[[arb], arb], variance: arb, nats: Nats) -> arb:
    """A T such that P(Y >= T) <= exp(-nats), given the cumulant τ ↦ log E exp(τY).

    For any τ > 0 the probability is at most exp(cumulant(τ) - τT). The variance only picks the first τ, which would
    be the best for a normal law.
    """
    tau = (2 * nats / (variance.abs_upper() + 1 / arb(nats))).sqrt().mid()

    def bound(tau: arb) -> arb:
        return ((nats + cumulant(tau)) / tau).upper()

    tau, best = first_finite(bound, tau)
    while 5 * best * tau > 11 * nats:
        tau /= 2
        if not (shorter := bound(tau)) < best:
            break
        best = shorter
    return best


def first_finite(bound: Callable[[arb], arb], tau: arb) -> tuple[arb, arb]:
    """This τ or a smaller one, and its bound. The cumulant of a negative binomial count is infinite past some τ."""
    for _ in range(_SHRINKINGS):
        if (own := bound(tau)).is_finite():
            break
        tau = (7 * tau / 8).mid()
    return tau, own


def bernstein(mean: arb, variance: arb, jump: int, nats: Nats) -> LikelyRange:
    """For a sum of independent terms that are each within `jump` of their means, or a Poisson count with jump 1.

    Each tail beyond a distance T is at most exp(-T² / (2·variance + 2·jump·T/3)).
    """
    reach = (2 * nats * variance).sqrt() + arb(2 * nats * jump) / 3
    return LikelyRange.of(midpoint_floor((mean - reach).lower()), above(mean + reach), nats)


def hoeffding_exponents(problem: Problem, blocks: Sequence[Block]) -> Iterator[mpq]:
    """For each block, an h such that each row is missed on each side with a chance at most exp(-h).

    A sum of n draws from 0..top passes its mean by gap >= 0 with a chance at most exp(-2·gap² / n·top²).
    """
    N, rows = problem.N, [(lo, hi, max(g), dot(problem.weights, g)) for g, lo, hi in problem.rows]
    for n, shift, _ in starts_of(blocks, N, [row.g for row in problem.rows]):
        yield min(
            2 * max(gap, mpq(0)) ** 2 / (max(n, 1) * top**2)
            for (lo, hi, top, mean), s in zip(rows, shift)
            for gap in margins(n * mean + s, (lo, hi), (0, N * top))
        )


def hoeffding_masses(problem: Problem, blocks: Sequence[Block]) -> dict[Block, Ball]:
    """Each mass as 1 less at most its tails. Requires a fixed baseline, and a window of rows alone."""
    with precision(64 + problem.N.bit_length()):
        tails = [2 * len(problem.rows) * to_arb(-h).exp() for h in hoeffding_exponents(problem, blocks)]
        return {block: Ball(mpq(1), arb(0).union(-tail)) for block, tail in zip(blocks, tails)}


class Marginal:
    """The values of one form, as integers or balls, under a law."""

    def __init__(self, law: Sequence[arb], values: Sequence[Any]) -> None:
        self.law, self.values, self.mean = law, values, dot(law, values)
        self.centred = [value - self.mean for value in values]

    def covariance(self, other: Marginal) -> arb:
        return dot(self.law, list(map(mul, self.centred, other.centred)))

    @cached_property
    def variance(self) -> arb:
        return self.covariance(self)

    def cumulant(self, tau: arb) -> arb:
        """That of a centred draw."""
        return dot(self.law, [(tau * c).exp() for c in self.centred]).log()

    def reach(self, n: int, nats: Nats, side: int) -> arb:
        """A T such that side·(sum - its mean) > T has probability at most exp(-nats), for n draws or fewer.

        Fewer draws are covered since the cumulant of a centred draw is at least 0.
        """
        return chernoff(lambda tau: n * self.cumulant(side * tau), n * self.variance, nats)


class NegativeBinomial:
    """A value times a count whose generating function is (1 + m - m·z)^-shape. It serves where a `Marginal` does."""

    centred = (arb.pos_inf(),)
    """It has no bound."""

    def __init__(self, shape: arb, m: arb, value: Any) -> None:
        self._shape, self._m, self._value = shape, m, value
        self.mean, self.variance = shape * m * value, self.covariance(self)

    def covariance(self, other: NegativeBinomial) -> arb:
        covariance: arb = self._shape * self._m * (1 + self._m) * self._value * other._value
        return covariance

    def cumulant(self, tau: arb) -> arb:
        """That of the centred variable. It is not finite where that has none."""
        cumulant: arb = -self._shape * (-self._m * (tau * self._value).expm1()).log1p() - tau * self.mean
        return cumulant
