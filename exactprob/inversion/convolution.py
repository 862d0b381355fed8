"""One coefficient of a product of truncated series, in fixed point.

With the step σ of the prior, a letter of weight a has the terms w(n) = a·(a + σ)·…·(a + (n - 1)σ)/n!. A type of N
draws has the probability Π w_x(n_x) over the term at N for the total weight. So the counts are independent Poisson,
negative binomial or binomial variables, given their total. Any rate ν > 0 may multiply each w(n) by ν^n.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterable, Mapping
from itertools import count, islice
from typing import NamedTuple

from flint import arb, fmpz_poly
from gmpy2 import mpq

from exactprob.arithmetic import to_arb
from exactprob.inversion.meter import Meter
from exactprob.inversion.poisson import Letter
from exactprob.model.terms import log_term
from exactprob.progress import track


def mode(letter: Letter, step: int, rate: mpq) -> int:
    """The count with the greatest ν^n·w(n), from which the terms fall both ways. Requires ν·σ < 1."""
    free = math.floor(rate * (letter.weight - step) / (1 - step * rate))
    return min(max(int(free), letter.lo), letter.hi)


class _Minorant(NamedTuple):
    """A series whose coefficients up to N, over exp(log_unit), exceed the `terms` from `start` on by 0 to `error`."""

    start: int
    terms: fmpz_poly
    error: int
    log_unit: arb

    def __lt__(self, other: _Minorant) -> bool:  # type: ignore[override]
        return len(self.terms) < len(other.terms)


def _falling(peak: int, tops: Iterable[int], bottoms: Iterable[int], meter: Meter) -> list[int]:
    """The terms after a peak, by ratios of at most 1, rounded down until one is 0. The j-th is short by at most j."""
    terms: list[int] = []
    term = peak
    ratios = zip(tops, bottoms)
    while term and (batch := [term := term * top // bottom for top, bottom in islice(ratios, len(terms) // 16 + 1)]):
        meter.spend(len(batch))
        terms += batch
    return terms


def _single(letter: Letter, step: int, rate: mpq, bits: int, meter: Meter) -> _Minorant:
    weight, lo, hi = letter
    top, peak = mode(letter, step, rate), 1 << bits
    # The term at n + 1 is the one at n times (first + n·slope)/((n + 1)·unit).
    unit = math.lcm(int((rate * weight).denominator), int((rate * step).denominator))
    first, slope = int(rate * weight * unit), int(rate * step * unit)
    upward = _falling(peak, count(first + top * slope, slope), range((top + 1) * unit, (hi + 1) * unit, unit), meter)
    downward = _falling(peak, range(top * unit, lo * unit, -unit), count(first + (top - 1) * slope, -slope), meter)
    terms = fmpz_poly([*reversed(downward), peak, *upward])
    log_unit = log_term(weight, step, top) + top * to_arb(rate).log() - bits * arb.const_log2()
    return _Minorant(top - len(downward), terms, max(len(upward), len(downward)), log_unit)


def _error_of_product(a: _Minorant, b: _Minorant, N: int) -> int:
    """With A and B the true series, AB - ab = (A - a)·b + a·(B - b) + (A - a)·(B - b), each a sum of N + 1 pairs."""
    return int(a.error * b.terms(1) + b.error * a.terms(1) + a.error * b.error * (N + 1))


def _product(a: _Minorant, b: _Minorant, N: int, bits: int, meter: Meter) -> _Minorant:
    meter.spend(4 * (len(a.terms) + len(b.terms)))
    start = a.start + b.start
    terms = (a.terms * b.terms).truncate(max(min(N + 1 - start, len(a.terms) + len(b.terms)), 0))
    shift = max(terms.height_bits() - bits, 0)
    terms //= 1 << shift
    zeros = next((i for i in range(len(terms)) if terms[i]), 0)
    error = (_error_of_product(a, b, N) >> shift) + 2
    log_unit = a.log_unit + b.log_unit + shift * arb.const_log2()
    return _Minorant(start + zeros, terms.right_shift(zeros), error, log_unit)


def _coefficient(a: _Minorant, b: _Minorant, N: int) -> arb:
    """The last product is needed at N alone."""
    offset = N - a.start - b.start
    places = range(max(offset + 1 - len(b.terms), 0), min(offset + 1, len(a.terms)))
    least = arb(sum(a.terms[i] * b.terms[offset - i] for i in places))
    return least.union(least + _error_of_product(a, b, N)) * (a.log_unit + b.log_unit).exp()


def coefficient(letters: Mapping[Letter, int], step: int, N: int, rate: mpq, bits: int, meter: Meter) -> arb:
    """Enclose Σ Π ν^n_x·w_x(n_x) over the counts that meet their bounds and add up to N, for any bits >= 0.

    `letters` says how many there are of each sort. Requires ν·σ < 1, two letters or more, bounds that such counts
    can meet, and none past an urn's balls. The ball is tight if the likely counts at this rate add up to about N.
    """
    heap: list[_Minorant] = []
    for letter, copies in track(letters.items(), len(letters), "convolution"):
        single = _single(letter, step, rate, bits, meter)
        if copies > 1:
            part = single
            for digit in f"{copies // 2:b}"[1:]:
                part = _product(part, part, N, bits, meter)
                part = _product(part, single, N, bits, meter) if digit == "1" else part
            heap += part, part
        if copies % 2:
            heap.append(single)
    heapq.heapify(heap)
    while len(heap) > 2:
        heapq.heappush(heap, _product(heapq.heappop(heap), heapq.heappop(heap), N, bits, meter))
    return _coefficient(heap[0], heap[1], N)
