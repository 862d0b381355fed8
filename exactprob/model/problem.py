"""The problem that an engine solves: ranges for integer sums of the counts, in lowest terms."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from enum import Flag, auto
from typing import NamedTuple, TypeAlias

from gmpy2 import mpq

from exactprob.geometry import Row, dot
from exactprob.model.conditions import SumCondition, joined
from exactprob.model.priors import Block, Sampling, block_size
from exactprob.model.terms import Multiple

Bounds: TypeAlias = tuple[tuple[int, int], ...]
"""Empty, or for each letter the least and the most that its count may be."""


def tails(row: Row, N: int) -> list[Row]:
    """The sums of N draws that miss a row, as disjoint rows: those below it, and then those above."""
    g, lo, hi = row
    sides = Row(g, N * min(g), lo - 1), Row(g, max(hi + 1, lo), N * max(g))
    return [side for side in sides if side.lo <= side.hi]


def outside(rows: Sequence[Row], N: int) -> Iterator[tuple[Row, ...]]:
    """The types that miss some row, in disjoint pieces: a tail of the first row missed, and the rows before it."""
    for i, row in enumerate(rows):
        for tail in tails(row, N):
            yield (tail, *rows[:i])


class Kind(Flag):
    """A problem is of one kind, and an engine takes one or more."""

    LINEAR = auto()
    """Rows and bounds only."""
    SUMS = auto()
    """Conditions on letter sums too."""
    COPIES = auto()
    """Letters that stand for many, with or without such conditions."""


class Problem(NamedTuple):
    """The event that the counts of N draws from a Component meet every row and every bound, in lowest terms.

    Weights are positive, and add up to 1 for a fixed baseline. An urn holds at least N balls. Each row has min g = 0,
    gcd g = 1 and 0 <= lo <= hi <= N·max g, and cuts off some of that range. No two rows are parallel, though
    three may be dependent. The letters are sorted by their values of g. Without `bounds` or `sums`, no two have the
    same values, and two letters have the one row g = (0, 1). The window may still hold no type.
    """

    N: int
    sampling: Sampling
    weights: tuple[mpq, ...]
    rows: tuple[Row, ...]
    bounds: Bounds = ()
    """They are within 0..N, and there are none on fewer than three letters."""
    sums: tuple[SumCondition, ...] = ()
    """Further conditions, each with a cut, and no two on the same terms. They come with two letters and a draw."""
    copies: tuple[int, ...] = ()
    """Empty, or for an only letter how many it stands for, each with its weight, its bound and its terms."""

    @property
    def kind(self) -> Kind:
        return Kind.COPIES if self.copies else Kind.SUMS if self.sums else Kind.LINEAR

    @property
    def is_unconstrained(self) -> bool:
        return not (self.rows or self.bounds or self.sums)

    @property
    def has_only_real_rows(self) -> bool:
        """Whether it has conditions, and each is on a sum of values."""
        return self.kind == Kind.SUMS and all(condition.is_linear for condition in self.sums)

    @property
    def has_wide_row(self) -> bool:
        """Whether it is linear, with a row that has more sums than half of the letters have likely types."""
        letters, span = len(self.weights), max((max(row.g) for row in self.rows), default=0)
        if self.kind != Kind.LINEAR or letters <= 3 or span < letters:
            return False
        likely_counts = 2 + 3 * math.isqrt(self.N // letters)
        likely_types: int = likely_counts ** min(letters, 64)
        return (self.N * span) ** 2 > likely_types

    @property
    def step(self) -> int:
        """What a draw adds to the weight of its letter."""
        return int(self.sampling)

    def all_rows(self) -> tuple[Row, ...]:
        """The rows and the bounds, as rows."""
        return self.rows + bound_rows(self.bounds, self.N)

    def complement(self) -> Iterator[Problem]:
        """The other types, as `outside` splits them. The letters and the rows' functions stay. Requires no sums."""
        return (self._replace(rows=rows, bounds=()) for rows in outside(self.all_rows(), self.N))

    def count_bounds(self) -> Bounds | None:
        """The rows and the bounds as bounds on single counts, or None if a row is more than that."""
        bounds = list(self.bounds) or [(0, self.N)] * len(self.weights)
        for g, lo, hi in self.rows:
            if sum(g) == 1:
                x = g.index(1)
            elif max(g) == 1 == g.count(0):
                x, lo, hi = g.index(0), self.N - hi, self.N - lo
            else:
                return None
            bounds[x] = max(bounds[x][0], lo), min(bounds[x][1], hi)
        return tuple(bounds)

    def after(self, block: Block) -> Problem | None:
        """What the other draws must do once a block is drawn, or None if they plainly cannot. Letters may merge."""
        counts = dict(block)
        return reduced(
            self.N - block_size(block),
            self.sampling,
            [weight + self.step * counts.get(x, 0) for x, weight in enumerate(self.weights)],
            [Row(row.g, row.lo - row.shift(block), row.hi - row.shift(block)) for row in self.rows],
            [(lo - counts.get(x, 0), hi - counts.get(x, 0)) for x, (lo, hi) in enumerate(self.bounds)],
            [condition.after(block) for condition in self.sums],
        ).problem


