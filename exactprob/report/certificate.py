"""Certificates, the stored form of an audited claims file. docs/claims.md defines the format."""

import hashlib
import json
import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from exactprob import budget
from exactprob.api.answers import shown
from exactprob.arithmetic import DEFAULT_DIGITS, Value
from exactprob.arithmetic.formula import Shortcut
from exactprob.display import Math
from exactprob.engines import Planning
from exactprob.errors import EmptyWindow, ExactprobError, InputError, LimitError, OutOfReach, Undecided, quoted, within
from exactprob.report.claim import ASSERTION, QUESTION, STYLE, Claim
from exactprob.report.claims_file import MAX_CLAIMS, ClaimsFile
from exactprob.report.derivation import Derivation, Horizons
from exactprob.report.keys import FLAG, TABLE, TABLES, TEXT, WHOLE, Kind, checked, distinct
from exactprob.syntax import read_text
from exactprob.syntax.files import MAX_FILE_CHARACTERS
from exactprob.version import __version__

NAME = "certificate.json"
FORMAT = "exactprob certificate"
FORMAT_VERSIONS = (1, 2)
_SINCE_VERSION_2 = frozenset({"let", "attained"})

_DIGEST = "[0-9a-f]{64}"
_FILE_NAME = r"[\w-]{1,100}\.(?:tex|md|csv|json)"
"""The files that a certificate may list. No such name leads out of its folder."""

ENCLOSURE_DIGITS = 30

EXACT_COST = 1.0
EXACT_STEPS = 20_000
MAX_EXACT_CHARACTERS = 1_000_000
"""An exact form that no claim asks for is stored if each of its sums takes at most `EXACT_COST`, its formula has at
most the value's share of the file's `EXACT_STEPS`, and it is at most this long."""

MAX_PRINTED_FORM = 200
"""The most characters of an exact form that is typeset. A fraction of this length already overruns the line."""

_STRINGS = Kind("a list of texts", (), (str,))
_FOUND = {"decimal": TEXT, "bound": FLAG, "enclosure": _STRINGS, "exact": TEXT, "witness": TABLE, "attained": TABLE}
STATEMENT = {"name": TEXT, **QUESTION, "against": _STRINGS, "let": TABLE, **ASSERTION}
_SHAPES = {"words": {"words": _STRINGS}, "empty": {"empty": FLAG}, "decimal": {**STYLE, **_FOUND}}
"""The keys that a value adds to a statement's, under the one that tells its shape."""
_WITNESS = {"counts": _STRINGS, "least": FLAG}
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
    """Its LaTeX is empty if it is too long to print."""
    witness: Mapping[str, Any] | None = None
    attained: Mapping[str, Mapping[str, str]] | None = None
    words: Sequence[str] = ()

    def record(self) -> dict[str, Any]:
        claim, style = self.claim, self.claim.style
        if self.decimal is None:
            return {"name": claim.name, **claim.keys, **({"words": self.words} if self.words else {"empty": True})}
        whole = self.decimal.lstrip("-")
        digits = style.digits or (len(whole) if whole.isdigit() and whole != "0" else DEFAULT_DIGITS)
        length = {"digits": digits} if style.places is None else {"places": style.places}
        found = self._asdict() | {"exact": self.exact and self.exact.text}
        return {"name": claim.name, **claim.keys, **length, "round": style.round} | {
            key: found[key] for key in _FOUND if found[key]
        }


def _planned(claim: Claim, horizons: Horizons, per_run: float = math.inf) -> Derivation:
    """The planner alone picks the engines, so that nothing that is cited depends on one that is forced."""
    return Derivation(claim._replace(planning=Planning(max_cost=claim.planning.max_cost, per_run=per_run)), horizons)


def _is_short(value: Value, steps: int) -> bool:
    """Whether its formula has at most so many steps, each of which is dear in exact forms."""
    seen: set[object] = set()
    waiting = [value.formula]
    while waiting and len(seen) <= steps:
        if isinstance(formula := waiting.pop(), Shortcut):
            waiting.append(formula.definition())
        elif formula not in seen and formula.operands:
            seen.add(formula)
            waiting += formula.operands
    return len(seen) <= steps


def _form(value: Value) -> Math:
    text = value.exact_text()
    return Math(text, value.latex(exact=True) if len(text) <= MAX_PRINTED_FORM else "")


def _citation(claim: Claim, derivation: Derivation, steps: int | None) -> tuple[Citation, Value | None]:
    try:
        value = derivation.value()
    except EmptyWindow:
        return Citation(claim), None
    # The exact form comes first, and then the longest digits, since the rest follows from them with no further sum.
    exact = _form(value) if claim.style.exact else None
    with suppress(ExactprobError):
        if not exact and steps is not None and _is_short(value, steps):
            exact = form if len((form := _form(value)).text) <= MAX_EXACT_CHARACTERS else None
    long_decimal = None
    with suppress(Undecided, OutOfReach):
        long_decimal = value.decimal(ENCLOSURE_DIGITS)
    decimal, _, doubt = shown(value, claim.style._replace(exact=False))
    ends = [str(value.rounded(ENCLOSURE_DIGITS, round=side, outer=True)) for side in ("down", "up")]
    evidence = derivation.witness(), derivation.attained()
    return Citation(claim, decimal, bool(doubt), long_decimal, ends, exact, *evidence), value


