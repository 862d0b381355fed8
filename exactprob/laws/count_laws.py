"""The mean of a letter sum, from the law of each count. docs/methods/statistics.md proves the error term."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import TypeVar

from flint import arb
from gmpy2 import mpq

from exactprob.arithmetic import Value, dyadic, is_rational, precision, total
from exactprob.caching import cached_property
from exactprob.engines import Cost
from exactprob.engines.scales import count_probability
from exactprob.geometry import Row, outward
from exactprob.laws.conditioned import ConditionedLaw, Part
from exactprob.laws.quantiles import term_bound
from exactprob.laws.shortcuts import window_sums
from exactprob.model import (
    LetterSum,
    Problem,
    Sampling,
    reduced,
)
from exactprob.model.escapes import escaped_bounds
from exactprob.model.terms import Occurs, Term
from exactprob.prices import VALUE
from exactprob.progress import track

T = TypeVar("T", arb, Value)


def likely_counts(N: int, goal: int) -> int:
    """About how many values of a count hold all but 2^-goal of its law, at most."""
    return min(N + 1, 2 * math.isqrt((goal + N.bit_length()) * N) + 1)


class CountLaws:
    """The mean of a sum of terms given one part, from the law of each count there."""

    def __init__(self, law: ConditionedLaw, part: Part, statistic: LetterSum) -> None:
        self.law, self.part, self.N, self.terms = law, part, law.N, statistic.terms
        self._chance = cache(self._count_chance)

    @cached_property
    def capacities(self) -> list[int]:
        return self.part.component.capacities(self.N)

    @cached_property
    def _kinds(self) -> dict[tuple[int, Term], int]:
        """How many letters have each term, and a count that plainly has the law of this first one's."""
        _, rows, bounds, sums, _ = self.part.piece
        firsts: dict[object, int] = {}
        kinds: dict[tuple[int, Term], int] = defaultdict(int)
        for x, weight in enumerate(self.part.component.weights):
            role = weight, bounds[x : x + 1], *(row.g[x] for row in rows), *(each.terms[x] for each in sums)
            kinds[firsts.setdefault(role, x), self.terms[x]] += 1
        return kinds

    def _range(self, x: int) -> tuple[int, int]:
        lo, hi = self.part.piece.bounds[x] if self.part.piece.bounds else (0, self.N)
        return max(lo, self.N + self.capacities[x] - sum(self.capacities)), min(hi, self.capacities[x])

    def _count_chance(self, x: int, n: int) -> Value:
        """P(the count of x is n | the part): its prior probability, times a window of the other letters."""
        (N, rows, bounds, sums, _), (weights, sampling, *_) = self.part.piece, self.part.component
        lo, hi = self._range(x)
        if not lo <= n <= hi or lo == hi:
            return Value.of(int(lo == n == hi))
        others = sum(weights) - weights[x]
        unit = others if sampling == Sampling.FIXED else 1
        rest = reduced(
            N - n,
            sampling,
            [mpq(0) if y == x else weight / unit for y, weight in enumerate(weights)],
            [Row(g, least - n * g[x], most - n * g[x]) for g, least, most in rows],
            [(0, 0) if y == x else bound for y, bound in enumerate(bounds)],
            [condition.after(((x, n),)) for condition in sums],
        ).problem
        if rest is None:
            return Value.of(0)
        if is_rational(weights):
            prior = count_probability(sampling, weights[x], others, N, n)
        else:
            prior = self._prob(Problem(N, sampling, (others, weights[x]), (Row((0, 1), n, n),)))
        return prior * self._prob(rest) / self.part.sums.prob

    def _prob(self, problem: Problem) -> Value:
        return window_sums(problem, self.law.planning, []).prob

    @cached_property
    def _centres(self) -> dict[int, int]:
        """About the mean of each count."""
        letters = list(dict.fromkeys(x for x, _ in self._kinds))
        chances = self.part.blocks([((x, 1),) for x in letters])
        return {x: int(dyadic((chance * self.N).ball(80))) for x, chance in zip(letters, chances)}

    def cost(self, goal: int | None) -> Cost:
        """For an error of 2^-goal, or for the exact mean."""
        weights = self.part.component.sorts
        mass = sum(weights) * sum(self.part.component.copies or [1])
        shares = {x: weight / mass for x, weight in enumerate(weights)}
        counts = 0
        for x, term in self._kinds:
            if isinstance(term, Occurs):
                counts += 1
            elif goal is None or self.part.component.sampling == Sampling.DIRICHLET or not term.curvature:
                counts += self.capacities[x] + 1
            else:
                counts += min(likely_counts(int(shares[x] * self.N) + goal, goal), self.capacities[x] + 1)
        return Cost(min(counts, 10**100) * (30 * VALUE + self.law.run_cost(self.part, goal and 2 * goal).seconds))

    def _admit(self, goal: int | None) -> None:
        advice = "try a smaller N" if goal else "ask for digits instead of --exact, try a smaller N"
        self.law.planning.admit(self.cost(goal), f"a mean over the values of each count at N = {self.N}", advice)

    def _occurring(self, x: int) -> Value:
        return 1 - self._chance(x, 0)

    def _enclosed_mean(self, x: int, term: Term, bits: int, goal: int) -> arb:
        """Bound: the counts that are not visited have the probability that is left, and the term is bounded."""
        if isinstance(term, Occurs):
            return self._occurring(x).ball(bits)
        lo, hi = self._range(x)
        worst, head, left = term_bound(term, lo, hi), arb(0), arb(1)
        for n in outward(min(max(self._centres[x], lo), hi), lo, hi, way=-1):
            if not (chance := self._chance(x, n).ball(bits)).is_zero():
                head, left = head + chance * term.balls([n])[0], left - chance
            if not left > 0 or left * worst < arb(2) ** -goal:
                return head + arb(0, (left * worst).abs_upper())
        return head

    def _exact_mean(self, x: int, term: Term) -> Value:
        if isinstance(term, Occurs):
            return self._occurring(x)
        lo, hi = self._range(x)
        return total(self._chance(x, n) * term.exact(n).value() for n in range(lo, hi + 1))

    def _over_letters(self, mean: Callable[[int, Term], T]) -> list[T]:
        return [mean(*kind) * times for kind, times in track(self._kinds.items(), len(self._kinds), "letters")]

    @property
    def mean(self) -> Value:
        def enclose(bits: int) -> arb:
            # The first precision has bits to spare, and each of them would widen the range of counts.
            goal = bits * 3 // 4
            self._admit(goal)
            needed = -(-(goal + 2 * self.N.bit_length() + 24) // 32) * 32
            with precision(needed):
                return sum(self._over_letters(lambda x, term: self._enclosed_mean(x, term, needed, goal)), arb(0))

        def exact() -> Value:
            self._admit(None)
            return total(self._over_letters(self._exact_mean))

        return Value.certified(enclose, exact)


class AlikeCountLaws(CountLaws):
    """The same for a die whose faces are not listed. One count's law is that of all."""

    def __init__(self, law: ConditionedLaw, part: Part, statistic: LetterSum) -> None:
        super().__init__(law, part, statistic)
        (self.faces,) = part.component.copies
        self.capacities, self._centres = [self.N], {0: self.N // self.faces}
        self._kinds = {(0, self.terms[0]): self.faces}

    def _range(self, x: int) -> tuple[int, int]:
        return self.part.piece.bounds[0] if self.part.piece.bounds else (0, self.N)

    def _count_chance(self, x: int, n: int) -> Value:
        (N, _, bounds, sums, _), others, (lo, hi) = self.part.piece, self.faces - 1, self._range(x)
        if not lo <= n <= hi:
            return Value.of(0)
        own = [(condition, condition.terms[0].exact(n)) for condition in sums]
        left = [each.less(term) for each, term in own if each.lowest or not (escaped_bounds(each) and term.sign())]
        rest = reduced(N - n, Sampling.FIXED, [mpq(1, others)], (), bounds, left, (others,)).problem
        prior = count_probability(Sampling.FIXED, mpq(1), mpq(others), N, n)
        return prior * self._prob(rest) / self.part.sums.prob if rest else Value.of(0)

    def _enclosed_mean(self, x: int, term: Term, bits: int, goal: int) -> arb:
        more = self.faces.bit_length()
        with precision(bits + 2 * more):
            return super()._enclosed_mean(x, term, bits + 2 * more, goal + more)
