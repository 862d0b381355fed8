"""An event at one N as disjoint pieces, so that its probability is a sum without cancellation.

The pieces are the leaves of a decision tree. It asks first for the ranges of the integer sums that the event's linear
comparisons are about. What is then left is a condition on one letter sum, or else a test for each type.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import groupby, islice, pairwise
from math import comb
from operator import and_, or_
from typing import NamedTuple, TypeAlias

from exactprob.geometry import Row
from exactprob.model.comparisons import FEW_LETTERS, by_least_count, by_sides
from exactprob.model.conditions import SumCondition, joined
from exactprob.model.escapes import escaped_bounds, some_count_outside
from exactprob.model.events import EVERYTHING, NOTHING, All, Comparison, Either, Event, Predicate
from exactprob.model.letter_sums import LetterSum, linear_sum
from exactprob.model.priors import Component
from exactprob.model.problem import Bounds, Problem, Reduction, bound_rows, lowest_terms, reduced, unmerged
from exactprob.model.real_rows import rational_slabs
from exactprob.model.slabs import integer_row, slab_of, written_out
from exactprob.model.statistics import Extreme, Linear, Reader
from exactprob.model.unlisted import entries

MAX_PIECES = 2000
_LISTED_TYPES = 10**6
_MAX_SPLIT_SUMS = 6

Axis: TypeAlias = tuple[int, ...] | Extreme
"""A whole number that a type has: the sum of a row's g in lowest terms, or the greatest or least count."""
Ranges: TypeAlias = Mapping[Axis, tuple[int, int]]


class Piece(NamedTuple):
    """The types of N draws that meet every row, bound and sum, and the test. It is about the whole alphabet."""

    N: int
    rows: tuple[Row, ...] = ()
    bounds: Bounds = ()
    sums: tuple[SumCondition, ...] = ()
    test: Event | None = None

    @property
    def planned(self) -> bool:
        """Whether the engines take it under any prior. The types of any other piece may have to be listed."""
        others = [condition for condition in self.sums if not escaped_bounds(condition)]
        on_a_line = all(len(each.terms) == 2 and each.curvature for each in others)
        return self.test is None and (len(others) <= 1 or on_a_line or self._is_bracketed(others))

    def _is_bracketed(self, sums: list[SumCondition]) -> bool:
        """Engines only bracket several sums of real values, so a listing is better for as long as it is quick."""
        bars = len(sums[0].terms) - 1
        return all(condition.is_linear for condition in sums) and comb(self.N + bars, bars) > _LISTED_TYPES

    def all_rows(self) -> tuple[Row, ...]:
        """The rows, and the bounds as rows."""
        return self.rows + bound_rows(self.bounds, self.N)

    def nonlinear(self) -> Event:
        """What the types must meet beyond the rows and the bounds."""
        return All.of([*map(_sum_event, self.sums), self.test or EVERYTHING])

    def polyhedron(self) -> Piece:
        return Piece(self.N, self.rows, self.bounds)

    def reduced(self, component: Component) -> Reduction:
        """What the engines sum: the problem under one component of the prior, with letters merged. It has no test."""
        N, rows, bounds, sums, _ = self
        return reduced(N, component.sampling, component.sorts, rows, bounds, sums, component.copies)

    def unmerged(self, component: Component) -> Problem:
        """The rows and bounds, for a statistic that tells all letters apart. Requires a type that can be drawn."""
        return unmerged(self.N, component.sampling, component.weights, self.rows, self.bounds)


def _sum_event(condition: SumCondition) -> Event:
    statistic, intervals = LetterSum(condition.terms), []
    for lower, upper in condition.intervals():
        above = Comparison(statistic, ">" if lower.closed else ">=", lower.level) if lower else EVERYTHING
        below = Comparison(statistic, "<=" if upper.closed else "<", upper.level) if upper else EVERYTHING
        intervals.append(above & below)
    return Either.of(intervals)


