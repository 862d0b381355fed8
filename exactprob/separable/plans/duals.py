"""Where a sum of one function for each letter is least, given the total and the rows, and the tilt that shows it.

Each function is sampled on a grid that is fine near a centre, and replaced by the convex hull of the samples.
"""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from exactprob.geometry import dot, lower_hull
from exactprob.model import Sampling
from exactprob.separable.question import Question

Samples: TypeAlias = list[tuple[int, float]]
"""Rising counts of one letter, each with a value."""
Sampler: TypeAlias = Callable[[int, list[int]], Sequence[float]]
"""The values for a letter and some counts."""

_OFFSETS = sorted({round(2 ** (i / 2)) for i in range(90)})
_BISECTIONS = 30
_REGRIDS = 12


def grid(counts: range, centre: int) -> list[int]:
    """
    >>> grid(range(0, 21), 3)
    [0, 1, 2, 3, 4, 5, 6, 7, 9, 11, 14, 19, 20]
    """
    first, last = counts[0], counts[-1]
    centre = min(max(centre, first), last)
    points = {first, centre, last}
    for offset in _OFFSETS:
        if centre - offset <= first and centre + offset >= last:
            break
        points.update((centre - offset, centre + offset))
    return sorted(n for n in points if first <= n <= last)


def surprisals(question: Question) -> Sampler:
    """Minus the logarithm of each letter's mass."""

    def sampler(x: int, counts: list[int]) -> list[float]:
        weight, step = question.weights[x], int(question.sampling)
        if not step or weight > 10**6 * question.N:
            log_weight = math.log(weight.numerator) - math.log(weight.denominator)
            return [math.lgamma(n + 1) - n * log_weight for n in counts]
        start = max(float(weight), 1e-300) + (question.sampling == Sampling.URN)
        return [math.lgamma(n + 1) - step * (math.lgamma(start + step * n) - math.lgamma(start)) for n in counts]

    return sampler


class Dual(NamedTuple):
    """The counts at which the sum is about least. Less total·n + rows·g·n, each function is least there too."""

    counts: list[int]
    total: float
    rows: list[float]
    tilted: list[Samples]
    """Each letter's samples, less the tilt, and then less their least."""
    least: float
    """A lower bound on the sum, as far as the samples show."""


def _filled(
    segments: Sequence[tuple[float, int, int]], shifts: Sequence[float], starts: Sequence[int], N: int
) -> tuple[list[int], float]:
    """Place the draws along the segments of least slope. Also gives the slope at which they run out."""
    counts, left = list(starts), N - sum(starts)
    ordered = sorted((slope - shifts[x], x, length) for slope, x, length in segments)
    last = ordered[0][0] if ordered else 0.0
    for slope, x, length in ordered:
        if left <= 0:
            return counts, (last + slope) / 2
        counts[x] += min(length, left)
        if length > left:
            return counts, slope
        left, last = left - length, slope
    return counts, last


def on_samples(question: Question, samples: Sequence[Samples]) -> Dual:
    """Each row's multiplier is found in turn by bisection, since the row's sum rises with it."""
    N, rows = question.N, question.rows
    segments = [
        ((v - u) / (n - m), x, n - m) for x, each in enumerate(samples) for (m, u), (n, v) in pairwise(lower_hull(each))
    ]
    starts = [each[0][0] for each in samples]
    columns = [[row.g[x] for row in rows] for x in range(len(samples))]
    multipliers = [0.0] * len(rows)

    def filled() -> tuple[list[int], float]:
        return _filled(segments, [dot(multipliers, column) for column in columns], starts, N)

    for j in list(range(len(rows))) * (1 if len(rows) == 1 else 6) if segments else ():
        g, lo, hi = rows[j]
        multipliers[j] = 0.0
        if lo <= (reached := dot(g, filled()[0])) <= hi:
            continue
        way, edge = (1, lo) if reached < lo else (-1, hi)
        far = 2 * (max(segments)[0] - min(segments)[0]) + sum(abs(dot(multipliers, column)) for column in columns)
        near = far / max(g) / 2**30
        for _ in range(_BISECTIONS // 2):
            multipliers[j] = way * math.sqrt(near) * math.sqrt(far)
            if way * (dot(g, filled()[0]) - edge) < 0:
                near = abs(multipliers[j])
            else:
                far = abs(multipliers[j])
    counts, total = filled()
    least = total * N + sum(by * (row.lo if by > 0 else row.hi) for by, row in zip(multipliers, rows))
    tilted = []
    for each, column in zip(samples, columns):
        slope = total + dot(multipliers, column)
        lowest = min(value - slope * n for n, value in each)
        tilted.append([(n, value - slope * n - lowest) for n, value in each])
        least += lowest
    return Dual(counts, total, multipliers, tilted, least)


def sampled(sampler: Sampler, ranges: Sequence[range], centres: Sequence[int]) -> list[Samples]:
    grids = map(grid, ranges, centres)
    return [list(zip(points, sampler(x, points))) for x, points in enumerate(grids)]


def settled(solve: Callable[[Sequence[int]], Dual], centres: Sequence[int]) -> Dual:
    """Move the grids' centres to the solution, until it lies where they are fine, or comes no nearer."""
    last_move = math.inf
    for _ in range(_REGRIDS):
        found = solve(centres)
        move = max(abs(n - centre) / (4 + math.sqrt(centre) / 8) for n, centre in zip(found.counts, centres))
        if not 1 < move < last_move:
            break
        centres, last_move = found.counts, move
    return found


def dual(question: Question, sampler: Sampler, ranges: Sequence[range], centres: Sequence[int]) -> Dual:
    return settled(lambda near: on_samples(question, sampled(sampler, ranges, near)), centres)


def reach(samples: Samples, height: float) -> range:
    """About the counts whose tilted value is under a height. Between samples, its square root is taken as linear."""
    inside = [i for i, (_, value) in enumerate(samples) if value <= max(height, 0)]

    def end(i: int, beyond: int) -> int:
        n, value = samples[i]
        if not 0 <= beyond < len(samples):
            return n
        far, far_value = samples[beyond]
        share = (math.sqrt(max(height, 0)) - math.sqrt(value)) / max(math.sqrt(far_value) - math.sqrt(value), 1e-300)
        return n + int((far - n) * min(share, 1))

    return range(end(inside[0], inside[0] - 1), end(inside[-1], inside[-1] + 1) + 1)
