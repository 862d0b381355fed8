"""The verdict on one claim, with the reason if it fails."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from enum import Enum
from itertools import pairwise
from typing import NamedTuple

from exactprob import budget
from exactprob.api.answers import shown
from exactprob.arithmetic import Value, Verdict, judge
from exactprob.display import Cell, Number
from exactprob.errors import EmptyWindow, ExactprobError, InputError, LimitError, Undecided, quoted, within
from exactprob.progress import track
from exactprob.queries.scope import refuse_lone_extremes
from exactprob.report.claim import TRENDS, Claim
from exactprob.report.derivation import Derivation, Horizons, open_horizon
from exactprob.report.printed import Figure, Printed
from exactprob.report.regimes import words_verdict
from exactprob.search.endless import judge_endless
from exactprob.search.statements import Tally, about, cases_of, facts_of, links_of
from exactprob.syntax.grid import Point, where_in_sweep

_LONGEST_FORM = 40
"""The most characters of an exact form that an audit shows in place of the decimal."""

_GRAVITY = (Verdict.REFUTED, Verdict.UNDECIDED, Verdict.EMPTY, Verdict.HOLDS)


class Standing(Enum):
    CONFIRMED = "confirmed"
    QUALIFIED = "qualified"
    """Refuted, as the claims file expects."""
    COMPUTED = "computed"
    """A value about which nothing is asserted."""
    EMPTY = "empty window"
    REFUTED = "refuted"
    UNEXPECTED = "holds, against expectation"
    UNDECIDED = "undecided"

    def __str__(self) -> str:
        return self.value

    @property
    def status(self) -> int:
        return {Standing.REFUTED: 1, Standing.UNEXPECTED: 1, Standing.UNDECIDED: 3}.get(self, 0)


class Outcome(NamedTuple):
    """One row of an audit."""

    name: str
    standing: Standing
    stated: str = ""
    recomputed: Cell = None
    detail: str = ""
    section: str = ""
    note: str = ""
    method: str = ""
    """For a value of a certificate, the engines that derived it again."""


class _Finding(NamedTuple):
    verdict: Verdict
    detail: str = ""


def _at(claim: Claim, point: Point) -> str:
    return f" {where_in_sweep(point, claim.grid.swept)}".rstrip()


def _explanation(claim: Claim, figure: Figure, value: Value) -> str:
    """What a wrong decimal should be and, where it can be told, how it came about."""
    causes: list[str] = []
    with suppress(ExactprobError):
        causes += filter(None, [figure.slip(value)])
    with suppress(ExactprobError):
        if figure.rounding(Derivation(claim, open_horizon).value()) == figure.number:
            causes.append("it is the value for an open window, which leaves out the types on its edges")
    right = figure.rounding(value).written(figure.places)
    return "; ".join([f"the correct rounding is {right}, not {claim.keys['printed']}", *causes])


def _recomputed(claim: Claim, value: Value) -> Cell:
    """Beside a printed decimal, three digits more; otherwise the value as it would be cited."""
    if isinstance(claim.printed, Printed) and (figure := claim.printed.figure):
        with suppress(Undecided, LimitError):
            return Number(figure.rounding(value, more=3).written(figure.places))
    decimal, exact, _ = shown(value, claim.style)
    return exact if exact and len(exact.text) <= _LONGEST_FORM else Number(decimal)


@budget.as_request
def _value(claim: Claim, horizons: Horizons, value: Value | None) -> tuple[Cell, _Finding | None]:
    """The claim's value, and the verdict on what is printed for it."""
    printed = claim.printed
    if claim.in_words:
        found = Derivation(claim).words()
        words = ", ".join(found.values())
        if not isinstance(printed, frozenset):
            return words, None
        missing = " or ".join(sorted(printed - {*found.values()}))
        return words, _Finding(words_verdict(printed, found), missing and f"the regime is not found to be {missing}")
    if value is None:
        value = Derivation(claim, horizons).value()
    if not isinstance(printed, Printed):
        return _recomputed(claim, value), None
    verdict = printed.verdict(value)
    cell = _recomputed(claim, value)
    if verdict is Verdict.HOLDS:
        return cell, _Finding(verdict)
    if printed.rounded:
        return cell, _Finding(verdict, _explanation(claim, printed.rounded, value))
    return cell, _Finding(verdict, f"the value is {about(value)}, against the printed {claim.keys['printed']}")


