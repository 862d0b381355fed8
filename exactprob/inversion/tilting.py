"""Exponential tilting, which makes the sums of a window's rows those of independent draws."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

from flint import acb, arb, fmpq
from gmpy2 import mpq

from exactprob.arithmetic import common_denominator, to_arb
from exactprob.geometry import Row, Vector, dot, minus
from exactprob.inversion.accuracy import Nats
from exactprob.inversion.blocks import Start
from exactprob.inversion.tails import Marginal, NegativeBinomial, above, chernoff
from exactprob.model import Problem, Sampling
from exactprob.model.terms import log_term


def tilted(weights: Sequence[arb], rows: Sequence[Row], multipliers: Sequence[arb]) -> tuple[list[arb], arb]:
    """The law q(x) = μ(x)·exp(Σ λ_i g_i(x)) / total, and the log of that total."""
    masses = list(weights)
    for row, multiplier in zip(rows, multipliers):
        if not multiplier.is_zero():
            masses = [mass * (multiplier * a).exp() for mass, a in zip(masses, row.g)]
    total = sum(masses, arb(0))
    return [mass / total for mass in masses], total.log()


def heavy_edges(rows: Sequence[Row], multipliers: Sequence[arb]) -> list[int]:
    """With these edges, the weight w(s) = exp(-λ·(s - edges)) is at most 1 on the window. Requires an exact λ."""
    return [row.hi if multiplier < 0 else row.lo for row, multiplier in zip(rows, multipliers)]


class Group(NamedTuple):
    """Draws that share a law on some of the letters."""

    letters: Sequence[int]
    law: Sequence[arb]

    def marginal(self, form: Sequence[Any]) -> Marginal:
        return Marginal(self.law, [form[x] for x in self.letters])

    def exponent(self, draws: int) -> int:
        """That of `characteristic`, for so many draws."""
        return draws

    def characteristic(self, forms: Sequence[Sequence[int]]) -> dict[Vector, acb]:
        """The chance of each point that one draw can add along some axes."""
        terms: dict[Vector, acb] = {}
        for x, q in zip(self.letters, self.law):
            point = tuple([form[x] for form in forms])
            terms[point] = terms.get(point, 0) + acb(q)
        return terms


class PolyaGroup(NamedTuple):
    """Each draw adds a negative binomial count of one letter, with the shape 1/unit and the mean m/unit."""

    letter: int
    m: arb
    unit: int

    def marginal(self, form: Sequence[Any]) -> NegativeBinomial:
        return NegativeBinomial(1 / arb(self.unit), self.m, form[self.letter])

    def exponent(self, draws: int) -> fmpq:
        return fmpq(-draws, self.unit)

    def characteristic(self, forms: Sequence[Sequence[int]]) -> dict[Vector, acb]:
        """1 + m - m·z, whose real part is positive."""
        return Group((self.letter, -1), (-self.m, 1 + self.m)).characteristic(forms)


class Envelope(NamedTuple):
    """At every t, the characteristic function of S is at most as large as that of n draws from this law."""

    law: Sequence[arb]
    n: int


class TiltedWindow(ABC):
    """A window of rows under any multipliers. The mass from a start is its `ceiling` times E[w(S); S in the window].

    Here S is the start's shift plus independent draws, some from each group.
    """

    rows: Sequence[Row]
    multipliers: list[arb]
    groups: Sequence[Group | PolyaGroup]
    N: int

    def anchored(self, form: Vector) -> Vector:
        """The form, less a constant if the groups need that."""
        return form

    @abstractmethod
    def counts(self, start: Start) -> Vector:
        """The draws from each group."""

    @abstractmethod
    def ceiling(self, start: Start) -> arb:
        """Chernoff's bound on the mass, since w <= 1. The start's shift is along the problem's rows."""

    @abstractmethod
    def envelope(self, counts: Vector) -> Envelope:
        """For these draws from each group, or more."""


class TiltedBaseline(TiltedWindow):
    """Under a fixed baseline, the draws are one group."""

    def __init__(self, problem: Problem, multipliers: Sequence[arb]) -> None:
        self.rows, self.N = problem.rows, problem.N
        self.multipliers = [multiplier.mid() for multiplier in multipliers]
        self.law, self._log_total = tilted([to_arb(w) for w in problem.weights], self.rows, self.multipliers)
        self.groups = [Group(range(len(self.law)), self.law)]
        self._edges = heavy_edges(self.rows, self.multipliers)

    def counts(self, start: Start) -> Vector:
        return (start.n,)

    def ceiling(self, start: Start) -> arb:
        return (start.n * self._log_total + dot(self.multipliers, minus(start.shift, self._edges))).exp()

    def envelope(self, counts: Vector) -> Envelope:
        return Envelope(self.law, counts[0])