class Reduction(NamedTuple):
    """A problem, or None for a plainly empty window, and the merged letter of each letter of positive weight."""

    problem: Problem | None
    merged: dict[int, int]

    def block(self, block: Block) -> Block:
        """A block of positive prior probability, in merged letters."""
        counts: dict[int, int] = {}
        for x, count in block:
            counts[self.merged[x]] = counts.get(self.merged[x], 0) + count
        return tuple(sorted(counts.items()))


def extreme_sums(N: int, g: Sequence[int], room: Sequence[int]) -> tuple[int, int]:
    """The least and the greatest Σ n_x·g[x] over N draws with n_x <= room[x].

    >>> extreme_sums(3, (0, 1, 5), (1, 3, 2))
    (2, 11)
    """

    def greedy(letters: Iterable[tuple[int, int]]) -> int:
        total, left = 0, N
        for value, most in letters:
            total, left = total + value * min(most, left), max(left - most, 0)
        return total

    letters = sorted(zip(g, room))
    return greedy(letters), greedy(reversed(letters))


def reachable(N: int, bounds: Sequence[tuple[int, int]], copies: Sequence[int] = ()) -> list[tuple[int, int]]:
    """The range of each count, as far as the bounds and the total tell. Each letter may stand for some `copies`.

    >>> reachable(10, [(0, 9), (2, 3), (0, 4)])
    [(3, 8), (2, 3), (0, 4)]
    """
    least, most = (dot(ends, copies or [1] * len(bounds)) for ends in zip(*bounds))
    return [(max(lo, N - most + hi), min(hi, N - least + lo)) for lo, hi in bounds]


def bound_rows(bounds: Sequence[tuple[int, int]], N: int) -> tuple[Row, ...]:
    """A row for each bound that cuts off some count."""
    after = len(bounds) - 1
    return tuple(
        Row((0,) * x + (1,) + (0,) * (after - x), lo, hi) for x, (lo, hi) in enumerate(bounds) if lo > 0 or hi < N
    )


