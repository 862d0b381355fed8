"""Certificates, the stored form of an audited claims file. docs/claims.md defines the format."""

import hashlib
import json
import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from exactprob.api.answers import Style, shown
from exactprob.arithmetic import Value
from exactprob.display import Math
from exactprob.errors import EmptyWindow, ExactprobError, InputError, LimitError, Undecided, quoted
from exactprob.report.claim import ASSERTION, QUESTION, STYLE, Claim
from exactprob.report.claims_file import MAX_CLAIMS, ClaimsFile
from exactprob.report.derivation import Derivation, Horizons
from exactprob.report.keys import FLAG, TABLE, TABLES, TEXT, WHOLE, Kind, checked, within
from exactprob.sums import Planning
from exactprob.syntax import read_text
from exactprob.syntax.files import MAX_FILE_CHARACTERS
from exactprob.version import __version__

NAME = "certificate.json"
FORMAT = "exactprob certificate"
FORMAT_VERSION = 1

ENCLOSURE_DIGITS = 30

EXACT_COST = 1.0
MAX_EXACT_CHARACTERS = 1_000_000
"""An exact form that no claim asks for is stored if its sums take at most `EXACT_COST` and it is at most this long."""

_STRINGS = Kind("a list of texts", (), (str,))
_FOUND = {"decimal": TEXT, "bound": FLAG, "enclosure": _STRINGS, "exact": TEXT, "witness": TABLE, "words": _STRINGS}
STATEMENT = {"name": TEXT, **QUESTION, "against": _STRINGS, **ASSERTION}
VALUE = {**STATEMENT, **STYLE, **_FOUND, "empty": FLAG}
_CONTENT = {"models": TABLE, "values": TABLES, "statements": TABLES}
_CERTIFICATE = {
    "format": TEXT,
    "format_version": WHOLE,
    "tool_version": TEXT,
    **_CONTENT,
    "checksum": TEXT,
    "files": TABLE,
}


class Citation(NamedTuple):
    """A claim's value as it is cited: a decimal, words, or neither for an empty window."""

    claim: Claim
    decimal: str | None = None
    bound: bool = False
    """Whether the decimal is only a proved bound in its direction, and perhaps not the closest."""
    long_decimal: str | None = None
    enclosure: Sequence[str] = ()
    exact: Math | None = None
    witness: Mapping[str, Any] | None = None
    words: Sequence[str] = ()

    def record(self) -> dict[str, Any]:
        claim, style = self.claim, self.claim.style
        if self.decimal is None:
            return {"name": claim.name, **claim.keys, **({"words": self.words} if self.words else {"empty": True})}
        length = {"digits": style.digits or 15} if style.places is None else {"places": style.places}
        found = self._asdict() | {"exact": self.exact and self.exact.text}
        return {"name": claim.name, **claim.keys, **length, "round": style.round} | {
            key: found[key] for key in _FOUND if found[key]
        }


def _planned(claim: Claim, horizons: Horizons, max_cost: float) -> Derivation:
    """The planner alone picks the engines, so that nothing that is cited depends on one that is forced."""
    return Derivation(claim._replace(planning=Planning(max_cost=max_cost)), claim.horizons[0], horizons)


def exact_value(claim: Claim, horizons: Horizons) -> tuple[Value, Math] | None:
    """The value with its exact form, if that is cheap. Its digits then need no further sum."""
    with suppress(ExactprobError):
        value = _planned(claim, horizons, min(EXACT_COST, claim.planning.max_cost)).value()
        if len(text := value.exact_text()) <= MAX_EXACT_CHARACTERS:
            return value, Math(text, value.latex(exact=True))
    return None


