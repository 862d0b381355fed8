"""The law of the number of distinct letters, by inclusion and exclusion over the sets that hold all the draws.

Let S_j be the sum, over the sets of j of the k letters, of the chance that no other letter is drawn. For d < k,

    P(at most d letters occur) = Σ_{j <= d} (-1)^(d - j)·C(k - j - 1, d - j)·S_j.

A set's chance depends only on its weight, so sets are counted by size and weight.
"""

from __future__ import annotations

import math
from collections import Counter
from itertools import accumulate
from typing import NamedTuple

from gmpy2 import mpz

from exactprob.engines.engine import Cost
from exactprob.engines.weights import whole_weights
from exactprob.model import Block, Problem, Sampling, block_size
from exactprob.model.lines import whole_intervals
from exactprob.model.terms import Occurs
from exactprob.prices import CALL, START, product_work


class Coverage(NamedTuple):
    """How many new letters N draws bring, in whole weights."""

    N: int
    step: int
    seen: int
    """The weight of the letters that are not new."""
    sorts: Counter[int]
    """How many of the others have each weight."""
    certain: int
    signs: dict[int, int]
    """The mass is `certain` plus Σ signs[d]·P(at most d new letters), and none of those chances is 0 or 1."""

    @staticmethod
    def applies(problem: Problem) -> bool:
        free = not problem.rows and set(problem.bounds) <= {(0, problem.N)}
        return free and len(problem.sums) == 1 and set(problem.sums[0].terms) == {Occurs()}

    @staticmethod
    def after(problem: Problem, block: Block) -> Coverage:
        N, drawn = problem.N - block_size(block), dict(block)
        weights, step = whole_weights(problem)
        seen = sum(weights[x] + step * count for x, count in block)
        sorts = Counter(weight for x, weight in enumerate(weights) if x not in drawn)
        if problem.copies:
            sorts[weights[0]] = problem.copies[0] - len(drawn)
        most = min(sum(sorts.values()), N)
        if problem.sampling == Sampling.URN:
            balls = accumulate(sorted(sorts.elements(), reverse=True), initial=seen)
            fewest = next(j for j, supply in enumerate(balls) if supply >= N)
        else:
            fewest = 1 if N and not seen else 0
        certain, signs = 0, {}
        for lo, hi in whole_intervals(problem.sums[0], 1, len(drawn) + fewest, len(drawn) + most):
            for d, sign in (hi - len(drawn), 1), (lo - 1 - len(drawn), -1):
                if d == most:
                    certain = 1
                elif d >= fewest:
                    signs[d] = sign
        return Coverage(N, step, seen, sorts, certain, signs)

    @property
    def letters(self) -> int:
        return sum(self.sorts.values())

    @property
    def total(self) -> int:
        return self.seen + sum(weight * copies for weight, copies in self.sorts.items())

    def coefficients(self) -> dict[int, mpz]:
        """The mass is `certain` plus Σ coefficients[w]·P(all draws fall in a given set of the weight w)."""
        largest = max(self.signs, default=-1)
        sets: list[dict[int, mpz]] = [{self.seen: mpz(1)}]
        for weight, copies in self.sorts.items():
            ways = _binomials(copies, min(copies, largest))
            later: list[dict[int, mpz]] = [{} for _ in range(min(len(sets) + copies, largest + 1))]
            for j, counted in enumerate(sets):
                for m, (times, merged) in enumerate(zip(ways, later[j:])):
                    for w, count in counted.items():
                        merged[w + m * weight] = merged.get(w + m * weight, 0) + count * times
            sets = later
        coefficients: dict[int, mpz] = {}
        for d, sign in self.signs.items():
            factor = mpz(sign)
            for j in range(d, -1, -1):
                for w, count in sets[j].items():
                    coefficients[w] = coefficients.get(w, 0) + factor * count
                factor = -factor * (self.letters - j) // (d - j + 1)
        return coefficients


def _binomials(top: int, last: int) -> list[mpz]:
    return list(accumulate(range(last), lambda ways, m: ways * (top - m) // (m + 1), initial=mpz(1)))


class Sizes(NamedTuple):
    """Estimates for one `Coverage`."""

    counting: Cost
    """That of the coefficients."""
    terms: float
    cancelled_bits: float


def sizes(coverage: Coverage) -> Sizes:
    largest, letters = max(coverage.signs, default=0), coverage.letters
    unit = math.gcd(*coverage.sorts) or 1
    spread = (max(coverage.sorts, default=0) - min(coverage.sorts, default=0)) // unit
    sets, taken, steps = 1.0, 0, 0.0
    for copies in coverage.sorts.values():
        steps += sets * (min(copies, largest) + 1)
        taken += copies
        depth = min(taken, largest)
        sets = min(sets * (min(copies, largest) + 1), (depth + 1) * (1 + spread * min(depth, taken / 3) / 3))
    terms = min(sets, coverage.total // unit + 1)
    cancelled = min(largest * (3 + math.log2((letters + 1) / (largest + 1))), 1.6 * letters)
    steps += sets * len(coverage.signs)
    counting = len(coverage.sorts) * CALL + steps * (CALL / 2 + product_work(cancelled, 64))
    return Sizes(Cost(START + counting, sets * (200 + cancelled / 4)), terms, cancelled)
