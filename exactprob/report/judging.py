"""The verdict on one claim, with the reason if it fails."""

from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from itertools import pairwise
from typing import NamedTuple

from exactprob.api.answers import shown
from exactprob.arithmetic import Value, Verdict, judge
from exactprob.display import Cell, Number
from exactprob.errors import EmptyWindow, ExactprobError, LimitError, Undecided, quoted
from exactprob.progress import track
from exactprob.report.claim import TRENDS, Claim
from exactprob.report.derivation import Derivation, Horizons, open_horizon
from exactprob.report.keys import within
from exactprob.report.printed import Figure, Printed
from exactprob.syntax import Node

_LONGEST_FORM = 40
"""The most characters of an exact form that an audit shows in place of the decimal."""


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


def _about(value: Value) -> str:
    """A value for a message."""
    try:
        return value.decimal(6)
    except (Undecided, LimitError):
        return f"within {value.ball(128).str(6, more=True)}"


def _at(N: int | None) -> str:
    return "" if N is None else f" at N = {N}"


def _explanation(claim: Claim, figure: Figure, value: Value) -> str:
    """What a wrong decimal should be and, where it can be told, how it came about."""
    causes: list[str] = []
    with suppress(ExactprobError):
        causes += filter(None, [figure.slip(value)])
    with suppress(ExactprobError):
        if figure.rounding(Derivation(claim, claim.horizons[0], open_horizon).value()) == figure.number:
            causes.append("it is the value for an open window, which leaves out the types on its edges")
    right = figure.written(figure.rounding(value))
    return "; ".join([f"the correct rounding is {right}, not {claim.keys['printed']}", *causes])


def _recomputed(claim: Claim, value: Value) -> Cell:
    """Beside a printed decimal, three digits more; otherwise the value as it would be cited."""
    if isinstance(claim.printed, Printed) and (figure := claim.printed.figure):
        with suppress(Undecided, LimitError):
            return Number(figure.written(figure.rounding(value, more=3)))
    decimal, exact, _ = shown(value, claim.style)
    return exact if exact and len(exact.text) <= _LONGEST_FORM else Number(decimal)


def _value(claim: Claim, horizons: Horizons, value: Value | None) -> tuple[Cell, _Finding | None]:
    """The claim's value, and the verdict on what is printed for it."""
    printed = claim.printed
    if claim.in_words:
        words = Derivation(claim, None).words()
        if not isinstance(printed, frozenset):
            return ", ".join(words), None
        if printed <= set(words):
            return ", ".join(words), _Finding(Verdict.HOLDS)
        verdict = Verdict.UNDECIDED if {"unknown", "unidentified"} & set(words) else Verdict.REFUTED
        return ", ".join(words), _Finding(
            verdict, f"the regime is not found to be {' or '.join(sorted(printed - set(words)))}"
        )
    if value is None:
        value = Derivation(claim, claim.horizons[0], horizons).value()
    if not isinstance(printed, Printed):
        return _recomputed(claim, value), None
    verdict = printed.verdict(value)
    cell = _recomputed(claim, value)
    if verdict is Verdict.HOLDS:
        return cell, _Finding(verdict)
    if printed.rounded:
        return cell, _Finding(verdict, _explanation(claim, printed.rounded, value))
    return cell, _Finding(verdict, f"the value is {_about(value)}, against the printed {claim.keys['printed']}")


def _is_literal(side: Node) -> bool:
    return not any(node.kind in ("name", "call") for node in side.walk())


