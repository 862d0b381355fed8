"""Conditions on letter sums that are rows or bounds in disguise, so that the engines for those serve them at any N."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from exactprob.arithmetic import precision
from exactprob.engines.count_ranges import lattice_letters, region_of
from exactprob.engines.type_enumeration import Run, TypeTree
from exactprob.geometry import Row, Span, units
from exactprob.model import Problem, Reduction, reduced
from exactprob.model.conditions import SumCondition
from exactprob.model.escapes import escaped_bounds
from exactprob.model.lines import Bowl, Interval, bowl_bits, on_the_rim
from exactprob.model.problem import bound_rows, outside, reachable
from exactprob.model.slopes import agreeing_rows
from exactprob.model.terms import Curvature, Surprisal

_FEW_LETTERS = 4
"""Up to this, a piece for each letter that may be the first outside its bounds costs less than a difference."""


class Rewriting(NamedTuple):
    """A window as disjoint pieces, less some pieces that lie within those."""

    added: list[Reduction]
    removed: Sequence[Reduction] = ()


Others: TypeAlias = tuple[SumCondition, ...]


def _piece(problem: Problem, sums: Others, rows: Iterable[Row] = (), bounds: Sequence[Interval] = ()) -> Reduction:
    """The problem with these sums in place of its own, and with further rows and bounds."""
    both = [(max(a, c), min(b, d)) for (a, b), (c, d) in zip(problem.bounds, bounds)] or problem.bounds or bounds
    return reduced(problem.N, problem.sampling, problem.weights, (*problem.rows, *rows), both, sums, problem.copies)


def _by_bounds(problem: Problem, condition: SumCondition, others: Others) -> Rewriting | None:
    """Some count is outside its bounds: all the types, less those within the bounds."""
    if (bounds := escaped_bounds(condition)) is None:
        return None
    within = _piece(problem, others, bounds=bounds)
    if condition.lowest:
        return Rewriting([within])
    counts = reachable(problem.N, problem.bounds or [(0, problem.N)] * len(bounds), problem.copies)
    if all(lo <= least and most <= hi for (lo, hi), (least, most) in zip(bounds, counts)):
        return Rewriting([])
    if within.problem and len(bounds) <= _FEW_LETTERS and not problem.copies:
        pieces = outside(bound_rows(bounds, problem.N), problem.N)
        return Rewriting([_piece(problem, others, rows) for rows in pieces])
    return Rewriting([_piece(problem, others)], [within])


def _line_of(problem: Problem) -> list[Run] | None:
    """The types that meet the rows and the bounds, if the equalities leave them on one line."""
    if problem.copies:
        return None
    if not (region := region_of(problem)):
        return []
    free = [x for x, width in enumerate(region.ranges.widths()) if width]
    if len(free) > min(lattice_letters(region), len(region.rows) + 2):
        return None
    equalities = [[1] * len(free), *(row.on(free).g for row in region.rows if row.lo == row.hi)]
    return list(TypeTree(region).runs()) if len(free) - len(Span(len(free), equalities).pivots) <= 1 else None


def _is_monotone(condition: SumCondition) -> bool:
    """A convex and a concave surprisal are those of Beta(a, b) with a < 1 < b, whose masses fall throughout."""
    return len(condition.terms) == 2 and all(isinstance(term, Surprisal) for term in condition.terms)


def _by_intervals(problem: Problem, condition: SumCondition, others: Others) -> Rewriting | None:
    """On a line, a convex or concave sum leaves intervals of any one count that changes."""
    if not (condition.curvature or _is_monotone(condition)) or (runs := _line_of(problem)) is None:
        return None
    rows = []
    for run in runs:
        x = max(range(len(run.direction)), key=lambda x: abs(run.direction[x]))
        with precision(bowl_bits(problem.N)):
            intervals = Bowl(condition).intervals(run.at, 0, run.length - 1)
        if len(runs) == 1 and intervals == [(0, run.length - 1)]:
            return Rewriting([_piece(problem, others)])
        rows += [Row(units(len(run.start))[x], *sorted(run.at(t)[x] for t in ends)) for ends in intervals]
    return Rewriting([_piece(problem, others, [row]) for row in rows])


def _by_slope(problem: Problem, condition: SumCondition, others: Others) -> Rewriting | None:
    """On three letters, a linear sum of any reals is a row whose values are about N."""
    if len(problem.weights) != 3 or condition.curvature != Curvature.LINEAR:
        return None
    return Rewriting([_piece(problem, others, [row]) for row in agreeing_rows(condition, problem.N, 0, problem.N)])


def _by_complement(problem: Problem, condition: SumCondition, others: Others) -> Rewriting | None:
    """With letters past listing, only the partitions in a hollow can be summed, unless all values are whole."""
    if not (problem.copies and condition.curvature) or all(each.unit for each in problem.sums):
        return None
    if not all(on_the_rim(each) for each in problem.sums if each.curvature):
        return None
    return Rewriting([_piece(problem, others)], [_piece(problem, (*others, condition.complement()))])


def rewritten(problem: Problem) -> Rewriting | None:
    """The window in pieces that each have one condition fewer or easier, if some rule applies."""
    for rule in _by_bounds, _by_intervals, _by_slope, _by_complement:
        for i, condition in enumerate(problem.sums):
            if rewriting := rule(problem, condition, problem.sums[:i] + problem.sums[i + 1 :]):
                return rewriting
    return None