def citation(claim: Claim, horizons: Horizons, known: tuple[Value, Math] | None) -> Citation:
    """A claim's value as it is cited, given its `exact_value`."""
    with within(f"claim {quoted(claim.name)}"):
        if claim.in_words:
            return Citation(claim, words=Derivation(claim, None).words())
        try:
            derivation = _planned(claim, horizons, min(EXACT_COST if known else math.inf, claim.planning.max_cost))
            value, exact = known or (derivation.value(), None)
            decimal, asked, doubt = shown(value, claim.style._replace(exact=claim.style.exact and not known))
        except EmptyWindow:
            return Citation(claim)
        ends = [str(value.rounded(ENCLOSURE_DIGITS, round=side, outer=True)) for side in ("down", "up")]
        long_decimal = None
        with suppress(Undecided):
            long_decimal = shown(value, Style(ENCLOSURE_DIGITS))[0]
        if exact := asked or exact:
            # \operatorname would need amsmath.
            exact = exact._replace(
                latex=re.sub(r"\\operatorname(\{\w+\})", r"\\mathop{\\mathrm\1}\\nolimits", exact.latex)
            )
        return Citation(claim, decimal, bool(doubt), long_decimal, ends, exact, derivation.witness())


def resolved_models(claims: Iterable[Claim]) -> dict[str, Any]:
    """Every key of each model that these claims use."""
    names = ((claim, [claim.keys["model"], *claim.keys.get("against", ())]) for claim in claims)
    models = {name: model for claim, used in names for name, model in zip(used, claim.models)}
    return {name: model.keys() for name, model in models.items()}


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def checksum(certificate: Mapping[str, Any]) -> str:
    """Of the models, values and statements, however the file is laid out."""
    content = {key: certificate[key] for key in _CONTENT}
    return digest(json.dumps(content, sort_keys=True, separators=(",", ":")).encode())


def certificate_text(file: ClaimsFile, citations: Sequence[Citation], files: Mapping[str, bytes]) -> str:
    """The certificate of a file that passed its audit. `files` are those that are written beside it."""
    values = [each.record() for each in citations]
    statements = [{"name": claim.name, **claim.keys} for claim in file.claims if not claim.cited]
    content = {"models": resolved_models(file.every_claim), "values": values, "statements": statements}
    head = {"format": FORMAT, "format_version": FORMAT_VERSION, "tool_version": __version__}
    tail = {"checksum": checksum(content), "files": {name: digest(files[name]) for name in sorted(files)}}

    def member(key: str, part: Any) -> str:
        """One line for each model, value or file, so that a diff shows which have changed."""
        if not (part and isinstance(part, dict | list)):
            return f'  "{key}": {json.dumps(part)}'
        entries = [{name: part[name]} for name in part] if isinstance(part, dict) else [[entry] for entry in part]
        lines = ",\n".join(f"    {json.dumps(entry)[1:-1]}" for entry in entries)
        opening, closing = "{}" if isinstance(part, dict) else "[]"
        return f'  "{key}": {opening}\n{lines}\n  {closing}'

    text = "{\n" + ",\n".join(member(*item) for item in (head | content | tail).items()) + "\n}\n"
    if len(text) > MAX_FILE_CHARACTERS:
        raise LimitError(f"the certificate would be past the limit of {MAX_FILE_CHARACTERS} characters; split the file")
    return text


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A key that stands twice could show a reader one number, and the audit another."""
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key {quoted(key)} stands twice in one object")
        table[key] = value
    return table


def read_certificate(path: str | os.PathLike[str]) -> dict[str, Any]:
    """A certificate whose keys are known and of their kinds. What it says is not checked."""
    text = read_text(path)
    try:
        certificate = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(certificate, dict) or certificate.get("format") != FORMAT:
        raise InputError(f"{path} is not a certificate; exactprob cite writes one, as {NAME}")
    with within(str(path)):
        if (version := certificate.get("format_version")) != FORMAT_VERSION:
            raise InputError(f"its format version is {quoted(version)}, and exactprob {__version__} reads version 1")
        checked(certificate, _CERTIFICATE, *_CERTIFICATE)
        checked(certificate["models"], dict.fromkeys(certificate["models"], TABLE))
        if len(certificate["values"]) + len(certificate["statements"]) > MAX_CLAIMS:
            raise LimitError(f"it is past the limit of {MAX_CLAIMS} values and statements")
        for number, record in enumerate(certificate["statements"], 1):
            with within(f"statement number {number}"):
                checked(record, STATEMENT, "name", "model")
        for number, record in enumerate(certificate["values"], 1):
            with within(f"value number {number}"):
                found = () if "words" in record or record.get("empty") else ("decimal", "enclosure")
                checked(record, VALUE, "name", "model", "query", *found)
    return certificate
