"""The range of each count in a window, and an estimate of how many types it holds."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from operator import mul, sub
from typing import NamedTuple

from exactprob.model import Row

_ROUNDS = 8


class Box(NamedTuple):
    least: list[int]
    most: list[int]

    def widths(self) -> list[int]:
        return list(map(sub, self.most, self.least))


def combined(multipliers: Sequence[int], windows: Sequence[Row]) -> tuple[int, int]:
    """The range of a linear combination of sums, each of which lies in its window."""
    ends = [(c * lo, c * hi) if c > 0 else (c * hi, c * lo) for c, (_, lo, hi) in zip(multipliers, windows) if c]
    return sum(lo for lo, _ in ends), sum(hi for _, hi in ends)


def _nearest_edges(N: int, first: Row, second: Row) -> Iterator[Row]:
    """Rows that two others imply: the edges of the letters' convex hull, below and above the window's centre.

    They show that a window with mean 3 and mean square 9 holds one type, which neither row does alone.
    """
    for side in (1, -1):
        hull: list[tuple[int, int]] = []
        lowest = dict(sorted(zip(first.g, (side * value for value in second.g)), reverse=True))
        for u, v in reversed(lowest.items()):
            while len(hull) > 1 and (hull[-1][0] - hull[-2][0]) * (v - hull[-2][1]) <= (hull[-1][1] - hull[-2][1]) * (
                u - hull[-2][0]
            ):
                hull.pop()
            hull.append((u, v))
        for (u, v), (right, level) in zip(hull, hull[1:]):
            if 2 * N * right >= first.lo + first.hi:
                a, b = v - level, side * (right - u)
                yield Row(tuple(a * g + b * h for g, h in zip(first.g, second.g)), *combined((a, b), (first, second)))
                break


def count_box(N: int, most: Sequence[int], rows: Sequence[Row]) -> tuple[Box, list[Row]] | None:
    """A box that holds the window's types, and the rows that are more than a bound on one count.

    None means that the window is empty; a box does not mean that it is not.
    """
    least, most, general = [0] * len(most), [min(cap, N) for cap in most], []
    for row in rows:
        if row.g.count(0) == len(most) - 1 and 1 in row.g:
            x = row.g.index(1)
            least[x], most[x] = max(least[x], row.lo), min(most[x], row.hi)
        else:
            general.append(row)
    implied = [edge for pair in combinations(general[:4], 2) for edge in _nearest_edges(N, *pair)]
    ceilings = [side for g, lo, hi in general + implied for side in ((g, hi), ([-value for value in g], -lo))]
    for _ in range(_ROUNDS):
        before = sum(most) - sum(least)
        left, spare = N - sum(least), sum(most) - N
        least, most = (
            [max(lo, hi - spare) for lo, hi in zip(least, most)],
            [min(hi, lo + left) for lo, hi in zip(least, most)],
        )
        for g, ceiling in ceilings:
            # Draws not yet placed add at least the lowest g each, and only `slack` more in all.
            lowest = min((value for value, lo, hi in zip(g, least, most) if lo < hi), default=0)
            slack = ceiling - sum(map(mul, g, least)) - (N - sum(least)) * lowest
            if slack < 0:
                return None
            most = [min(hi, lo + slack // (v - lowest)) if v > lowest else hi for v, lo, hi in zip(g, least, most)]
        if min(map(sub, most, least)) < 0 or not sum(least) <= N <= sum(most):
            return None
        if 2 * (sum(most) - sum(least)) >= before:
            break
    return Box(least, most), general


class Census(NamedTuple):
    """Estimates for a window: its types, the lattice lines that hold them, and the types of its box."""

    types: float
    runs: float
    in_box: float


def census(N: int, box: Box, rows: Sequence[Row]) -> Census:
    """The box is counted as a simplex, and each row keeps the share that a normal law gives its window."""
    left = min(N - sum(box.least), sum(box.most) - N)
    free = [x for x, width in enumerate(box.widths()) if width]
    widths = [min(box.most[x] - box.least[x], left) for x in free]
    ordered = sorted(widths, reverse=True)[1:]
    in_box = min(
        sum(math.log1p(width / i) for i, width in enumerate(ordered, 1))
        if ordered and ordered[-1] == left
        else math.inf,
        sum(math.log1p(width) for width in ordered),
        sum(
            math.log1p(min(left, width * max(1, sum(widths) / (left * math.e) / 2)) / i)
            for i, width in enumerate(ordered, 1)
        ),
    )
    if not ordered:
        return Census(1, 1, 1)
    share = left / sum(widths)
    spreads = [math.sqrt(min(share * width * (1 + share * width), width * (width + 2) / 12)) for width in widths]
    norm = math.hypot(*spreads)
    settled, types = [[spread / norm for spread in spreads]], in_box
    for g, lo, hi in sorted(rows, key=lambda row: (row.hi - row.lo) / (max(row.g) - min(row.g) or 1)):
        vector = [g[x] * spread for x, spread in zip(free, spreads)]
        whole = math.hypot(*vector)
        for axis in settled:
            along = sum(map(mul, vector, axis))
            vector = [value - along * unit for value, unit in zip(vector, axis)]
        if (norm := math.hypot(*vector)) > 1e-12 * whole and 2.5 * norm > hi - lo + 1:
            types += math.log((hi - lo + 1) / (2.5 * norm))
            settled.append([value / norm for value in vector])
    types, in_box = (math.exp(min(max(log, 0), 600)) for log in (types, in_box))
    return Census(types, max(types / (1 + ordered[0] / len(free)), types ** (1 - 1 / len(ordered))), in_box)


def estimated_types(N: int, most: Sequence[int], rows: Sequence[Row]) -> float:
    """About how many types `window_types` gives. It tends to be too high for a window far from equal counts.

    >>> round(estimated_types(10, [10] * 3, []))
    66
    """
    found = count_box(N, most, rows)
    return census(N, *found).types if found else 0.0
