"""How many entries the tables will have, how to split the letters, and what that will cost."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import lru_cache
from itertools import pairwise
from operator import mul
from typing import NamedTuple

from exactprob.prices import CALL, START, STEP, WORD, Work, product_work
from exactprob.separable.meeting import limb_shape
from exactprob.separable.plans.duals import Samples

_BINS = 12
_HUGE = 1e200
_BALANCED_LETTERS = 24
"""Past this many letters, halves of equal numbers are balanced enough."""
_SOUGHT = 1.6
"""What an entry of the right half costs, which is sorted, against one of the left."""

IMPORT: Work = 700 * START
"""That of NumPy."""


class Letter(NamedTuple):
    width: int
    """The number of its counts."""
    bins: tuple[float, ...]
    """How many of those have a key about each multiple of cap/_BINS."""
    g: tuple[int, ...]
    sort: Hashable
    """Letters of one sort have the same codes, so their entries merge."""


def unbinned(width: int) -> tuple[float, ...]:
    """The bins of so many counts whose keys are all negligible."""
    return float(width), *[0.0] * _BINS


def binned(samples: Samples, window: range, cap: float) -> tuple[float, ...]:
    bins = [0.0] * (_BINS + 1)
    inside = [(n, value) for n, value in samples if n in window]
    if not inside:
        return unbinned(len(window))
    borders = [window.start - 0.5, *((m + n) / 2 for (m, _), (n, _) in pairwise(inside)), window.stop - 0.5]
    for (_, value), (start, stop) in zip(inside, pairwise(borders)):
        bins[round(min(value / cap, 1) * _BINS)] += stop - start
    return tuple(bins)


@lru_cache(64)
def _log_ball(dimension: int) -> float:
    """The share of a cube that its ball fills."""
    return dimension * math.log(math.pi / 4) / 2 - math.lgamma(dimension / 2 + 1)


def _multisets(width: float, copies: int) -> float:
    """The logarithm of the share of the tuples of so many counts that rise."""
    return math.lgamma(width + copies) - math.lgamma(width) - math.lgamma(copies + 1) - copies * math.log(width)


def halves(letters: Sequence[Letter]) -> tuple[list[int], list[int]]:
    """The left and the right letters, each half with its widest last: alternate ones, or the narrow and the wide."""
    k = len(letters)
    firsts = {letter.sort: x for x, letter in enumerate(letters)}
    order = sorted(range(k), key=lambda x: (letters[x].width, firsts[letters[x].sort]))
    splits = [(order[::2], order[1::2])]
    splits += [(order[:j], order[j:]) for j in range(max(k // 2, 1), min(k // 2 + 3, k))]
    if k > _BALANCED_LETTERS:
        return splits[1]

    def entries(half: list[int]) -> float:
        sorts = Counter((letters[x].sort, letters[x].width) for x in half)
        logs = (copies * math.log(width) + _multisets(width, copies) for (_, width), copies in sorts.items())
        return math.exp(min(_log_ball(len(half)) + sum(logs), math.log(_HUGE)))

    options = []
    for split in splits:
        (fewer, right), (more, left) = sorted((entries(half), half) for half in split)
        options.append((more + _SOUGHT * fewer, left, right))
    return min(options)[1:]


class Size(NamedTuple):
    """Of one letter's table: its totals, the runs and the entries that make it, and the entries left once merged."""

    totals: float
    runs: float
    made: float
    kept: float


def table_sizes(half: Sequence[Letter], draws: int, keys: float) -> list[Size]:
    """`keys` is how many sums of keys can be under the cap, at one total and one sum of each row."""
    sizes = []
    bins = [1.0] + [0.0] * _BINS
    sorts: Counter[Hashable] = Counter()
    spans = [0] * len(half[0].g)
    totals = kept = 1.0
    for j, letter in enumerate(half, 1):
        bins = [min(sum(map(mul, bins, letter.bins[i::-1])), _HUGE) for i in range(_BINS + 1)]
        tuples = max(sum(bins) - bins[-1] / 2, 1)
        tuples = min(
            tuples, math.exp(min(math.lgamma(draws + j + 1) - math.lgamma(draws + 1) - math.lgamma(j + 1), 460))
        )
        sorts[letter.sort] += 1
        merged = tuples * math.exp(
            sum(_multisets(tuples ** (1 / j), copies) for copies in sorts.values() if copies > 1)
        )
        spans = [span + (g - first) * letter.width for span, g, first in zip(spans, letter.g, half[0].g)]
        runs = totals * letter.width
        totals = min(totals + letter.width - 1, draws + 1)
        made = min(kept * letter.width, max(merged, 1) * sorts[letter.sort])
        kept = min(made, max(merged, 1), totals * keys * math.prod(float(abs(span) + 1) for span in spans))
        sizes.append(Size(totals, runs, made, kept))
    return sizes


class Effort(NamedTuple):
    seconds: Work
    bytes: float
    entries: float


class Tasks(NamedTuple):
    """The sizes of both halves' tables, and the number of probes."""

    left: list[Size]
    right: list[Size]
    probes: float

    def _effort(self, per_stage: Work, per_run: Work, per_entry: Work, per_search: Work, entry_bytes: float) -> Effort:
        sizes, seekers = self.left + self.right, self.left[-1]
        entries = sum(size.made for size in sizes)
        seconds = per_stage * len(sizes) + per_run * sum(size.runs for size in sizes) + per_entry * entries
        seconds += self.probes * (per_search * seekers.made + 5 * CALL * (4 + min(seekers.totals, seekers.made / 1000)))
        held = sum(size.kept for size in self.left[:-1] + self.right[:-1])
        streamed = max(4 * size.made / size.totals for size in sizes)
        return Effort(seconds, entry_bytes * (2 * held + 3 * streamed) + 500 * self.probes, entries + self.probes)

    def by_lists(self, bits: float) -> Effort:
        """`bits` is the size of one letter's masses."""
        half = bits * len(self.left)
        per_entry = 2.5 * STEP + 3 * product_work(half, bits)
        return self._effort(START / 2, 6 * STEP, per_entry, 2 * STEP + 3 * product_work(half), 100 + half / 7)

    def by_arrays(self, bits: int) -> Effort:
        limbs, _ = limb_shape(bits)
        product = 1.5 * WORD * limbs * (limbs + 8)
        return self._effort(
            2 * START, 20 * WORD + product / 2, 20 * WORD + product, 30 * WORD + product, 8 * (limbs + 2)
        )
