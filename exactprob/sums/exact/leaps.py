"""Reaching a far coefficient of a polynomial's power without visiting those on the way."""

import math
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import accumulate
from operator import add, mul
from typing import NamedTuple

from flint import fmpz, fmpz_mat, fmpz_poly
from gmpy2 import comb, divexact, mpz

from exactprob.progress import track
from exactprob.sums.exact.series import split_seconds, split_sum
from exactprob.sums.exact.weights import product_seconds

LEAF = 32
"""Leaps take a multiple of this many steps."""

_REDUCED_LEVELS = (2, 5, 8)
_STATE_BITS_PER_STEP = 24
"""A longer leap would have entries so large that building it costs more than applying its halves."""


class Recurrence(NamedTuple):
    """s·lead·c_s = Σ (constant - s·slope)·c_{s-lag} over the terms (lag, constant, slope), by rising lag."""

    lead: int
    terms: tuple[tuple[int, int, int], ...]

    @property
    def order(self) -> int:
        return self.terms[-1][0]


class _Leap(NamedTuple):
    """Some steps at once: the state is multiplied by the matrix, and divided by the divisor."""

    matrix: fmpz_mat
    divisor: fmpz

    def then(self, later: "_Leap") -> "_Leap":
        return _Leap(later.matrix * self.matrix, later.divisor * self.divisor)

    def reduced(self) -> "_Leap":
        """Most of the factorial in the divisor of many steps divides every entry too."""
        common = reduce(fmpz.gcd, self.matrix.entries(), self.divisor)
        return _Leap(self.matrix / common, self.divisor // common)


def _leaves(recurrence: Recurrence, summing: bool, starts: Iterable[int]) -> Iterator[_Leap]:
    """The leap of LEAF steps from each start. The state is the recent coefficients and, if summing, their total."""
    order, size = recurrence.order, recurrence.order + summing
    rows = [[fmpz_poly(int(i == j)) for j in range(size)] for i in range(size)]
    divisor = fmpz_poly(1)
    for i in range(LEAF):
        s = fmpz_poly([i, 1])
        terms = [[entry * (c - s * slope) for entry in rows[order - lag]] for lag, c, slope in recurrence.terms]
        new, lead = [reduce(add, column) for column in zip(*terms)], s * recurrence.lead
        rows, divisor = [[entry * lead for entry in row] for row in rows[1:]], divisor * lead
        rows[order - 1 :] = [new, *(list(map(add, total, new)) for total in rows[order - 1 :])]
    entries = [entry for row in rows for entry in row]
    for start in map(fmpz, starts):
        yield _Leap(fmpz_mat(size, size, [entry(start) for entry in entries]), divisor(start))


def _leap(leaves: Iterator[_Leap], levels: int) -> _Leap:
    if not levels:
        return next(leaves)
    leap = _leap(leaves, levels - 1).then(_leap(leaves, levels - 1))
    return leap.reduced() if levels in _REDUCED_LEVELS else leap


def leapt(recurrence: Recurrence, state: list[mpz], start: int, leaf_count: int) -> list[mpz]:
    """The state after leaf_count·LEAF steps."""
    starts = range(start, start + leaf_count * LEAF, LEAF)
    leaves = _leaves(recurrence, len(state) > recurrence.order, track(starts, leaf_count, "recurrence"))
    column = fmpz_mat(len(state), 1, list(map(int, state)))
    while leaf_count:
        bits = max(entry.bit_length() for entry in column.entries())
        levels = min(leaf_count, max(bits // (_STATE_BITS_PER_STEP * LEAF), 1)).bit_length() - 1
        matrix, divisor = _leap(leaves, levels)
        column, leaf_count = matrix * column / divisor, leaf_count - (1 << levels)
    return [mpz(int(entry)) for entry in column.entries()]


def leap_seconds(size: int, steps: int, bits: float, small_bits: float) -> float:
    """The time of `leapt`, for a state of `size` numbers that grow to `bits`, and multipliers of `small_bits`."""
    leaves, levels = steps / LEAF, int(max(min(steps, bits / 2 / _STATE_BITS_PER_STEP) / LEAF, 1)).bit_length() - 1
    entry = [(LEAF << level) * max(small_bits - 2 - level, 2) for level in range(levels + 1)]
    merges = sum(leaves / 2 ** (level + 1) * product_seconds(entry[level]) for level in range(levels))
    applied = leaves / 2**levels * product_seconds(bits, entry[-1])
    return size**2 * (1.5e-4 + 1.5e-6 * leaves + 1.2 * size * merges + applied) + 5e-6 * leaves


def fair_sums(k: int, n: int, top: int) -> list[mpz]:
    """How many throws of n dice with the faces 0..k - 1 add up to at most k·top + i, for 0 <= i < k. Requires top <= n.

    By inclusion and exclusion it is Σ_j (-1)^j·C(n, j)·C(k·(top - j) + i + n, n). The k sums share one series.

    >>> [int(ways) for ways in fair_sums(3, 2, 1)]
    [8, 9, 9]
    """

    def times(column: Iterable[int], factors: Iterable[int]) -> list[int]:
        return list(map(mul, column, factors))

    def stretches(start: int, stop: int) -> list[Iterable[int]]:
        tops, bottoms = ([range(k * start + i, k * stop + i, k) for i in range(s + 1, s + k + 1)] for s in (n, 0))
        heads = list(accumulate(tops, times, initial=[1] * (stop - start)))
        tails = list(accumulate(bottoms[::-1], times, initial=list(range(n - top + start + 1, n - top + stop + 1))))
        return [tails[-1], times(heads[-1], range(start - top, stop - top)), *map(times, heads, tails[:0:-1])]

    first, _, *totals = split_sum(stretches, 0, top + 1)
    term = (-1) ** top * comb(n, top)
    return [divexact(term * total, first) for total in totals]


def fair_seconds(k: int, index: int, bits: float, small_bits: float) -> float:
    """The time of `fair_sums` near an index."""
    size = index * (1 + 1 / k) * max(small_bits - math.log2(min(index, 1000) * k), 3)
    return split_seconds(index // k + 1, size, k) + k * (2e-5 + 3 * product_seconds(bits, size))