def _relations(derivation: Derivation, N: int | None) -> Iterator[_Finding]:
    """Each link of each relation. Every side is read before any is computed."""
    claim = derivation.claim
    for node, values in [(node, [*map(derivation.value, node.args)]) for node in claim.holds]:
        for relation, sides, pair in zip(node.head, pairwise(node.args), pairwise(values)):
            if (verdict := judge(pair[0], relation, pair[1])) is not Verdict.HOLDS:
                facts = [f"{side.text} is {_about(value)}" for side, value in zip(sides, pair) if not _is_literal(side)]
                facts += [f"{key} = {claim.options[key]} is your own" for key in ("C", "C0") if key in claim.options]
                link = f"{sides[0].text} {relation} {sides[1].text}"
                outcome = "fails" if verdict is Verdict.REFUTED else "is undecided"
                yield _Finding(verdict, f"{link} {outcome}{_at(N)}" + f", where {' and '.join(facts)}" * bool(facts))


def _statement(claim: Claim, horizons: Horizons) -> _Finding:
    """The first counterexample to the relations and the trend, or else the first doubt."""
    doubt, empty = None, 0
    before: tuple[int | None, Value] | None = None
    for N in track(claim.horizons, len(claim.horizons), "horizons"):
        try:
            derivation = Derivation(claim, N, horizons)
            findings = [*_relations(derivation, N)]
            if claim.trend:
                value = derivation.value()
                if before and (verdict := judge(before[1], TRENDS[claim.trend], value)) is not Verdict.HOLDS:
                    step = f"from {_about(before[1])}{_at(before[0])} to {_about(value)}{_at(N)}"
                    findings.append(_Finding(verdict, f"{claim.keys['query']} goes {step}"))
                before = N, value
        except EmptyWindow:
            empty += 1
            if len(claim.horizons) - empty < 1 + bool(claim.trend):
                raise
            continue
        for finding in findings:
            if finding.verdict is Verdict.REFUTED:
                return finding
            doubt = doubt or finding
    passed_over = f"the window is empty at {empty} of its {len(claim.horizons)} horizons, which are passed over"
    return doubt or _Finding(Verdict.HOLDS, passed_over * bool(empty))


def _stated(claim: Claim) -> str:
    keys = claim.keys
    statements = [*keys.get("holds", []), *([f"{keys['query']} is {claim.trend}"] if claim.trend else [])]
    scope = f" for N = {keys['N']}" if len(claim.horizons) > 1 else ""
    return "; ".join([*([keys["printed"]] if "printed" in keys else []), *statements]) + scope


def _standing(claim: Claim, verdicts: set[Verdict]) -> Standing:
    if Verdict.REFUTED in verdicts:
        return Standing.QUALIFIED if claim.expects_refutation else Standing.REFUTED
    if Verdict.UNDECIDED in verdicts:
        return Standing.UNDECIDED
    if Verdict.HOLDS in verdicts:
        return Standing.UNEXPECTED if claim.expects_refutation else Standing.CONFIRMED
    return Standing.EMPTY if verdicts else Standing.COMPUTED


def outcome_of(claim: Claim, horizons: Horizons, value: Value | None = None) -> Outcome:
    """Judge a claim, whose value may be at hand. One without meaning is refused, and one out of reach is undecided."""
    cell: Cell = None
    findings: list[_Finding] = []
    with within(f"claim {quoted(claim.name)}"):
        try:
            if claim.cited:
                cell, finding = _value(claim, horizons, value)
                findings += filter(None, [finding])
            if claim.holds or claim.trend:
                findings.append(_statement(claim, horizons))
        except EmptyWindow:
            if not claim.swept:
                raise
            unfounded = _Finding(Verdict.REFUTED, "a value is printed, but the window is empty")
            findings.append(_Finding(Verdict.EMPTY) if claim.printed is None else unfounded)
        except (LimitError, Undecided) as refusal:
            findings.append(_Finding(Verdict.UNDECIDED, str(refusal)))
    standing = _standing(claim, {finding.verdict for finding in findings})
    details = [finding.detail for finding in findings if finding.detail]
    details += ['it holds, but the file says expect = "refuted"'] * (standing is Standing.UNEXPECTED)
    section, note = claim.keys.get("section", ""), claim.keys.get("note", "")
    return Outcome(claim.name, standing, _stated(claim), cell, "; ".join(details), section, note)
