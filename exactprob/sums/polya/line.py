"""Several rows as one: their sums become the digits of a single number."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import accumulate, product
from operator import mul
from typing import Any, NamedTuple

from flint import fmpz_mat

from exactprob.model import Problem, Row
from exactprob.sums.feasibility.lattice import Vector, combination, coordinates, dot, dual, echelon, minus, reduction

Span = tuple[int, int]

MAX_ROWS = 8


class Line(NamedTuple):
    """The event that Σ n_x·g[x] lies in one of the rising `spans()`, all within lo..hi. The g[x] are distinct."""

    g: Sequence[int]
    lo: int
    hi: int
    spans: Callable[[], list[Span]]

    @staticmethod
    def of(g: Sequence[int], lo: int, hi: int) -> Line:
        return Line(g, lo, hi, lambda: [(lo, hi)] * (lo <= hi))

    def mirrored(self, N: int) -> Line:
        """The same event, seen from the other end."""
        most = max(self.g)
        top = N * most

        def spans() -> list[Span]:
            return [(max(top - hi, 0), top - lo) for lo, hi in reversed(self.spans()) if lo <= top]

        return Line([most - value for value in self.g], max(top - self.hi, 0), top - self.lo, spans)


class _Digits(NamedTuple):
    """Short independent rows with least value 0. Row j of the problem is base[j] + Σ_i forms[j][i]·digits[i]."""

    digits: list[Vector]
    forms: list[Vector]
    base: Vector
    inverse: list[tuple[int, dict[int, int]]]
    """For each digit, a multiple of it as a combination of the problem's rows."""


@lru_cache(maxsize=16)
def _digits(rows: tuple[Vector, ...]) -> _Digits:
    """For a die, x and x² give way to x and about x·(x - 5)/2, whose box is eight times smaller."""
    points = list(zip(*rows))
    steps = [minus(point, points[0]) for point in points]
    basis = echelon(steps)
    columns = list(zip(*(coordinates(step, basis) or () for step in steps)))
    change = reduction([[len(points) * value - total for value in c] for c, total in zip(columns, map(sum, columns))])
    digits = [minus(c, [min(c)] * len(c)) for c in (combination(factors, columns) for factors in change)]
    forms = list(zip(*(combination(factors, basis) for factors in dual(change))))
    base = tuple(row[0] - dot(form, [digit[0] for digit in digits]) for row, form in zip(rows, forms))
    chosen = [next(j for j, entry in enumerate(vector) if entry) for vector in basis]
    square: Any = fmpz_mat([list(forms[j]) for j in chosen])
    inverse, multiple = square.inv().numer_denom()
    return _Digits(digits, forms, base, [(int(multiple), dict(zip(chosen, map(int, r)))) for r in inverse.tolist()])


def _spans(windows: Sequence[Row], box: Sequence[Span], places: Sequence[int]) -> list[Span]:
    """The points of the box whose forms lie in their windows, in runs along the first digit."""
    spans = []
    for upper in product(*(range(lo, hi + 1) for lo, hi in reversed(box[1:]))):
        (first, last), others = box[0], upper[::-1]
        for (slope, *rest), lo, hi in windows:
            known = dot(rest, others)
            if slope:
                near, far = (lo - known, hi - known) if slope > 0 else (hi - known, lo - known)
                first, last = max(first, -(-near // slope)), min(last, far // slope)
            elif not lo <= known <= hi:
                last = -1
        if first <= last:
            spans.append((first + dot(places[1:], others), last + dot(places[1:], others)))
    return spans


def _numbered(problem: Problem) -> Iterator[Line]:
    """One line for each choice of the leading digit."""
    N, (digits, forms, base, inverse) = problem.N, _digits(tuple(row.g for row in problem.rows))
    windows = [Row(form, lo - N * least, hi - N * least) for form, least, (_, lo, hi) in zip(forms, base, problem.rows)]
    box = []
    for digit, (multiple, factors) in zip(digits, inverse):
        lo, hi = map(sum, zip(*(sorted((c * windows[j].lo, c * windows[j].hi)) for j, c in factors.items())))
        box.append((max(-(-lo // multiple), 0), min(hi // multiple, N * max(digit))))
    # A digit may overflow its place, so long as that cannot bring it back into the box.
    radices = [max(hi, N * max(digit) - lo, max(digit)) + 1 for digit, (lo, hi) in zip(digits, box)]
    for leading in range(len(digits)):
        order = sorted(range(len(digits)), key=leading.__eq__)
        places = list(accumulate((radices[i] for i in order[:-1]), mul, initial=1))
        sides = [box[i] for i in order]
        reordered = [window._replace(g=tuple(window.g[i] for i in order)) for window in windows]
        lo, hi = (dot(places, ends) for ends in zip(*sides))
        yield Line(combination(places, [digits[i] for i in order]), lo, hi, partial(_spans, reordered, sides, places))


def lines(problem: Problem) -> list[Line]:
    """Ways to write the window as one line, each from both ends. There are none for bounds or very many rows."""
    if problem.bounds or len(problem.rows) > MAX_ROWS:
        return []
    found = [Line.of(*problem.rows[0])] if len(problem.rows) == 1 else list(_numbered(problem))
    return found + [line.mirrored(problem.N) for line in found]
