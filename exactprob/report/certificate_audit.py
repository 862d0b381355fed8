"""Auditing a certificate: each value is derived again, and then by other engines where any can do it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from exactprob.arithmetic import Value, Verdict, judge
from exactprob.engines import Planning
from exactprob.errors import EmptyWindow, InputError, LimitError, NotExact, Undecided, quoted, unknown
from exactprob.paper.inequality.window import Window
from exactprob.progress import track
from exactprob.report.certificate import (
    ENCLOSURE_DIGITS,
    EXACT_COST,
    STATEMENT,
    checksum,
    digest,
    read_certificate,
)
from exactprob.report.claim import STYLE, Claim, Models, read_claim
from exactprob.report.derivation import Derivation, Horizons, shared_horizons
from exactprob.report.exact_forms import read_form
from exactprob.report.files import content_of
from exactprob.report.judging import Outcome, Standing, outcome_of
from exactprob.report.outcomes import Audit, FileFinding, Part, some
from exactprob.report.printed import Figure
from exactprob.report.regimes import PARTS, SILENT, words_verdict
from exactprob.search.places import attains
from exactprob.search.queries import extreme_of, extremes_in
from exactprob.syntax import read_integer
from exactprob.syntax.grid import place_of

_EDITED = "edited since the certificate was written, and so not covered by it"

_SIDES = {"down": "≥", "up": "≤"}

_PATIENCE = 20
"""A second engine is used if it is estimated to take at most this many times as long as the first, or a second."""


def _proved(verdict: Verdict, what: str) -> bool:
    if verdict is Verdict.UNDECIDED:
        raise Undecided(f"{what} is neither proved nor disproved at the limit of precision")
    return verdict is Verdict.HOLDS


def _is_bound(text: str, value: Value, side: str) -> bool:
    """Whether a decimal lies on that side of the value."""
    if not (figure := Figure.read(text)):
        return False
    if figure.number == value.rounded(ENCLOSURE_DIGITS, round=side, outer=True):
        return True
    return _proved(judge(figure.value, "<=" if side == "down" else ">=", value), f"the bound {quoted(text)}")


def _digit_faults(record: Mapping[str, Any], claim: Claim, value: Value) -> Iterator[str]:
    stored, (digits, places, side, _) = record["decimal"], claim.style
    loose = record.get("bound", False) and side != "nearest"
    derived, figure = value.rounded(digits, places=places, round=side, outer=loose), Figure.read(stored)
    if not (figure and figure.number == derived) and not (loose and _is_bound(stored, value, side)):
        yield f"the digits are {derived.written(places)}, not {quoted(stored)}"
    ends = record["enclosure"]
    if len(ends) != 2 or not (_is_bound(ends[0], value, "down") and _is_bound(ends[1], value, "up")):
        yield "the enclosure does not hold the value"


def _form_faults(stored: str, value: Value) -> Iterator[str]:
    """Another spelling than today's is accepted if it is proved to be the same number."""
    with suppress(NotExact, LimitError):
        if stored == value.exact_text():
            return
    with suppress(InputError):
        if _proved(judge(read_form(stored), "=", value), "that the stored exact form is the value"):
            return
    yield f"the exact form is not {quoted(stored)}"


def _witnessed(record: Mapping[str, Any], claim: Claim, horizons: Horizons) -> tuple[Claim, list[str]]:
    """The claim with the constant C that its stored witness gives, and what is wrong with that witness.

    Any type of the window gives a valid C, so the one that this release would pick only tests the word `least`.
    """
    derivation, stored = Derivation(claim, horizons), record.get("witness")
    own = derivation.witness()
    if not own:
        return claim, ["the value has no witness type"] if stored else []
    if not stored:
        return claim, ["the value has a witness type"]
    window = derivation.scope.letter_law().derived(Window)
    counts = tuple(read_integer(text, "a count of the witness", 0, 10**101) for text in stored["counts"])
    kept, best = (tuple(int(each[x]) for x in window.letters if x < len(each)) for each in (counts, own["counts"]))
    if window.spelled(kept) != counts or kept not in window:
        return claim, ["the witness type is not in the window"]
    if stored["least"] and not (own["least"] and kept == best):
        if not _proved(
            judge(window.divergence.at(kept), "<=", window.divergence.at(best)), "that the witness type is least"
        ):
            return claim, [f"the witness type is not least: ({', '.join(own['counts'])}) has less divergence"]
        if not own["least"]:
            raise Undecided("this release cannot prove that the witness type is least")
    return claim if kept == best else claim._replace(options={**claim.options, "C": window.excess(kept).exp()}), []


def _place_faults(record: Mapping[str, Any], derivation: Derivation) -> Iterator[str]:
    """Any place that attains an extreme will do. One is needed wherever this release proves one."""
    stored, query = record.get("attained", {}), derivation.claim.query
    calls = extremes_in(query) if query else {}
    for text in stored.keys() - calls.keys():
        yield f"{quoted(text)} is not an extreme of the query"
    for text, call in calls.items():
        if text in stored:
            if not _proved(attains(derivation.scope, call, stored[text]), f"that {text} is attained where it says"):
                yield f"{text} is not attained at {place_of(stored[text])}"
        elif extreme_of(derivation.scope, call).place:
            yield f"{text} has a place where it is attained"


