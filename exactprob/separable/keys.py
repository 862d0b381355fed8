"""Terms and levels as integers with a known error, and the counts that can keep a sum of them under a level."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from flint import arb
from gmpy2 import mpq

from exactprob.arithmetic import magnitude, midpoint_floor, midpoint_round, precision, to_arb
from exactprob.arithmetic.combinations import Combination
from exactprob.errors import LimitError, Undecided
from exactprob.model.conditions import Cut
from exactprob.model.terms import Curvature, Term
from exactprob.separable.question import Question, Tilt

KEY_ERROR = 3
"""An inexact key is below its term by less than this."""

_KEY_BITS = 112
_MOST_EXACT_BITS = 900
_LEAST_SCALE_BITS = 16
"""Exact keys are at least this fine, so that a whole tilt can be."""
_MOST_PRECISION = 1 << 15


def _refined(enclose: Callable[[], list[arb]], bits: int, good: Callable[[arb], bool]) -> list[arb]:
    """Balls whose sum is good. Its radius bounds each of theirs."""
    while bits <= _MOST_PRECISION:
        with precision(bits):
            balls = enclose()
            total = sum(balls, arb(0))
            if total.is_finite() and magnitude(total) < _MOST_PRECISION and good(total):
                return balls
        bits *= 2
    raise Undecided("a term or a level of a statistic is too large or too vague at the limit of precision")


class Edge(NamedTuple):
    """A cut, in keys: low <= scale·sign·level <= high. For exact keys, `first` is the least sum that is past it."""

    low: int
    high: int
    first: int | None


class Keys:
    """The integers key <= scale·sign·f_x(n) < key + KEY_ERROR, each computed once. If `exact`, the first is equal."""

    def __init__(self, question: Question, sign: int) -> None:
        self.question, self.sign = question, sign
        condition = question.condition
        self.terms = condition.terms
        self.convex = (Curvature.CONVEX if sign > 0 else Curvature.CONCAVE) in condition.curvature
        samples = {(term, counts[0], counts[-1]) for term, counts in zip(self.terms, question.ranges)}
        balls = _refined(lambda: [ball for term, *ends in samples for ball in term.balls(ends)], 64, arb.is_finite)
        size = max(map(magnitude, balls))
        unit = condition.unit
        self.exact = unit is not None and size + unit.bit_length() <= _MOST_EXACT_BITS
        self.scale = mpq(2) ** (_KEY_BITS - size)
        self._bits = _KEY_BITS + 16
        if unit and self.exact:
            self.scale = mpq(unit << max(_LEAST_SCALE_BITS - unit.bit_length(), 0))
            self._bits = max(size, 0) + self.scale.numerator.bit_length() + 32
        shared: dict[Term, dict[int, int]] = {}
        self._known = [shared.setdefault(term, {}) for term in self.terms]
        self._edges: dict[Cut, Edge] = {}

    def _scaled(self, enclose: Callable[[], list[arb]]) -> list[arb]:
        """Balls around scale·sign times some numbers, each of a radius under 1/4."""

        def scaled() -> list[arb]:
            factor = to_arb(self.scale * self.sign)
            return [ball * factor for ball in enclose()]

        return _refined(scaled, self._bits, lambda total: 4 * total.rad() < 1)

    def _floors(self, enclose: Callable[[], list[arb]]) -> list[int]:
        """For each number z, an integer with z - KEY_ERROR < it <= z."""
        return [midpoint_floor(ball) - 1 for ball in self._scaled(enclose)]

    def of(self, x: int, counts: Sequence[int]) -> list[int]:
        known = self._known[x]
        if missing := [n for n in counts if n not in known]:
            if self.exact:
                scaled = self._scaled(lambda: self.terms[x].balls(missing))
                known.update(zip(missing, map(midpoint_round, scaled)))
            else:
                known.update(zip(missing, self._floors(lambda: self.terms[x].balls(missing))))
        return [known[n] for n in counts]

    def at(self, counts: Sequence[int]) -> int:
        """The sum of a type's keys."""
        return sum(self.of(x, [n])[0] for x, n in enumerate(counts))

    def edge(self, cut: Cut) -> Edge:
        if cut not in self._edges:
            (low,) = self._floors(lambda: [cut.level.ball()])
            high = low + KEY_ERROR
            first = next(key for key in range(low, high + 1) if self._is_past(key, cut)) if self.exact else None
            self._edges[cut] = Edge(low, high, first)
        return self._edges[cut]

    def _is_past(self, key: int, cut: Cut) -> bool:
        return cut.has_below(Combination.of(key / self.scale * self.sign)) == (self.sign < 0)


class Windows(NamedTuple):
    """Each letter's counts, and its tilted keys less their least. Types whose keys add to `cap` or more are out."""

    counts: list[range]
    keys: list[list[int]]
    base: int
    """The sum of the least tilted keys."""
    cap: int


def under(
    keys: Keys, top: int, ranges: Sequence[range], guesses: Iterable[range], tilt: Tilt, most_counts: int
) -> Windows | None:
    """Windows that hold every type within the ranges and the rows whose keys add to `top` or less. None if none does.

    A convex term is followed outward from its guess only until it has risen by the cap, since it then keeps rising.
    """
    question = keys.question
    slopes = [int(tilt.slope(x, question)) for x in range(len(ranges))]
    windows = [_within(guess, whole) if keys.convex else whole for guess, whole in zip(guesses, ranges)]
    while True:
        if sum(window.stop - window.start for window in windows) > most_counts:
            raise LimitError("the counts that matter to the statistic are far more than estimated; try a smaller N")
        tilted = [[key - slopes[x] * n for n, key in zip(each, keys.of(x, each))] for x, each in enumerate(windows)]
        lowest = list(map(min, tilted))
        cap = top + 1 - int(tilt.least(question)) - sum(lowest)
        rise = max(cap, 0) + KEY_ERROR
        wider = [
            _widened(window, whole, values[0] < least + rise, values[-1] < least + rise)
            for window, whole, values, least in zip(windows, ranges, tilted, lowest)
        ]
        if wider == windows:
            break
        windows = wider
    if cap <= 0:
        return None
    found = Windows([], [], sum(lowest), cap)
    for window, values, least in zip(windows, tilted, lowest):
        kept = [i for i, value in enumerate(values) if value - least < cap]
        part = slice(kept[0], kept[-1] + 1)
        found.counts.append(window[part])
        found.keys.append([min(value - least, cap) for value in values[part]])
    return found


def _within(guess: range, whole: range) -> range:
    """The part of a guess that lies in the whole, or the nearest count that does."""
    start = min(max(guess.start, whole.start), whole.stop - 1)
    return range(start, max(min(guess.stop, whole.stop), start + 1))


def _widened(window: range, whole: range, down: bool, up: bool) -> range:
    step = len(window) // 4 + 1
    return _within(
        range(window.start - step if down else window.start, window.stop + step if up else window.stop), whole
    )