@budget.as_request
def citation(claim: Claim, horizons: Horizons, steps: int) -> tuple[Citation, Value | None]:
    """A claim's value as it is cited, and the value. `steps` is its share of `EXACT_STEPS`."""
    if claim.in_words:
        return Citation(claim, words=[*Derivation(claim).words().values()]), None
    with suppress(LimitError, Undecided):
        cheap = _citation(claim, _planned(claim, horizons, EXACT_COST), steps)
        if not cheap[0].bound:
            return cheap
    return _citation(claim, _planned(claim, horizons), None)


def resolved_models(claims: Iterable[Claim]) -> dict[str, Any]:
    """Every key of each model that these claims use."""
    names = ((claim, claim.model_names) for claim in claims)
    models = {name: model for claim, used in names for name, model in zip(used, claim.models)}
    return {name: model.keys() for name, model in models.items()}


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def checksum(certificate: Mapping[str, Any]) -> str:
    """Of the models, values and statements, however the file is laid out."""
    content = {key: certificate[key] for key in _CONTENT}
    return digest(json.dumps(content, sort_keys=True, separators=(",", ":")).encode())


def _least_version(content: Mapping[str, Any]) -> int:
    """So that earlier releases go on reading whatever they can."""
    parts = [*content["models"].values(), *content["values"], *content["statements"]]
    return 2 if any(_SINCE_VERSION_2 & part.keys() for part in parts) else 1


def certificate_text(file: ClaimsFile, citations: Sequence[Citation], files: Mapping[str, bytes]) -> str:
    """The certificate of a file that passed its audit. `files` are those that are written beside it."""
    values = [each.record() for each in citations]
    statements = [{"name": claim.name, **claim.keys} for claim in file.claims if not claim.cited]
    content = {"models": resolved_models(file.every_claim), "values": values, "statements": statements}
    head = {"format": FORMAT, "format_version": _least_version(content), "tool_version": __version__}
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


def _check_value(record: Mapping[str, Any]) -> None:
    """A value has one shape, so that nothing stands in it unaudited."""
    shape = next((key for key in _SHAPES if key in record), "decimal")
    required = ["decimal", "enclosure"] if shape == "decimal" else [shape]
    checked(record, STATEMENT | _SHAPES[shape], "name", "model", "query", *required)
    if "witness" in record:
        checked(record["witness"], _WITNESS, *_WITNESS)
    for place in checked(attained := record.get("attained", {}), dict.fromkeys(attained, TABLE)).values():
        checked(place, dict.fromkeys(place, TEXT))
    if record.get("empty") is False:
        raise InputError("empty is true, or is left out")


def _check_statement(record: Mapping[str, Any]) -> None:
    """A statement has no value, so nothing in it may speak of one."""
    checked(record, STATEMENT, "name", "model")
    if "printed" in record:
        raise InputError("printed is about one value, so it stands only in a record of values")
    if ("query" in record) != ("trend" in record):
        raise InputError("in a statement, query and trend go together")


def listed_files(text: str) -> dict[str, str] | None:
    """The digests of the files that a certificate lists, even if a merge has broken it. None for any other text."""
    try:
        stored = json.loads(text)
        ours = isinstance(stored, dict) and stored.get("format") == FORMAT and stored.keys() >= _CERTIFICATE.keys()
    except (ValueError, RecursionError):
        ours = bool(re.match(rf'(<{{7}}.*\n)?{{\n  "format": "{FORMAT}",\n  "format_version": ', text))
    return dict(re.findall(f'"({_FILE_NAME})": *"({_DIGEST})"', text)) if ours else None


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
        if (version := certificate.get("format_version")) not in FORMAT_VERSIONS:
            raise InputError(
                f"its format version is {quoted(version)}, and exactprob {__version__} reads versions 1 and 2"
            )
        checked(certificate, _CERTIFICATE, *_CERTIFICATE)
        checked(certificate["models"], dict.fromkeys(certificate["models"], TABLE))
        for name, stored in certificate["files"].items():
            if not (re.fullmatch(_FILE_NAME, name) and re.fullmatch(_DIGEST, str(stored))):
                raise InputError(f"files: {quoted(name)} is not a file of exactprob cite with its SHA-256")
        records = certificate["values"] + certificate["statements"]
        if not records:
            raise InputError("it has no value and no statement, so there is nothing to audit")
        if len(records) > MAX_CLAIMS:
            raise LimitError(f"it is past the limit of {MAX_CLAIMS} values and statements")
        for number, record in enumerate(certificate["statements"], 1):
            with within(f"statement number {number}"):
                _check_statement(record)
        for number, record in enumerate(certificate["values"], 1):
            with within(f"value number {number}"):
                _check_value(record)
        if version < _least_version(certificate):
            raise InputError(f"the keys {' and '.join(sorted(_SINCE_VERSION_2))} need format version 2")
        distinct([record["name"] for record in records], "records")
    return certificate