def lowest_terms(g: Sequence[int], lo: int, hi: int, N: int) -> Row:
    """The same event, with a g that parallel rows share. Where g is constant, it is 0 and the row is 0..0 or empty."""
    if next((value < g[0] for value in g if value != g[0]), False):
        g, lo, hi = [-value for value in g], -hi, -lo
    least = min(g)
    unit = math.gcd(*(value - least for value in g)) or 1
    scaled = tuple((value - least) // unit for value in g)
    return Row(scaled, max(-((N * least - lo) // unit), 0), min((hi - N * least) // unit, N * max(scaled)))


def _on_support(
    N: int, weights: Sequence[mpq], rows: Iterable[Row], bounds: Sequence[tuple[int, int]]
) -> tuple[list[int], list[Row], Bounds] | None:
    """The letters of positive weight, and the rows and bounds in lowest terms on those. None if plainly empty."""
    support = [x for x, weight in enumerate(weights) if weight]
    if any(max(lo, 0) > min(hi, N if weight else 0) for (lo, hi), weight in zip(bounds, weights)):
        return None
    rows = [row._replace(g=tuple(row.g[x] for x in support)) for row in rows]
    bounds = [(max(bounds[x][0], 0), min(bounds[x][1], N)) for x in support] if bounds else []
    if bounds and not sum(lo for lo, _ in bounds) <= N <= sum(hi for _, hi in bounds):
        return None
    if not support:
        return ([], [], ()) if all(row.lo <= 0 <= row.hi for row in rows) else None
    if len(bounds) < 3 or sum(bound != (0, N) for bound in bounds) < 2:
        rows, bounds = [*rows, *bound_rows(bounds, N)], []
    ranges: dict[tuple[int, ...], tuple[int, int]] = {}
    for g, lo, hi in (lowest_terms(*row, N) for row in rows):
        least, most = ranges.get(g, (lo, hi))
        ranges[g] = max(lo, least), min(hi, most)
    if any(lo > hi for lo, hi in ranges.values()):
        return None
    return support, [Row(g, lo, hi) for g, (lo, hi) in ranges.items() if (lo, hi) != (0, N * max(g))], tuple(bounds)


def _unlisted(problem: Problem) -> Reduction:
    """`reduced` for one letter that stands for many. Its rows are the same at every type."""
    N, (letters,) = problem.N, problem.copies
    ((lo, hi),) = problem.bounds or ((0, N),)
    lo, hi, sums = max(lo, 0), min(hi, N), joined(problem.sums)
    constant = [row.lo <= N * row.g[0] <= row.hi for row in problem.rows]
    constant += [condition.lowest for condition in sums if not condition.cuts]
    constant += [condition.admits(condition.at([0]) * letters) for condition in sums if not N]
    if not (lo * letters <= N <= hi * letters and all(constant)):
        return Reduction(None, {})
    kept = tuple(condition for condition in sums if condition.cuts and N)
    if not kept and (lo, hi) == (0, N):
        return reduced(N, problem.sampling, [problem.weights[0] * letters], ())
    return Reduction(problem._replace(rows=(), bounds=((lo, hi),), sums=kept), {0: 0})


def _open_conditions(N: int, support: Sequence[int], sums: Iterable[SumCondition]) -> list[SumCondition] | None:
    """Those that still depend on the type, on the support, and one for each statistic. None if one plainly fails."""
    one_type = [N if i == 0 else 0 for i in range(len(support))]
    kept = []
    for condition in joined(each.on(support) for each in sums):
        if N and condition.cuts and len(set(_merge_labels([condition], len(support)))) > 1:
            kept.append(condition)
        elif not (condition.holds(one_type) if condition.cuts else condition.lowest):
            return None
    return kept


def _merge_labels(sums: Sequence[SumCondition], letters: int) -> list[int]:
    """A label for each letter. It is shared only by letters whose terms are the same multiples of their counts."""
    labels: dict[object, int] = {}
    terms = ([condition.terms[i] for condition in sums] for i in range(letters))
    return [
        labels.setdefault(tuple(each) if all(isinstance(term, Multiple) for term in each) else i, i)
        for i, each in enumerate(terms)
    ]


def reduced(
    N: int,
    sampling: Sampling,
    weights: Sequence[mpq],
    rows: Iterable[Row],
    bounds: Sequence[tuple[int, int]] = (),
    sums: Iterable[SumCondition] = (),
    copies: tuple[int, ...] = (),
) -> Reduction:
    """Any rows, bounds and conditions as a Problem: letters of weight 0 are dropped, and those that count alike merge.

    >>> problem = reduced(10, Sampling.DIRICHLET, [mpq(1), mpq(2), mpq(3)], [Row((3, 7, 3), 40, 60)]).problem
    >>> problem.weights, problem.rows
    ((mpq(4,1), mpq(2,1)), (Row(g=(0, 1), lo=3, hi=7),))
    """
    if copies:
        return _unlisted(Problem(N, sampling, tuple(weights), tuple(rows), tuple(bounds), tuple(sums), copies))
    if (found := _on_support(N, weights, rows, bounds)) is None:
        return Reduction(None, {})
    support, rows, bounds = found
    if (conditions := _open_conditions(N, support, sums)) is None:
        return Reduction(None, {})
    # Letters with bounds of their own never merge. A label, the index of a letter, keeps apart those that must not.
    labels = _merge_labels(conditions, len(support)) if conditions else [0] * len(support)
    points = [(*(row.g[i] for row in rows), i if bounds else label) for i, label in enumerate(labels)]
    place = {point: y for y, point in enumerate(sorted(set(points)))}
    merged = [mpq(0)] * len(place)
    for x, point in zip(support, points):
        merged[place[point]] += weights[x]
    kept = tuple(Row(tuple(point[j] for point in place), row.lo, row.hi) for j, row in enumerate(rows))
    letters = [point[-1] for point in place]
    kept_bounds = tuple(bounds[i] for i in letters) if bounds else ()
    kept_sums = tuple(replace(each, terms=tuple(each.terms[i] for i in letters)) for each in conditions)
    problem = Problem(N, sampling, tuple(merged), kept, kept_bounds, kept_sums)
    return Reduction(problem, {x: place[point] for x, point in zip(support, points)})


def unmerged(N: int, sampling: Sampling, weights: Sequence[mpq], rows: Iterable[Row], bounds: Bounds) -> Problem:
    """Like `reduced`, but the letters of positive weight keep their order, and each has a bound to keep it apart.

    So its types can be listed, but it is not for the engines. Requires rows and bounds that some type meets.
    """
    if (found := _on_support(N, weights, rows, bounds)) is None:
        raise ValueError("no type meets the rows and the bounds")
    support, rows, bounds = found
    return Problem(N, sampling, tuple(weights[x] for x in support), tuple(rows), bounds or ((0, N),) * len(support))
