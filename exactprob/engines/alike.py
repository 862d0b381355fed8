"""Letters that are all alike. Only the partition of N into their counts matters, so there may be any number of them."""

from __future__ import annotations

import math
from typing import NamedTuple

from flint import arb
from gmpy2 import fac, mpq

from exactprob.arithmetic import Value, precision, to_arb
from exactprob.inversion.accuracy import Nats
from exactprob.model import Problem, Sampling
from exactprob.model.conditions import SumCondition
from exactprob.model.lines import first
from exactprob.model.problem import reachable
from exactprob.model.terms import log_term
from exactprob.series.products import binomial, rising


class Alike(NamedTuple):
    """A problem whose letters share one weight, one bound and one term in each sum.

    With w(c) = weight·(weight + step)·…/c!, a type's mass is in proportion to Π w(n_x).
    """

    N: int
    sampling: Sampling
    weight: mpq
    letters: int
    lo: int
    hi: int
    """With `lo`, the range of a count, as far as the bound, the prior and the total tell."""
    sums: tuple[SumCondition, ...]

    @staticmethod
    def of(problem: Problem) -> Alike | None:
        N, sampling, weights, rows, bounds, sums, copies = problem
        columns = weights, bounds, *(condition.terms for condition in sums)
        if rows or any(column.count(column[0]) < len(column) for column in columns if column):
            return None
        letters, (lo, hi) = sum(copies) or len(weights), bounds[0] if bounds else (0, N)
        hi = min(hi, int(weights[0])) if sampling == Sampling.URN else hi
        [(least, most)] = reachable(N, [(lo, hi)], [letters])
        return Alike(N, sampling, weights[0], letters, least, most, sums)

    @property
    def unbounded(self) -> bool:
        """Whether the range of a count is all that the prior allows."""
        most = min(int(self.weight), self.N) if self.sampling == Sampling.URN else self.N
        return [(self.lo, self.hi)] == reachable(self.N, [(0, most)], [self.letters])

    @property
    def centre(self) -> int:
        """In the most even type, each count is this or one more, and some are one more."""
        return (self.N - 1) // self.letters

    @property
    def raised(self) -> int:
        """How many counts of the most even type are above the centre."""
        return self.N - self.centre * self.letters

    def growth(self, count: int) -> mpq:
        """w(count + 1)/w(count)."""
        return (self.weight + self.sampling * count) / (count + 1)

    def relative_weights(self, counts: range, rate: mpq) -> dict[int, mpq]:
        """w(c)/w(centre) over rate^(c - centre), for these counts and all between them and the centre."""
        weights = {self.centre: mpq(1)}
        for c in range(self.centre, counts[-1]):
            weights[c + 1] = weights[c] * self.growth(c) / rate
        for c in range(self.centre - 1, counts[0] - 1, -1):
            weights[c] = weights[c + 1] / self.growth(c) * rate
        return weights

    def log_weight(self, letters: int, count: int) -> arb:
        """log w(count), for so many letters taken as one."""
        return log_term(self.weight * letters, self.sampling, count)

    @property
    def spare_bits(self) -> int:
        """Those that cancel between logarithms of weights."""
        return 2 * (self.N * self.letters * (int(self.weight) + 1)).bit_length() + 32

    def count_chance(self, count: int) -> arb:
        """The prior chance that one given letter has this count."""
        rest = self.log_weight(self.letters - 1, self.N - count) - self.log_weight(self.letters, self.N)
        return (self.log_weight(1, count) + rest).exp()

    def likely_counts(self, nats: Nats) -> tuple[range, arb]:
        """Counts around the centre, and a bound on the chance that some letter has another which the bounds allow.

        Bound: one count's law falls on both sides of its mode, so each count left out has at most the mass of the
        first. If the other letters' Dirichlet shapes add up to less than 1 it may rise again, and none is left out.
        """
        N, sampling, weight, letters, lo, hi, _ = self
        others = self._replace(weight=weight * (letters - 1))
        if sampling == Sampling.DIRICHLET and others.weight < 1:
            return range(lo, hi + 1), arb(0)
        mode = first(lambda c: self.growth(c) < others.growth(N - c - 1), lo, hi - 1)
        with precision(64 + self.spare_bits):
            floor = arb(-nats).exp() / (N * letters)
            start = first(lambda c: self.count_chance(c) > floor, lo, min(mode, self.centre) - 1)
            past = first(lambda c: not self.count_chance(c) > floor, max(mode, self.centre + 1) + 1, hi)
            below = (start - lo) * self.count_chance(start - 1) if start > lo else 0
            above = (hi + 1 - past) * self.count_chance(past) if past <= hi else 0
            return range(start, past), letters * arb(below + above)

    def level_chance(self, rate: mpq) -> Value:
        """The mass of any type, over the product of its counts' `relative_weights`."""
        N, sampling, weight, letters, *_ = self

        def enclose(bits: int) -> arb:
            with precision(bits + self.spare_bits):
                log = letters * self.log_weight(1, self.centre) - self.log_weight(letters, N)
                return log.exp() * to_arb(rate) ** self.raised

        def exact() -> Value:
            centre = Value(rising(weight, self.centre, sampling) / fac(self.centre))
            return centre**letters * Value(rate) ** self.raised * fac(N) / rising(weight * letters, N, sampling)

        return Value.certified(enclose, exact)

    def even_chance(self) -> Value:
        """The mass of the most even partition."""
        letters, raised = self.letters, self.raised

        def ways(bits: int) -> arb:
            with precision(bits + self.spare_bits):
                below = arb(raised + 1).lgamma() + arb(letters - raised + 1).lgamma()
                return (arb(letters + 1).lgamma() - below).exp()

        return Value.certified(ways, lambda: binomial(letters, raised)) * self.level_chance(self.growth(self.centre))

    @property
    def exact_bits(self) -> float:
        """About the size of an exact mass."""
        growth = abs(self.sampling) * self.N * self.weight.denominator
        return self.N * math.log2(int(self.letters * self.weight.numerator + growth))