def _failure(claim: Claim, tally: Tally, horizons: Horizons) -> str:
    """The first case of a link that fails, or else is undecided, and what else is known about its failures."""
    link, verdict, point = tally.link, tally.verdict, tally.first[tally.verdict]
    if verdict is Verdict.UNDECIDED and tally.doubt:
        return tally.doubt
    facts = facts_of(link, Derivation(claim, horizons, point).value)
    facts += [f"{key} = {claim.keys[key]} is your own" for key in ("C", "C0") if key in claim.keys]
    where = f", where {' and '.join(facts)}" if facts else ""
    parts = [f"{link.text} {'fails' if verdict is Verdict.REFUTED else 'is undecided'}{_at(claim, point)}{where}"]
    if (failures := tally.counts[Verdict.REFUTED]) > 1:
        tightest = tally.tightest(lambda at: Derivation(claim, horizons, at).value)
        worst = f", and worst{_at(claim, tightest.point)}" if tightest and tightest.rival is None else ""
        parts.append(
            f"it fails in {failures} of {tally.counts.total()} cases, last{_at(claim, tally.last[verdict])}{worst}"
        )
    return "; ".join(parts)


def _passed_over(claim: Claim, empty: int) -> _Finding:
    points = "horizons" if claim.grid.swept == ("N",) else "points"
    detail = f"the window is empty at {empty} of its {len(claim.grid)} {points}, which are passed over"
    return _Finding(Verdict.HOLDS, detail if empty else "")


def _relations(claim: Claim, horizons: Horizons) -> _Finding:
    """An empty window excuses only the links that are conditional on it, and each must be judged at some point."""
    links = [link for node in claim.holds for link in links_of(node)]
    tallies, empty = [Tally(link) for link in links], 0
    for point in track(claim.grid, len(claim.grid), "points"):
        try:
            cases = cases_of(links, Derivation(claim, horizons, point).value, rank_all=False)
        except InputError:
            if any(tally.verdict is Verdict.REFUTED for tally in tallies):
                break  # a counterexample stands, whatever the later points mean
            raise
        empty += any(case.verdict is Verdict.EMPTY for case in cases)
        for tally, case in zip(tallies, cases):
            tally.add(point, case)
    proofs = []
    if claim.grid.is_endless and all(tally.verdict in (Verdict.HOLDS, Verdict.EMPTY) for tally in tallies):
        proofs = [
            judge_endless(tally, claim.grid, lambda at: Derivation(claim, horizons, at).scope) for tally in tallies
        ]
    for verdict in (Verdict.REFUTED, Verdict.UNDECIDED):
        if details := [_failure(claim, tally, horizons) for tally in tallies if tally.verdict is verdict]:
            details += [f"it {found.summary}" for found in proofs if found.verdict is Verdict.REFUTED]
            return _Finding(verdict, "; ".join(dict.fromkeys(details)))
    for link, verdict in zip(links, [found.verdict for found in proofs] or [tally.verdict for tally in tallies]):
        if verdict is Verdict.EMPTY:
            raise EmptyWindow(f"the window is empty wherever {link.text} would be judged")
    if not claim.grid.is_endless:
        return _passed_over(claim, empty)
    for link, found in zip(links, proofs):
        if found.verdict is not Verdict.HOLDS:
            return _Finding(Verdict.UNDECIDED, f"{link.text} {found.summary}")
    return _Finding(Verdict.HOLDS, "; ".join(dict.fromkeys(f"it {found.summary}" for found in proofs)))


def _trend(claim: Claim, horizons: Horizons) -> _Finding:
    """The first step against the trend, or else the first doubt."""

    def values() -> Iterator[tuple[Point, Value]]:
        for point in track(claim.grid, len(claim.grid), "points"):
            with suppress(EmptyWindow):
                yield point, Derivation(claim, horizons, point).value()

    steps, doubt = 0, None
    for before, after in pairwise(values()):
        steps += 1
        if (verdict := judge(before[1], TRENDS[str(claim.trend)], after[1])) is not Verdict.HOLDS:
            start, end = (f"{about(value)}{_at(claim, point)}" for point, value in (before, after))
            finding = _Finding(verdict, f"{claim.keys['query']} goes from {start} to {end}")
            if verdict is Verdict.REFUTED:
                return finding
            doubt = doubt or finding
    if not steps:
        raise EmptyWindow("the window is empty at all points but one at most, so there is no trend to judge")
    return doubt or _passed_over(claim, len(claim.grid) - steps - 1)


