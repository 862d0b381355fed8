"""The user's own statements, judged at every point of a grid."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from exactprob.api.answers import Question
from exactprob.api.model import Model
from exactprob.api.sweep import question_of, spread
from exactprob.arithmetic import Value, Verdict, check_rounding, strongest
from exactprob.display import Cell, Judged, Number, Table, number_or_text
from exactprob.errors import EmptyWindow, InputError, within
from exactprob.queries.scope import refuse_lone_extremes
from exactprob.queries.workspace import Workspace
from exactprob.search.endless import TRIED_HORIZONS, judge_endless
from exactprob.search.statements import Case, Tally, about, cases_of, facts_of, links_of, ratio_of, read_statement
from exactprob.syntax import Node
from exactprob.syntax.grid import Grid, Point, place_of

if TYPE_CHECKING:
    from concurrent.futures import Executor

DIGITS = 6


class Judgement(NamedTuple):
    """The verdict on one statement, or on one link of a chain. A point holds the values of the swept names."""

    statement: str
    verdict: Verdict
    cases: int
    """The points at which it was judged. Those of an empty window are not among them."""
    failures: int
    first: Point | None
    last: Point | None
    tightest: Point | None
    """If there are failures, the worst of them."""
    ratio: Value | None
    """There, the side that should be smaller over the other."""
    facts: Sequence[str]
    notes: Sequence[str]

    def _ratio(self, digits: int) -> Cell:
        return None if self.ratio is None else number_or_text(about(self.ratio, digits))

    def row(self, digits: int) -> list[Cell]:
        places = [place_of(point) if point else None for point in (self.first, self.last, self.tightest)]
        counts = [Number(str(count)) for count in (self.cases, self.failures)]
        note = "; ".join([*self.facts, *self.notes]) or None
        return [self.statement, str(self.verdict), *counts, *places, self._ratio(digits), note]

    def table(self, digits: int) -> Table:
        rows: list[list[Cell]] = [["cases", str(self.cases)]] if self.cases > 1 else []
        if self.first and self.last:
            ends = f"the first at {place_of(self.first)} and the last at {place_of(self.last)}"
            rows.append(["failures", f"{self.failures}, {ends if self.failures > 1 else f'at {place_of(self.first)}'}"])
        facts = " and ".join(self.facts)
        if self.tightest:
            where = f", where {facts}" if facts else ""
            rows.append(["worst" if self.failures else "tightest", place_of(self.tightest) + where])
        elif facts:
            rows.append(["values", facts])
        if self.ratio is not None:
            rows.append(["ratio", about(self.ratio, digits)])
        return Table(["", ""] if rows else [], rows, f"{self.statement}: {self.verdict}", self.notes, wrap=True)


@dataclass(frozen=True, repr=False)
class Checked(Judged):
    """What `check` found. It is true if every statement is proved at every point."""

    judgements: Sequence[Judgement]
    digits: int = DIGITS

    @property
    def status(self) -> int:
        """The exit status: 0 if all hold, 1 if one is refuted, and 3 if one is undecided."""
        return strongest(each.verdict.status for each in self.judgements)

    def tables(self) -> list[Table]:
        return [each.table(self.digits) for each in self.judgements]

    def lines(self, format: str = "text") -> Iterator[str]:
        """For programs, JSON and CSV have one flat row for each statement."""
        if format not in ("json", "csv"):
            return super().lines(format)
        heads = ["statement", "verdict", "cases", "failures", "first", "last", "tightest", "ratio", "note"]
        return Table(heads, [each.row(self.digits) for each in self.judgements]).lines(format)


class _Request(NamedTuple):
    """It pickles, so `cases` can be a parallel job."""

    question: Question
    links: Sequence[Node]
    digits: int

    def cases(self, point: Point, workspace: Workspace) -> list[Case]:
        with within(self.question.where(point)):
            return cases_of(self.links, self.question.scope(point, workspace).evaluate)

    def judgement(self, tally: Tally, grid: Grid) -> Judgement:
        link, counts, workspace = tally.link, tally.counts, Workspace()
        verdict, notes = tally.verdict, []
        if counts[Verdict.EMPTY]:
            notes.append(f"The window is empty at {counts[Verdict.EMPTY]} points, which are passed over.")
        if doubts := counts[Verdict.UNDECIDED]:
            reason = tally.doubt or "neither the highest precision nor an exact form settles it"
            where = self.question.where(tally.first[Verdict.UNDECIDED])
            notes.append(f"It is undecided {f'in {doubts} cases, first ' if doubts > 1 else ''}{where}: {reason}.")
        if grid.is_endless:
            found = judge_endless(tally, grid, lambda at: self.question.scope(at, workspace))
            verdict = found.verdict
            notes += [f"It {found.summary}.", *found.expansions]
        if verdict is Verdict.EMPTY:
            raise EmptyWindow(f"the window is empty at every point, so {link.text} is not checked")
        ratio, facts = None, []
        worst, rival = tally.tightest(lambda at: self.question.scope(at, workspace).evaluate) or (None, None)
        if rival is not None:
            notes.append(f"The case shown is not proved to be as tight as that {self.question.where(rival)}.")
        if worst is not None:
            value = self.question.scope(worst, workspace).evaluate
            ratio, facts = ratio_of(link, value), facts_of(link, value, self.digits)
        points = tally.first.get(Verdict.REFUTED), tally.last.get(Verdict.REFUTED), worst
        first, last_failure, tightest = (point and {name: point[name] for name in grid.swept} for point in points)
        cases, failures = counts.total() - counts[Verdict.EMPTY], counts[Verdict.REFUTED]
        return Judgement(link.text, verdict, cases, failures, first, last_failure, tightest, ratio, facts, notes)


def check(
    model: Model,
    statements: str | Iterable[str],
    N: object = None,
    *,
    digits: int = DIGITS,
    executor: Executor | None = None,
    **options: Any,
) -> Checked:
    """Judge each statement at every point. Options are m, let, delta, C, C0, engine and max_cost.

    The result prints as a report, and is true if nothing is refuted or undecided.

    >>> [each] = check(Model("Die(6)", "max(count) <= 1"), "prob >= 1/2", "1..6").judgements
    >>> each.failures, each.first, each.tightest, each.ratio.exact()
    (3, {'N': 4}, {'N': 6}, Fraction(162, 5))
    """
    trees = [read_statement(each, "check") for each in ([statements] if isinstance(statements, str) else statements)]
    if not trees:
        raise InputError('give at least one statement, such as "prob <= 1/N"')
    for tree in trees:
        refuse_lone_extremes(tree)
    check_rounding(digits)
    question, grid = question_of(model, [tree.text for tree in trees], N, options, horizons=TRIED_HORIZONS)
    request = _Request(question, [link for tree in trees for link in links_of(tree)], digits)
    tallies = [Tally(link) for link in request.links]
    for cases, point in zip(spread(request.cases, grid, executor), grid):
        for tally, case in zip(tallies, cases):
            tally.add(point, case)
    return Checked([request.judgement(tally, grid) for tally in tallies], digits)
