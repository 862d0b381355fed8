"""β_N, the probability given the window that the type is further than δ from P•.

TV(Q, P•) is the greatest Q(A) - P•(A) over sets A of letters, and the letters where Q exceeds P• attain it. So a type
is bad if and only if those letters A have at least ⌊N·(P•(A) + δ)⌋ + 1 draws.
"""

import math
from collections.abc import Iterator
from itertools import combinations, compress
from operator import gt

from gmpy2 import mpq

from exactprob.arithmetic import Value, maximum, minimum, total
from exactprob.caching import cached_property
from exactprob.engines.emptiness import holds_a_type
from exactprob.errors import LimitError
from exactprob.model import Comparison, Event, Linear, Row, Sampling, letter_sums, reduced
from exactprob.model.comparisons import Solver
from exactprob.model.events import Either
from exactprob.paper.inequality.window import Type, Window

Letters = tuple[int, ...]

_LINEAR_LETTERS = 3
_FEW_LETTERS = 8
_HEAVY_LETTERS = 3
_VAST_RADIUS = 10**5
"""With three counts free to move this far, no sum reaches the good set, and an estimate of one is itself slow."""


class BadSet:
    """The paper's (16) for one δ."""

    def __init__(self, window: Window, delta: Value) -> None:
        self.window, self.delta, self.N, self.k = window, delta, window.N, len(window.mu)
        self._bits = 128 + self.N.bit_length()
        self._thresholds: dict[Letters, int] = {}

    @cached_property
    def _floors(self) -> list[int]:
        return [math.floor(mass * self.N) for mass in self.window.centre]

    def _threshold(self, letters: Letters) -> int:
        if letters not in self._thresholds:
            reach = self.window.mass(letters) + self.delta
            self._thresholds[letters] = math.floor(minimum(reach, 2) * self.N) + 1
        return self._thresholds[letters]

    def __contains__(self, counts: Type) -> bool:
        above = tuple(compress(range(self.k), map(gt, counts, self._floors)))
        return sum(counts[x] for x in above) >= self._threshold(above)

    def _sets(self) -> Iterator[Letters]:
        return (letters for size in range(1, self.k) for letters in combinations(range(self.k), size))

    @cached_property
    def empty(self) -> bool:
        """Whether it is proved, without a sum, that no type is bad."""

        def unreachable(letters: Letters) -> bool:
            row = Row(tuple(int(x in letters) for x in range(self.k)), self._threshold(letters), self.N)
            problem = reduced(self.N, Sampling.FIXED, self.window.mu, [*self.window.rows, row]).problem
            return problem is None or holds_a_type(problem) is False

        if self.k <= _FEW_LETTERS:
            return all(map(unreachable, self._sets()))
        return (minimum(*self.window.centre) + self.delta).ball(128) >= 1

    @cached_property
    def everything(self) -> bool:
        """Whether it is proved, without a sum, that no type is good: δ is below the cost of rounding P• to any type.

        Write N·P• as floors plus fractions f, which add up to r, and a type as the same floors plus whole numbers e.
        For any t in [0, 1], N·TV = Σ (e - f)⁺ >= (1 - t)·r - Σ (f - t)⁺. The best t is the r-th largest fraction.
        """
        fractions = [mass * self.N - floor for mass, floor in zip(self.window.centre, self._floors)]
        if not (r := self.N - sum(self._floors)):
            return False
        t = sorted(fractions, key=lambda f: f.ball(self._bits).mid())[-r]
        least = (1 - t) * r - total(maximum(f - t, 0) for f in fractions)
        return (least - self.delta * self.N).ball(self._bits) > 0

    def _beyond(self, letters: Letters) -> Event:
        """That Q(A) - P•(A) > δ."""
        g = self.window.spelled(tuple(int(x in letters) for x in range(self.k)))
        return Comparison(Linear(tuple(map(mpq, g))), ">=", Value(mpq(self._threshold(letters), self.N)))

    def parts(self) -> Iterator[Value]:
        """Lower bounds on β_N, each from one more window: that a heavy letter has too many draws, or too few."""
        for x in sorted(range(self.k), key=lambda x: -self._floors[x])[:_HEAVY_LETTERS]:
            for letters in (x,), tuple(y for y in range(self.k) if y != x):
                yield self.window.conditioned.conditional(self._beyond(letters))

    def _event(self) -> Event:
        """On few letters, δ is raised halfway to the next distance that a type can have, so that none ties with it."""
        if self.k <= _LINEAR_LETTERS:
            return Either.of(map(self._beyond, self._sets()))
        level = self.delta
        if self.k <= _FEW_LETTERS:
            nearest = minimum(*(mpq(self._threshold(each), self.N) - self.window.mass(each) for each in self._sets()))
            level = (level + nearest) / 2
        return Solver(self.N).compare(letter_sums.tv(self.window.projection.law, self.N), ">", level)

    def mass(self) -> Value:
        """β_N. Raises LimitError if that is out of reach."""
        if self.empty or self.everything:
            return Value.of(0 if self.empty else 1)
        free_counts = self.k - 1 - len(self.window.rows)
        if free_counts >= 3 and (self.delta * self.N).ball(64) > _VAST_RADIUS:
            raise LimitError("the bad set's mass is out of reach: too many types lie within δ of P•; try a smaller N")
        mass = self.window.conditioned.conditional(self._event())
        try:
            mass.ball(80)
        except LimitError as refusal:
            raise LimitError(f"the bad set's mass is out of reach: {refusal}") from None
        return mass
