"""Dyadic cells over a range, and how many points fall in each. Every point is placed in exact arithmetic."""

from __future__ import annotations

import decimal
import math
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from itertools import repeat
from operator import mul
from typing import Any, NamedTuple

from gmpy2 import mpq

from exactprob.arithmetic import Value, common_denominator, size
from exactprob.errors import InputError, LimitError, quoted, unknown
from exactprob.syntax import parse_list, read_rational

MAX_LEVEL = 12
MAX_DIGITS = 1000
"""Of a number in the data or the options."""

EXACT = decimal.Context(prec=decimal.MAX_PREC)
"""Sums, products and remainders of Decimals are never rounded in this context."""


class Batch(NamedTuple):
    """Some points of the data, all Decimals or all mpqs, and how a message names the k-th."""

    points: Sequence[Any]
    name: Callable[[int], str]


def read_number(source: object, what: str) -> mpq:
    """An option's rational."""
    number = read_rational(source, what)
    if size(number) > 7 * MAX_DIGITS:
        raise LimitError(f"{what} is past the limit of {MAX_DIGITS} digits")
    return number


def read_numbers(source: object, what: str) -> list[mpq]:
    """One rational, or several: as an iterable, or as text with commas between them."""
    if isinstance(source, Mapping | Set):
        raise InputError(f"{what}: give the numbers in order, as a list")
    items = parse_list(source) if isinstance(source, str) else source if isinstance(source, Iterable) else [source]
    return [read_number(item, what) for item in items]


def cutoff(n: int, alpha: object = 1, *, logarithmic: bool = False) -> int:
    """j_n, the largest L with 2^(L(2α + 1)) <= n, for a density of Hölder order α; or l_n, with n/log n for n.

    >>> cutoff(1000), cutoff(1000, logarithmic=True), cutoff(512), cutoff(511)
    (3, 2, 3, 2)
    """
    order = read_number(alpha, "alpha")
    if not 1 < 2 * order <= 2:
        raise InputError(f"alpha must be above 1/2 and at most 1, not {order}")
    if n < (3 if logarithmic else 1):
        raise InputError(f"this cutoff needs more than {n} points")
    effective = n / Value.of(n).log() if logarithmic else Value.of(n)
    level = 0
    while Value.of(2) ** ((level + 1) * (2 * order + 1)) <= effective:
        level += 1
    return level


class Tally(NamedTuple):
    """The count of each cell of one level, and of the points on its left edge where that is an inner edge."""

    counts: Sequence[int]
    on_edges: Sequence[int]

    @property
    def level(self) -> int:
        return len(self.counts).bit_length() - 1

    def at(self, level: int) -> Tally:
        """The same points at a level that is no finer."""
        run = len(self.counts) >> level
        return Tally([sum(self.counts[k : k + run]) for k in range(0, len(self.counts), run)], self.on_edges[::run])


class Grid(NamedTuple):
    """A range, and the side on which its cells hold their edge. Both ends of the range belong to it."""

    lo: mpq
    hi: mpq
    closed: str

    @staticmethod
    def read(ends: object, closed: str) -> Grid:
        if closed not in ("right", "left"):
            raise unknown("side", str(closed), ("right", "left"))
        numbers = read_numbers(ends, "an end of the range")
        if len(numbers) != 2 or numbers[0] >= numbers[1]:
            raise InputError(f"the range must be two numbers, the lower first, such as 0,2.5, not {quoted(ends)}")
        return Grid(numbers[0], numbers[1], closed)

    @property
    def width(self) -> mpq:
        return self.hi - self.lo

    def edges(self, level: int) -> list[mpq]:
        return [self.lo + self.width * k / (1 << level) for k in range((1 << level) + 1)]

    def tally(self, batches: Iterable[Batch]) -> Tally:
        """The points at the finest level, from which every level follows."""
        m = 1 << MAX_LEVEL
        unit = common_denominator((self.lo, self.hi))
        scale, offset, width = m * unit, int(m * unit * self.lo), int(unit * self.width)
        counts, on_edges = [0] * m, [0] * (m + 1)
        for points, name in batches:
            with decimal.localcontext(EXACT):
                positions = list(map(mul, points, repeat(type(points[0])(scale))))
            for position, whole in zip(positions, map(math.floor, positions)):
                k, rest = divmod(whole - offset, width)
                if (inside := rest or position != whole) and 0 <= k < m:
                    counts[k] += 1
                elif not inside and 0 <= k <= m:
                    on_edges[k] += 1
                else:
                    raise self._outside(name(positions.index(position)))
        for k, count in enumerate(on_edges):
            counts[min(k, m - 1) if self.closed == "left" else max(k - 1, 0)] += count
        return Tally(counts, [0, *on_edges[1:m]])

    def _outside(self, point: str) -> InputError:
        lo, hi = (exact_decimal(end) or end for end in (self.lo, self.hi))
        return InputError(
            f"{point} is outside the range from {lo} to {hi}; give a range that holds all the data, as in --range 0,100"
        )


def exact_decimal(number: mpq) -> str | None:
    """The number as a decimal, if that ends.

    >>> exact_decimal(mpq(-3, 80)), exact_decimal(mpq(20)), exact_decimal(mpq(1, 3))
    ('-0.0375', '20', None)
    """
    places = number.denominator.bit_length()
    if pow(10, places, number.denominator):
        return None
    return Value.of(number).decimal(places=places).rstrip("0").rstrip(".")