def _number(record: Mapping[str, Any], claim: Claim) -> tuple[list[str], str]:
    """What is wrong with a stored number, and the engines that derived it."""
    first = Derivation(claim)
    value = first.value()
    faults = [*_digit_faults(record, claim, value)]
    faults = faults or [*_place_faults(record, first)]
    engines, seconds = first.engines(), first.seconds()
    if "exact" in record and not faults:
        faults += _form_faults(record["exact"], value)
    if not engines:
        return faults, "one method"
    patience = min(claim.planning.max_cost, max(EXACT_COST, _PATIENCE * seconds))
    second = Derivation(claim._replace(planning=Planning(None, patience, engines)))
    with suppress(LimitError, Undecided):
        faults = faults or [*_digit_faults(record, claim, second.value())]
        if (others := second.engines()) and not others & engines:
            return faults, f"two methods: {', '.join(sorted(engines))}; {', '.join(sorted(others))}"
    return faults, f"one method: {', '.join(sorted(engines))}"


def _word_faults(stored: list[str], found: Mapping[str, str]) -> list[str]:
    """What the writer of the certificate left open may be settled by now."""
    fits = len(stored) == len(found) and all(word in (*PARTS[part], *SILENT) for word, part in zip(stored, found))
    if fits and _proved(words_verdict(set(stored) - set(SILENT), found), "the stored regime"):
        return []
    return [f"the regime is {', '.join(found.values())}"]


def _faults(record: Mapping[str, Any], claim: Claim) -> tuple[list[str], str]:
    if claim.in_words:
        return _word_faults(record.get("words", []), Derivation(claim).words()), "one method"
    if "words" in record:
        return ["the value is a number, not words"], ""
    if "decimal" in record:
        return _number(record, claim)
    try:
        Derivation(claim).value()
    except EmptyWindow:
        return [], "one method"
    return ["the window is not empty"], ""


def _value_outcome(row: Outcome, record: Mapping[str, Any], claim: Claim, horizons: Horizons) -> Outcome:
    if not claim.cited or len(claim.grid) > 1:
        raise InputError("a value has one query at one N")
    claim, faults = _witnessed(record, claim, horizons) if "decimal" in record else (claim, [])
    faults, method = (faults, "") if faults else _faults(record, claim)
    if faults:
        return row._replace(standing=Standing.REFUTED, detail="; ".join(faults))
    if claim.printed is not None or claim.holds:
        asserted = outcome_of(claim._replace(swept=True), horizons)
        row = row._replace(standing=asserted.standing, detail=asserted.detail)
    return row._replace(method=method)


def _stored(record: Mapping[str, Any]) -> str:
    """What a record says its value is. A bound is confirmed however loose it is, so it must not pass for the digits."""
    if "empty" in record:
        return "empty window"
    if record.get("bound") and (side := _SIDES.get(record.get("round", ""))):
        return f"{side} {record['decimal']}"
    return record.get("decimal") or ", ".join(record.get("words", []))


def _edited_beside(path: str | os.PathLike[str], files: Mapping[str, object]) -> list[str]:
    """A paper takes its digits from these files, so a referee should hear if they are not the certificate's."""
    present = {name: content_of(Path(path).with_name(name)) for name in files}
    return [name for name, content in present.items() if content is not None and digest(content) != files[name]]


def audit_certificate(path: str | os.PathLike[str], planning: Planning) -> Audit:
    certificate, horizons = read_certificate(path), shared_horizons()

    def source(name: str) -> Mapping[str, Any]:
        if name not in certificate["models"]:
            raise unknown("model", name, certificate["models"])
        return certificate["models"][name]

    models = Models(source)

    def outcome(record: Mapping[str, Any], *, is_value: bool) -> Outcome:
        """A certificate is written only for what could be derived, so a record that has no meaning is refuted."""
        row = Outcome(record["name"], Standing.CONFIRMED, _stored(record))
        try:
            claim = read_claim({key: record[key] for key in record if key in STATEMENT | STYLE}, models, planning)
            return _value_outcome(row, record, claim, horizons) if is_value else outcome_of(claim, horizons)
        except InputError as refusal:
            return row._replace(standing=Standing.REFUTED, detail=f"it cannot be derived: {refusal}")
        except (LimitError, Undecided) as refusal:
            return row._replace(standing=Standing.UNDECIDED, detail=str(refusal))

    stored = certificate["values"]
    values = [outcome(record, is_value=True) for record in track(stored, len(stored), "values")]
    statements = [outcome(record, is_value=False) for record in certificate["statements"]]
    parts = [Part("Values", "stored", values), Part("Statements", "stated", statements)]
    if checksum(certificate) != certificate["checksum"]:
        changed = "a model, value or statement has changed since exactprob cite wrote the file"
        parts.append(Part("The file", "stored", [Outcome("checksum", Standing.REFUTED, detail=changed)]))
    twice = sum(each.method.startswith("two") for each in values)
    remarks = [f"A second method derived {twice} of the {len(values)} values."] if values else []
    if edited := _edited_beside(path, certificate["files"]):
        remarks.append(f"{_EDITED.capitalize()}: {some(edited)}.")
    return Audit("Certificate", parts, remarks=remarks, files=[FileFinding(name, "edited", _EDITED) for name in edited])
