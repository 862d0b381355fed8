"""Auditing a certificate: each value is derived again, and then by other engines where any can do it."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from flint import arb, fmpz_poly
from gmpy2 import mpz

from exactprob.api.answers import shown
from exactprob.arithmetic import Value, Verdict, algebraic, judge
from exactprob.arithmetic.functions import MAX_DEGREE
from exactprob.errors import EmptyWindow, InputError, LimitError, NotExact, Undecided, quoted, unknown
from exactprob.progress import track
from exactprob.report.certificate import ENCLOSURE_DIGITS, EXACT_COST, STATEMENT, checksum, read_certificate
from exactprob.report.claim import STYLE, Claim, Models, read_claim
from exactprob.report.derivation import Derivation, shared_horizons
from exactprob.report.judging import Outcome, Standing, outcome_of
from exactprob.report.outcomes import Audit, Part
from exactprob.report.printed import Figure
from exactprob.sums import Planning
from exactprob.syntax import Node, evaluate, parse, read_integer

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


def _root(node: Node) -> Value | None:
    """CRootOf(polynomial in x, i), as exact forms write it: the i-th least real root, counted from 0."""
    if node.head != "CRootOf" or len(node.args) != 2:
        return None
    coefficients = [0] * (MAX_DEGREE + 1)
    for term in re.split(r"(?<=.)(?=[-+])", node.args[0].text.replace(" ", "")):
        found = re.fullmatch(r"([-+]?)(?:([0-9]+)\*?)?(x(?:\*\*([0-9]{1,3}))?)?", term)
        if not found or (degree := int(found[4] or bool(found[3]))) > MAX_DEGREE:
            raise InputError(f"{quoted(term)} is not a term of a polynomial")
        coefficients[degree] += int(mpz(found[2] or 1)) * (-1 if found[1] == "-" else 1)
    polynomial: Any = fmpz_poly(coefficients)

    def roots() -> list[arb]:
        return sorted((z.real for z, _ in polynomial.complex_roots() if z.imag.is_zero()), key=arb.mid)

    index = read_integer(node.args[1], "the index of a root", 0, len(roots()) - 1)
    return algebraic(coefficients, Value.certified(lambda bits: roots()[index]))


def _form_faults(stored: str, value: Value) -> Iterator[str]:
    """Another spelling than today's is accepted if it is proved to be the same number."""
    with suppress(NotExact):
        if stored == value.exact_text():
            return
    verdict = Verdict.REFUTED
    with suppress(InputError, LimitError):
        verdict = judge(evaluate(parse(stored), {}, _root), "=", value)
    if verdict is Verdict.UNDECIDED:
        raise Undecided(
            "the stored exact form agrees with the value to the limit of precision, but is not proved equal"
        )
    if verdict is Verdict.REFUTED:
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
