"""Auditing a certificate: each value is derived again, and then by other engines where any can do it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from exactprob.api.answers import shown
from exactprob.arithmetic import Value, Verdict, judge
from exactprob.errors import EmptyWindow, ExactprobError, InputError, LimitError, NotExact, Undecided, quoted, unknown
from exactprob.progress import track
from exactprob.report.certificate import ENCLOSURE_DIGITS, EXACT_COST, STATEMENT, checksum, read_certificate
from exactprob.report.claim import STYLE, Claim, Models, read_claim
from exactprob.report.derivation import Derivation, shared_horizons
from exactprob.report.judging import Outcome, Standing, outcome_of
from exactprob.report.outcomes import Audit, Part
from exactprob.report.printed import Figure
from exactprob.sums import Planning
from exactprob.syntax import read_real

_PATIENCE = 20
"""A second engine is used if it is estimated to take at most this many times as long as the first, or a second."""


def _is_bound(text: str, value: Value, side: str) -> bool:
    """Whether a decimal is proved to lie on that side of the value."""
    if text == str(value.rounded(ENCLOSURE_DIGITS, round=side, outer=True)):
        return True
    figure = Figure.read(text)
    return figure is not None and judge(figure.value, "<=" if side == "down" else ">=", value) is Verdict.HOLDS


def _digit_faults(record: Mapping[str, Any], claim: Claim, value: Value) -> Iterator[str]:
    stored, side = record["decimal"], claim.style.round
    derived = shown(value, claim.style)[0]
    if stored != derived and not (record.get("bound") and side != "nearest" and _is_bound(stored, value, side)):
        yield f"the digits are {derived}, not {quoted(stored)}"
    ends = record["enclosure"]
    if len(ends) != 2 or not (_is_bound(ends[0], value, "down") and _is_bound(ends[1], value, "up")):
        yield "the enclosure does not hold the value"


def _form_faults(stored: str, value: Value) -> Iterator[str]:
    """Another spelling than today's is accepted if it is proved to be the same number."""
    with suppress(NotExact):
        if stored == value.exact_text():
            return
    with suppress(ExactprobError):
        if judge(read_real(stored, "the exact form"), "=", value) is Verdict.HOLDS:
            return
    yield f"the exact form is not {quoted(stored)}"


def _witness_faults(stored: object, derived: Mapping[str, Any] | None) -> Iterator[str]:
    """A witness that is now proved least may have been stored as merely admissible."""
    if derived is None:
        yield from ["the value has no witness type"] * (stored is not None)
    elif stored not in (derived, {**derived, "least": False}):
        yield f"the witness type is ({', '.join(derived['counts'])}), {'least' if derived['least'] else 'admissible'}"


def _number(record: Mapping[str, Any], claim: Claim) -> tuple[list[str], str]:
    """What is wrong with a stored number, and the engines that derived it."""
    first = Derivation(claim, claim.horizons[0])
    value = first.value()
    faults = [*_digit_faults(record, claim, value)]
    engines, seconds = first.engines(), first.seconds()
    if "exact" in record and not faults:
        faults += _form_faults(record["exact"], value)
    faults += _witness_faults(record.get("witness"), first.witness())
    if not engines:
        return faults, "one method"
    patience = min(claim.planning.max_cost, max(EXACT_COST, _PATIENCE * seconds))
    second = Derivation(claim._replace(planning=Planning(None, patience, engines)), claim.horizons[0])
    with suppress(LimitError, Undecided):
        faults = faults or [*_digit_faults(record, claim, second.value())]
        if (others := second.engines()) and not others & engines:
            return faults, f"two methods: {', '.join(sorted(engines))}; {', '.join(sorted(others))}"
    return faults, f"one method: {', '.join(sorted(engines))}"


def _faults(record: Mapping[str, Any], claim: Claim) -> tuple[list[str], str]:
    if not claim.cited or len(claim.horizons) > 1:
        raise InputError("a value has one query at one N")
    if claim.in_words:
        words = Derivation(claim, None).words()
        return [f"the regime is {', '.join(words)}"] * (words != record.get("words")), "one method"
    if "decimal" in record and "enclosure" in record:
        return _number(record, claim)
    try:
        Derivation(claim, claim.horizons[0]).value()
    except EmptyWindow:
        return [], "one method"
    return ["the window is not empty"], ""


def audit_certificate(path: str | os.PathLike[str], planning: Planning) -> Audit:
    certificate, horizons = read_certificate(path), shared_horizons()

    def source(name: str) -> Mapping[str, Any]:
        if name not in certificate["models"]:
            raise unknown("model", name, certificate["models"])
        return certificate["models"][name]

    models = Models(source)

    def outcome(record: Mapping[str, Any], *, is_value: bool) -> Outcome:
        """A certificate is written only for what could be derived, so a record that has no meaning is refuted."""
        stored = record.get("decimal") or ", ".join(record.get("words", ["empty window"] * is_value))
        row = Outcome(record["name"], Standing.CONFIRMED, stored)
        try:
            claim = read_claim({key: record[key] for key in record if key in STATEMENT | STYLE}, models, planning)
            if not is_value:
                return outcome_of(claim, horizons)
            faults, method = _faults(record, claim)
            if faults:
                return row._replace(standing=Standing.REFUTED, detail="; ".join(faults))
            if claim.printed is not None or claim.holds:
                asserted = outcome_of(claim._replace(swept=True), horizons)
                if asserted.standing is not Standing.EMPTY:
                    row = row._replace(standing=asserted.standing, detail=asserted.detail)
            return row._replace(method=method)
        except InputError as refusal:
            return row._replace(standing=Standing.REFUTED, detail=f"it cannot be derived: {refusal}")
        except (LimitError, Undecided) as refusal:
            return row._replace(standing=Standing.UNDECIDED, detail=str(refusal))

    stored = certificate["values"]
    values = [outcome(record, is_value=True) for record in track(stored, len(stored), "values")]
    statements = [outcome(record, is_value=False) for record in certificate["statements"]]
    parts = [Part("Values", "stored", values), Part("Statements", "stated", statements)]
    if checksum(certificate) != certificate["checksum"]:
        edited = "a model, value or statement has changed since exactprob cite wrote the file"
        parts.append(Part("The file", "stored", [Outcome("checksum", Standing.REFUTED, detail=edited)]))
    twice = sum(each.method.startswith("two") for each in values)
    return Audit("Certificate", parts, remarks=[f"A second method derived {twice} of the {len(values)} values."])