def _statement(claim: Claim, horizons: Horizons) -> _Finding:
    """That of the relations and the trend together: a refutation, or else a doubt, or else an empty window."""
    if not claim.trend:
        return _relations(claim, horizons)
    if not claim.holds:
        return _trend(claim, horizons)
    findings = []
    for part in (_relations, _trend):
        try:
            findings.append(part(claim, horizons))
        except EmptyWindow as refusal:
            findings.append(_Finding(Verdict.EMPTY, str(refusal)))
    gravest = min(findings, key=lambda finding: _GRAVITY.index(finding.verdict))
    if gravest.verdict is Verdict.EMPTY:
        raise EmptyWindow(gravest.detail)
    return gravest


def _stated(claim: Claim) -> str:
    keys = claim.keys
    statements = [*keys.get("holds", []), *([f"{keys['query']} is {claim.trend}"] if claim.trend else [])]
    ranges = [f"{name} = {claim.grid.lets[name].text}" for name in claim.grid.swept]
    scope = f" for {' and '.join(ranges)}" if len(claim.grid) > 1 else ""
    return "; ".join([*([keys["printed"]] if "printed" in keys else []), *statements]) + scope


def _standing(claim: Claim, findings: Sequence[_Finding]) -> Standing:
    """`expect` is about the last finding, which is the statement's if there is one."""
    verdicts = [finding.verdict for finding in findings]
    if Verdict.REFUTED in (verdicts[:-1] if claim.expects_refutation else verdicts):
        return Standing.REFUTED
    if Verdict.UNDECIDED in verdicts:
        return Standing.UNDECIDED
    if Verdict.REFUTED in verdicts:
        return Standing.QUALIFIED
    if Verdict.EMPTY in verdicts:
        return Standing.EMPTY
    if Verdict.HOLDS in verdicts:
        return Standing.UNEXPECTED if claim.expects_refutation else Standing.CONFIRMED
    return Standing.COMPUTED


def _idle_extremes(claim: Claim) -> Iterator[str]:
    """A stored file may hold the max of one number, so it is not refused here. The row says how it was read."""
    for node in claim.expressions:
        try:
            refuse_lone_extremes(node)
        except InputError as refusal:
            yield f"each point is judged by itself, so {refusal}"


def outcome_of(claim: Claim, horizons: Horizons, value: Value | None = None) -> Outcome:
    """Judge a claim, whose value may be at hand. One without meaning is refused, and one out of reach is undecided."""
    cell: Cell = None
    findings: list[_Finding] = []

    @contextmanager
    def attempt(if_empty: _Finding) -> Iterator[None]:
        with within(f"claim {quoted(claim.name)}"):
            try:
                yield
            except EmptyWindow:
                if not claim.swept:
                    raise
                findings.append(if_empty)
            except (LimitError, Undecided) as refusal:
                findings.append(_Finding(Verdict.UNDECIDED, str(refusal)))

    if claim.cited:
        unfounded = _Finding(Verdict.REFUTED, "a value is printed, but the window is empty")
        with attempt(_Finding(Verdict.EMPTY) if claim.printed is None else unfounded):
            cell, finding = _value(claim, horizons, value)
            findings += filter(None, [finding])
    if claim.holds or claim.trend:
        with attempt(_Finding(Verdict.EMPTY, "what it asserts is conditional on an empty window, so is not judged")):
            findings.append(_statement(claim, horizons))
    standing = _standing(claim, findings)
    details = [*dict.fromkeys(finding.detail for finding in findings if finding.detail)]
    details += dict.fromkeys(_idle_extremes(claim))
    if standing is Standing.UNEXPECTED:
        details.append('it holds, but the file says expect = "refuted"')
    section, note = claim.keys.get("section", ""), claim.keys.get("note", "")
    return Outcome(claim.name, standing, _stated(claim), cell, "; ".join(details), section, note)