@dataclass(frozen=True)
class _Range(Event):
    """lo <= axis <= hi. It stands in an event only while the tree is built."""

    axis: Axis
    lo: int
    hi: int

    def complement(self) -> Event:
        raise NotImplementedError

    def predicate(self, reader: Reader) -> Predicate:
        raise NotImplementedError


def _extent(axis: Axis, N: int) -> tuple[int, int]:
    """The least and the greatest that it can be."""
    if not isinstance(axis, Extreme):
        return 0, N * max(axis)
    return (-(-N // axis.letters), N) if axis.greatest else (0, N // axis.letters)


def _as_ranges(comparison: Comparison, N: int) -> Event:
    statistic = comparison.statistic
    if not isinstance(statistic, Linear | Extreme):
        return comparison
    if comparison.relation == "!=":
        return by_sides("!=", lambda side: _as_ranges(replace(comparison, relation=side), N))
    slab = slab_of(statistic, comparison)
    if isinstance(statistic, Extreme):
        (_, lo, hi), _ = integer_row(slab, N)
        return _Range(statistic, lo, hi)
    if (slabs := rational_slabs(slab)) is None:
        return Comparison(linear_sum(statistic.g), comparison.relation, comparison.real_level * N, comparison.text)
    return All.of(_Range(*lowest_terms(*integer_row(each, N)[0], N)) for each in slabs)


def _one_sum(event: Event) -> SumCondition | None:
    """The event as a condition on one letter sum, if it is one."""
    if isinstance(event, Comparison) and isinstance(event.statistic, LetterSum):
        return event.statistic.compared(event.relation, event.level)
    if not isinstance(event, All | Either):
        return None
    conditions = [condition for part in event.parts if (condition := _one_sum(part))]
    if len(conditions) < len(event.parts) or any(each.terms != conditions[0].terms for each in conditions):
        return None
    return reduce(and_ if isinstance(event, All) else or_, conditions)


def _conjuncts(event: Event) -> tuple[Event, ...]:
    return event.parts if isinstance(event, All) else (event,)


def _has_structure(atom: Event) -> bool:
    """Whether it compares a letter sum that some engine takes beside others: on few letters, or on letters alike."""
    if not (isinstance(atom, Comparison) and isinstance(atom.statistic, LetterSum)):
        return False
    terms = atom.statistic.terms
    return len(terms) <= FEW_LETTERS or terms.count(terms[0]) == len(terms)


def _decided(known: Event, verdict: Event, atom: Event) -> Event:
    return verdict if atom is known else atom


def _conjunctions(event: Event) -> Iterator[Event]:
    """Disjoint events with this union. An alternative between such letter sums is split by the first of them."""
    mixed = [part for part in _conjuncts(event) if not _one_sum(part)]
    atoms = [atom for part in mixed for atom in part.atoms()]
    if not 0 < len(atoms) <= _MAX_SPLIT_SUMS or not all(map(_has_structure, atoms)):
        yield event
        return
    for case, verdict in (atoms[0], EVERYTHING), (atoms[0].complement(), NOTHING):
        rest = event.substituted(partial(_decided, atoms[0], verdict))
        if rest != NOTHING:
            yield from _conjunctions(case & rest)


class _Tree:
    def __init__(self, N: int, possible: Callable[[Piece], bool]) -> None:
        self.N, self.possible = N, possible

    def _range(self, axis: Axis, ranges: Ranges) -> tuple[int, int]:
        return ranges.get(axis) or _extent(axis, self.N)

    def _given(self, event: Event, ranges: Ranges) -> Event:
        """What is left to decide once the axes are in these ranges."""

        def decided(atom: Event) -> Event:
            if not isinstance(atom, _Range):
                return atom
            lo, hi = self._range(atom.axis, ranges)
            if max(lo, atom.lo) > min(hi, atom.hi):
                return NOTHING
            return EVERYTHING if atom.lo <= lo and hi <= atom.hi else atom

        return event.substituted(decided)

    def narrowed(self, event: Event, ranges: Ranges) -> tuple[Event, Ranges]:
        """Take in the ranges that the event requires outright."""
        event, narrower = self._given(event, ranges), dict(ranges)
        while required := [part for part in _conjuncts(event) if isinstance(part, _Range)]:
            for each in required:
                lo, hi = self._range(each.axis, narrower)
                narrower[each.axis] = max(lo, each.lo), min(hi, each.hi)
            event = self._given(event, narrower)
        return event, narrower

    def piece(self, ranges: Ranges, rest: Event = EVERYTHING) -> Piece | None:
        """The leaf with these ranges. None if its conditions on a letter sum contradict each other."""
        rows, least, most, letters = [], 0, self.N, 0
        sums = []
        for axis, (lo, hi) in ranges.items():
            if not isinstance(axis, Extreme):
                rows.append(Row(axis, lo, hi))
                continue
            letters, (lowest, highest) = entries(axis.letters), _extent(axis, self.N)
            if axis.greatest:
                most = hi
                sums += [some_count_outside(((0, lo - 1),) * letters)] if lo > lowest else []
            else:
                least = lo
                sums += [some_count_outside(((hi + 1, self.N),) * letters)] if hi < highest else []
        tests = []
        for part in () if rest == EVERYTHING else _conjuncts(rest):
            if condition := _one_sum(part):
                sums.append(condition)
            else:
                tests.append(part)
        conditions = joined(sums)
        if any(not each.cuts and not each.lowest for each in conditions):
            return None
        bounds = () if (least, most) == (0, self.N) else ((least, most),) * letters
        kept = tuple(condition for condition in conditions if condition.cuts)
        return Piece(self.N, tuple(rows), bounds, kept, All.of(tests) if tests else None)

    def leaves(self, event: Event, ranges: Ranges) -> Iterator[Piece]:
        event, ranges = self.narrowed(event, ranges)
        if event == NOTHING:
            return
        undecided = [atom for atom in event.atoms() if isinstance(atom, _Range)]
        if not undecided:
            yield from filter(None, (self.piece(ranges, case) for case in _conjunctions(event)))
            return
        [(axis, _)] = Counter(atom.axis for atom in undecided).most_common(1)
        lo, hi = self._range(axis, ranges)
        cuts = {cut for atom in undecided if atom.axis == axis for cut in (atom.lo, atom.hi + 1) if lo < cut <= hi}
        cells = [(first, after - 1) for first, after in pairwise([lo, *sorted(cuts), hi + 1])]
        for rest, alike in groupby(cells, key=lambda cell: self._given(event, {**ranges, axis: cell})):
            ends = [end for cell in alike for end in cell]
            inner = {**ranges, axis: (ends[0], ends[-1])}
            if rest != NOTHING and (piece := self.piece(inner)) and self.possible(piece.polyhedron()):
                yield from self.leaves(rest, inner)


def pieces(event: Event, N: int, possible: Callable[[Piece], bool] = bool, most: int = MAX_PIECES) -> list[Piece]:
    """Disjoint pieces whose union is the event. A branch is dropped if its polyhedron is not `possible`.

    In place of more than `most` pieces there is one, which tests the event at each type.

    >>> from gmpy2 import mpq
    >>> from exactprob.arithmetic import Value
    >>> uneven = Comparison(Linear((mpq(0), mpq(1))), "!=", Value(mpq(1, 2)))
    >>> [piece.rows for piece in pieces(uneven, 10)]
    [(Row(g=(0, 1), lo=0, hi=4),), (Row(g=(0, 1), lo=6, hi=10),)]
    """
    tree = _Tree(N, possible)
    linear = event.rewritten(lambda atom: written_out(atom, N, FEW_LETTERS))
    linear = linear.rewritten(lambda atom: by_least_count(atom, N, most))
    rest, ranges = tree.narrowed(linear.rewritten(lambda atom: _as_ranges(atom, N)), {})
    found = list(islice(tree.leaves(rest, ranges), most + 1))
    return found if len(found) <= most else list(filter(None, [tree.piece(ranges, event)]))
