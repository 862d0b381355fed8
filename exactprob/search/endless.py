"""What is proved about a range of N that ends in inf. Every question about all further N comes here."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from exactprob import budget
from exactprob.arithmetic import Verdict
from exactprob.errors import InputError, LimitError, Undecided
from exactprob.queries import Scope
from exactprob.search.ranges import Axis
from exactprob.search.statements import Tally, cases_of, verdict_of
from exactprob.search.trends import stays_true
from exactprob.syntax import Node
from exactprob.syntax.grid import Grid, Point, place_of
from exactprob.syntax.ranges import Progression

TRIED_HORIZONS = 200
"""How many horizons of an endless range are judged one by one, before a proof is sought for the rest."""


class Beyond(NamedTuple):
    """The verdict on all the horizons past those that were judged."""

    verdict: Verdict
    summary: str
    """What is proved, to follow the statement or "it"."""
    expansions: Sequence[str] = ()
    """The expansions that prove it, in sentences."""
    counterexample: Point | None = None
    is_first: bool = False
    """Whether no earlier horizon is a counterexample."""


def endless_stretch(axis: Axis) -> Progression:
    last = axis.stretches[-1]
    assert isinstance(last, Progression)
    return last


def _unproved(N: int, reason: object) -> Beyond:
    return Beyond(Verdict.UNDECIDED, f"holds as far as N = {N}, and is not proved beyond: {reason}")


def after(scope: Scope, statement: Node, horizons: Progression, N: int) -> Beyond:
    """The verdict on the horizons after N, for a statement that fails at none up to N."""
    if stays_true(scope, statement, N) and verdict_of(statement, scope.let({"N": N}).evaluate) is Verdict.HOLDS:
        return Beyond(Verdict.HOLDS, f"holds as far as N = {N}, and more draws cannot undo it")
    from exactprob.search.all_n import decided, described

    try:
        decision = decided(scope, statement, horizons, N + 1)
    except (InputError, LimitError, Undecided) as refusal:
        return _unproved(N, refusal)
    last, failure = decision.checked.stop - 1, decision.counterexample
    if failure is not None:
        earlier = "at no earlier N" if decision.is_first else f"at no N up to {last}, but may fail between"
        return Beyond(Verdict.REFUTED, f"fails at N = {failure}, and {earlier}", (), {"N": failure}, decision.is_first)
    if decision.start is None:
        return _unproved(last, decision.reason)
    if decision.verdict is Verdict.EMPTY:
        return Beyond(Verdict.EMPTY, f"holds as far as N = {N}, and the window is empty at every later N")
    summary = f"holds by direct values as far as N = {last}, and by expansions for all N ≥ {decision.start}"
    if decision.verdict is Verdict.UNDECIDED:
        return Beyond(Verdict.UNDECIDED, f"{summary}, but {decision.reason}", [*described(decision.pieces)])
    return Beyond(Verdict.HOLDS, summary, [*described(decision.pieces)])


def _each_after(statement: Node, grid: Grid, scope_at: Callable[[Point], Scope]) -> Iterator[Beyond]:
    """For each value of the other swept names."""
    last = int(grid[-1]["N"])
    ends = {tuple(point.items()): point for point in grid if point["N"] == last}
    for point in ends.values():
        scope = scope_at(point)
        found = after(scope, statement, endless_stretch(Axis.of(scope, grid.lets["N"])), last)
        if others := place_of({name: point[name] for name in grid.swept if name != "N"}):
            expansions = [f"At {others}:", *found.expansions] if found.expansions else []
            found = found._replace(summary=f"{found.summary}, at {others}", expansions=expansions)
        yield found._replace(counterexample=found.counterexample and {**point, **found.counterexample})


def _beyond(statement: Node, grid: Grid, scope_at: Callable[[Point], Scope]) -> Beyond:
    if any("N" in grid.uses(name) for name in grid.swept) or not grid.uses("N").isdisjoint(grid.swept):
        return _unproved(int(grid[-1]["N"]), "the range of N and that of another name depend on each other")
    findings = []
    for found in _each_after(statement, grid, scope_at):
        if found.verdict is Verdict.REFUTED:
            return found
        findings.append(found)
    doubts = [found for found in findings if found.verdict is Verdict.UNDECIDED]
    summary = "; it ".join(found.summary for found in doubts or findings)
    expansions = [sentence for found in findings for sentence in found.expansions]
    if all(found.verdict is Verdict.EMPTY for found in findings):
        return Beyond(Verdict.EMPTY, summary)
    return Beyond(Verdict.UNDECIDED if doubts else Verdict.HOLDS, summary, expansions)


@budget.as_request
def judge_endless(tally: Tally, grid: Grid, scope_at: Callable[[Point], Scope]) -> Beyond:
    """The verdict on the whole range, from the tally of the grid's points. A later failure joins the tally."""
    if tally.verdict in (Verdict.REFUTED, Verdict.UNDECIDED):
        return Beyond(tally.verdict, f"was judged as far as N = {grid[-1]['N']}, and no later case is counted")
    found = _beyond(tally.link, grid, scope_at)
    if found.counterexample is not None:
        (case,) = cases_of([tally.link], scope_at(found.counterexample).evaluate)
        tally.add(found.counterexample, case)
    return found._replace(verdict=tally.verdict) if found.verdict is Verdict.EMPTY else found