class TiltedCounts(TiltedWindow):
    """Independent counts with the log-odds λ·g, and one more row which says that they add up to N.

    There is one more letter, the blank, which is 0 in every row and on every axis.
    """

    def __init__(self, problem: Problem, multipliers: Sequence[arb]) -> None:
        self.N, self._step, k = problem.N, problem.step, len(problem.weights)
        self.unit = common_denominator(problem.weights)
        self._weights = [int(weight * self.unit) for weight in problem.weights]
        self.rows = [*(Row((*g, 0), lo, hi) for g, lo, hi in problem.rows), Row((1,) * k + (0,), self.N, self.N)]
        self.multipliers = [multiplier.mid() for multiplier in multipliers]
        self._edges = heavy_edges(self.rows, self.multipliers)
        self.odds = [dot(self.multipliers, [row.g[x] for row in self.rows]).exp() for x in range(k)]
        self.rates = [own / (1 - self._step * own) for own in self.odds]
        """The mean of each count for a unit of its weight."""
        self._log_totals = [-self._step * (-self._step * own).log1p() / self.unit for own in self.odds]

    def anchored(self, form: Vector) -> Vector:
        return minus(form, [form[-1]] * len(form))

    def counts(self, start: Start) -> Vector:
        """The weights after the block, in units."""
        taken = dict(start.block)
        return tuple([weight + self._step * self.unit * taken.get(x, 0) for x, weight in enumerate(self._weights)])

    def variances(self, counts: Vector) -> list[arb]:
        """Those of the counts."""
        return [count * rate**2 / own / self.unit for count, rate, own in zip(counts, self.rates, self.odds)]

    def cumulant(self, counts: Vector) -> arb:
        """The log of the sum that makes the terms of the counts a law."""
        return dot(counts, self._log_totals)

    def ceiling(self, start: Start) -> arb:
        counts, shift = self.counts(start), (*start.shift, self.N - start.n)
        log_ways = log_term(mpq(sum(counts), self.unit), self._step, start.n)
        return (self.cumulant(counts) + dot(self.multipliers, minus(shift, self._edges)) - log_ways).exp()


class TiltedPolya(TiltedCounts):
    """Under a Dirichlet prior the counts are negative binomial. If some odds are not below 1, no ceiling is finite."""

    groups: list[PolyaGroup]

    def __init__(self, problem: Problem, multipliers: Sequence[arb]) -> None:
        super().__init__(problem, multipliers)
        self.groups = [PolyaGroup(x, rate, self.unit) for x, rate in enumerate(self.rates)]

    def envelope(self, counts: Vector) -> Envelope:
        """No draws bound a φ that falls so slowly. The law has the right covariance, in proportion."""
        variances = self.variances(counts)
        variance = sum(variances, arb(0))
        return Envelope([share / (256 * variance) for share in (*variances, 255 * variance)], 0)


class TiltedUrn(TiltedCounts):
    """Each ball is a draw of its own letter, or else of the blank."""

    groups: list[Group]

    def __init__(self, problem: Problem, multipliers: Sequence[arb]) -> None:
        super().__init__(problem, multipliers)
        blank = len(self.odds)
        self.groups = [Group((x, blank), (own / (1 + own), 1 / (1 + own))) for x, own in enumerate(self.odds)]

    def envelope(self, counts: Vector) -> Envelope:
        """With V_x the variance of the number drawn of letter x, |φ| <= exp(-D) for D = Σ V_x·(1 - cos(2π·t·x)).

        A draw that is x with chance V_x/(n + 2V), and otherwise blank, has |φ| >= 1 - D/(n + 2V) >= exp(-D/n).
        """
        variances = self.variances(counts)
        variance = sum(variances, arb(0))
        n = 256 * above(variance)
        return Envelope([share / (n + 2 * variance) for share in (*variances, n + variance)], n)


def tilted_window(problem: Problem, multipliers: Sequence[arb]) -> TiltedWindow:
    if problem.sampling == Sampling.FIXED:
        return TiltedBaseline(problem, multipliers)
    return tilted_counts(problem, multipliers)


def tilted_counts(problem: Problem, multipliers: Sequence[arb]) -> TiltedCounts:
    return (TiltedUrn if problem.sampling == Sampling.URN else TiltedPolya)(problem, multipliers)


class Sum:
    """The sum of a form, of integers or balls, over some draws from each group."""

    def __init__(self, groups: Sequence[Group | PolyaGroup], form: Sequence[Any]) -> None:
        self.form = form
        self.parts: list[Any] = [group.marginal(form) for group in groups]
        self.means = [part.mean for part in self.parts]

    def variance(self, counts: Vector) -> arb:
        return dot(counts, [part.variance for part in self.parts])

    def covariance(self, other: Sum, counts: Sequence[int | arb]) -> arb:
        return dot(counts, [own.covariance(part) for own, part in zip(self.parts, other.parts)])

    def capped(self, bound: int, counts: Vector, side: int) -> int:
        """The bound on side·sum, or the most that the draws can add if that is less."""
        if isinstance(self.parts[0], NegativeBinomial):
            return bound
        return min(bound, int(dot(counts, [max(side * value for value in part.values) for part in self.parts])))

    def cumulant(self, counts: Vector, tau: arb) -> arb:
        """That of the centred sum. Fewer draws have a smaller one."""
        return dot(counts, [part.cumulant(tau) for part in self.parts])

    def reach(self, counts: Vector, nats: Nats, side: int) -> arb:
        """As `Marginal.reach`, for these draws or fewer."""
        return chernoff(lambda tau: self.cumulant(counts, side * tau), self.variance(counts), nats)
