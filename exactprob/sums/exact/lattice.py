"""The types of a window, as runs along lattice lines.

The letters with the widest ranges form a lattice. Its basis is reduced in a norm in which the window is about
round, and each coordinate is bounded by eliminating the later ones (Fourier-Motzkin), so thin and pinned windows
cost no more than the types that they hold. Any other letters are placed first, one at a time.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations
from operator import mul
from typing import NamedTuple

from flint import fmpz_mat

from exactprob.model import Row
from exactprob.sums.exact.box import Region, combined, lattice_letters, region

Vector = Sequence[int]


class Run(NamedTuple):
    """The types start + t·direction, for 0 <= t < length."""

    start: tuple[int, ...]
    direction: tuple[int, ...]
    length: int

    def at(self, t: int) -> tuple[int, ...]:
        return tuple(_moved(self.start, self.direction, t))

    def types(self) -> Iterator[tuple[int, ...]]:
        ends = zip(self.start, self.direction, self.at(self.length))
        return zip(*(range(n, end, d) if d else [n] * self.length for n, d, end in ends))


def _moved(point: Vector, direction: Vector, t: int) -> list[int]:
    return [value + t * d for value, d in zip(point, direction)]


def _levels(basis: Sequence[Vector], windows: Sequence[Row]) -> list[list[tuple[Vector, int, int, int]]]:
    """For each basis vector, the combinations of forms that no earlier one moves: (multipliers, slope, lo, hi).

    Combinations of more than j + 1 forms are redundant after j eliminations. A last level holds those that no vector
    moves at all.
    """
    forms = {1 << i: [int(i == j) for j in range(len(windows))] for i in range(len(windows))}
    levels: list[list[tuple[Vector, int, int, int]]] = []
    for depth, vector in enumerate(basis):
        slopes = {support: sum(map(mul, form, vector)) for support, form in forms.items()}
        moved = {s: [c if slopes[s] > 0 else -c for c in form] for s, form in forms.items() if slopes[s]}
        levels.append([(form, abs(slopes[s]), *combined(form, windows)) for s, form in moved.items()])
        forms = {support: form for support, form in forms.items() if not slopes[support]}
        for one, other in combinations(moved, 2):
            if (one | other).bit_count() <= depth + 2 and one | other not in forms:
                form = [abs(slopes[other]) * a - abs(slopes[one]) * b for a, b in zip(moved[one], moved[other])]
                if unit := math.gcd(*form):
                    forms[one | other] = [c // unit for c in form]
    return [*levels, [(form, 0, *combined(form, windows)) for form in forms.values()]]


class _Lattice:
    """The ways to share some draws among a few letters. A point lists their counts, and then the rows' sums."""

    def __init__(self, widths: Vector, rows: Sequence[Row]) -> None:
        letters = range(len(widths))
        self.windows = [*(Row(tuple(int(x == y) for y in letters), 0, widths[x]) for x in letters), *rows]
        self.last = [g[-1] for g, _, _ in self.windows]
        self.basis = [[g[x] - g[-1] for g, _, _ in self.windows] for x in letters[:-1]]
        if len(self.basis) > 1:
            widest = 16 * max(hi - lo + 1 for _, lo, hi in self.windows)
            scales = [widest // (hi - lo + 1) for _, lo, hi in self.windows]
            reduced = fmpz_mat([list(map(mul, vector, scales)) for vector in self.basis]).lll()
            self.basis = [[int(value) // scale for value, scale in zip(vector, scales)] for vector in reduced.tolist()]
        self.levels = _levels(self.basis, self.windows)

    def lines(self, left: int, sums: Vector) -> Iterator[tuple[Vector, int]]:
        """The first point and the length of each line along the first basis vector, given the sums so far."""
        point = _moved([0] * (len(self.last) - len(sums)) + list(sums), self.last, left)
        if all(lo <= sum(map(mul, form, point)) <= hi for form, _, lo, hi in self.levels[-1]):
            yield from self._descend(point, len(self.basis) - 1) if self.basis else [(point, 1)]

    def _descend(self, point: Vector, depth: int) -> Iterator[tuple[Vector, int]]:
        firsts, lasts = [], []
        for form, slope, lo, hi in self.levels[depth]:
            value = sum(map(mul, form, point))
            firsts.append((value - lo) // slope)
            lasts.append((hi - value) // slope)
        first, last = -min(firsts), min(lasts)
        if depth:
            for t in range(first, last + 1):
                yield from self._descend(_moved(point, self.basis[depth], t), depth - 1)
        elif first <= last:
            yield _moved(point, self.basis[0], first), last - first + 1


class _Node(NamedTuple):
    """Counts for the first letters, the draws that are left, and each row's sum so far."""

    placed: tuple[tuple[int, int], ...]
    depth: int
    left: int
    sums: Vector


def _placements(count: int, left: int, widths: Vector, rows: Sequence[Row]) -> Iterator[_Node]:
    """The counts of the first `count` letters that leave each row, taken alone, within reach of the others."""
    room = list(accumulate(reversed(widths)))[::-1]
    lowest, highest = ([list(accumulate(reversed(row.g), pick))[::-1] for row in rows] for pick in (min, max))

    def children(node: _Node) -> Iterator[_Node]:
        placed, x, left, sums = node
        first, last = max(left - room[x + 1], 0), min(left, widths[x])
        for (g, lo, hi), low, high, so_far in zip(rows, lowest, highest, sums):
            for slope, slack in (
                (g[x] - low[x + 1], hi - so_far - left * low[x + 1]),
                (high[x + 1] - g[x], so_far + left * high[x + 1] - lo),
            ):
                if slope > 0:
                    last = min(last, slack // slope)
                elif slope < 0:
                    first = max(first, -(slack // -slope))
                elif slack < 0:
                    return
        for n in range(first, last + 1):
            later = [so_far + n * row.g[x] for so_far, row in zip(sums, rows)]
            yield _Node((*placed, (x, n)) if n else placed, x + 1 if n < left else count, left - n, later)

    stack = [iter([_Node((), 0, left, [0] * len(rows))])]
    while stack:
        if (node := next(stack[-1], None)) is None:
            stack.pop()
        elif node.depth == count:
            yield node
        else:
            stack.append(children(node))


def runs_in(region: Region) -> Iterator[Run]:
    """The region's types, each once. All runs have the same direction."""
    widths, rows, (corner, sign, left) = region.box.widths(), region.rows, region.nearer_corner()
    order = sorted(range(len(widths)), key=widths.__getitem__)
    order = [x for x in order if widths[x]] or order[:1]
    widths, bases = [widths[x] for x in order], [sum(map(mul, row.g, corner)) for row in rows]
    rows = [Row(tuple(sign * g[x] for x in order), lo - base, hi - base) for (g, lo, hi), base in zip(rows, bases)]
    if any(lo > hi for _, lo, hi in rows):
        return
    head = len(order) - max(lattice_letters(region), 1)
    lattice = _Lattice(widths[head:], [row._replace(g=row.g[head:]) for row in rows])
    moves = dict(zip(order[head:], lattice.basis[0])) if lattice.basis else {}
    direction = tuple(sign * moves.get(x, 0) for x in range(len(corner)))
    for node in _placements(head, left, widths, rows):
        for point, length in lattice.lines(node.left, node.sums):
            counts = corner.copy()
            for i, n in (*node.placed, *zip(range(head, len(order)), point)):
                counts[order[i]] += sign * n
            yield Run(tuple(counts), direction, length)


def window_types(N: int, most: Sequence[int], rows: Sequence[Row]) -> Iterator[tuple[int, ...]]:
    """The counts n with Σ n = N and 0 <= n[x] <= most[x] that meet every row. Rows need not be in lowest terms.

    >>> list(window_types(10**9, [10**9] * 3, [Row((0, 3, 5), 8, 8)]))
    [(999999998, 1, 1)]
    """
    if found := region(N, [(0, cap) for cap in most], rows):
        for run in runs_in(found):
            for piece in pieces(run):
                yield from piece.types()


def pieces(run: Run, longest: int = 256) -> Iterator[Run]:
    """The run in parts that are short enough to hold in memory."""
    if run.length <= longest:
        return iter([run])
    return (Run(run.at(t), run.direction, min(longest, run.length - t)) for t in range(0, run.length, longest))
