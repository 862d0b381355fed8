"""Citing a claims file: values.tex, its tables and its certificate, written together or not at all."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from exactprob.display import Cell, Judged, Number, Table
from exactprob.engines import DEFAULT_MAX_COST, Planning
from exactprob.errors import ExactprobError, InputError, LimitError, quoted, within
from exactprob.report import certificate
from exactprob.report.auditing import audit_claims
from exactprob.report.certificate import EXACT_STEPS, MAX_PRINTED_FORM, Citation, digest
from exactprob.report.claim import Claim
from exactprob.report.claims_file import ClaimsFile, Sheet, read_claims
from exactprob.report.derivation import Horizons
from exactprob.report.files import content_of, write_files
from exactprob.report.judging import Outcome, outcome_of
from exactprob.report.outcomes import Audit, FileFinding, some
from exactprob.report.values_tex import check_key, is_ours, macros

_MACROS = "values.tex"
_FORMATS = {"tex": "latex", "md": "markdown", "csv": "csv"}


class AuditFailed(ExactprobError):
    """Nothing is cited from a claims file that fails its audit."""

    def __init__(self, audit: Audit) -> None:
        super().__init__(f"the audit does not pass, so nothing is written. {' '.join(audit.summary()[1:])}")
        self.audit, self.status = audit, audit.status


@dataclass(frozen=True, repr=False)
class Cited(Judged):
    """What `cite` did to a folder. It is false only if a check found the folder out of date."""

    audit: Audit
    out: Path
    changed: list[str]
    """The files that were written or, in a check, that are missing or differ."""
    removed: list[str]
    """Files of an earlier run that the claims file no longer makes."""
    kept: list[str]
    """Such files that have been edited since, and so are left alone."""
    check: bool

    @property
    def status(self) -> int:
        return int(self.check and bool(self.changed or self.removed))

    def remarks(self) -> list[str]:
        changed, removed = ("Out of date", "Left over") if self.check else ("Written", "Removed")
        groups = {changed: self.changed, removed: self.removed, "No longer made, but edited and so kept": self.kept}
        lines = [f"{what} in {self.out}: {some(names)}." for what, names in groups.items() if names]
        return lines or [f"{self.out} is up to date."]

    def as_audit(self) -> Audit:
        """The audit, with what was done to the folder and what is wrong there."""
        files = [FileFinding(name, "edited", "no longer made, but edited and so kept") for name in self.kept]
        if self.check:
            files += [FileFinding(name, "out of date", "missing or different") for name in self.changed]
            files += [FileFinding(name, "left over", "no longer made") for name in self.removed]
        return replace(self.audit, remarks=self.remarks(), files=files)

    def lines(self, format: str = "text") -> Iterator[str]:
        """CSV has no place for notes, so it has the audit's rows."""
        return self.as_audit().lines(format) if format == "csv" else super().lines(format)

    def tables(self) -> list[Table]:
        return [Table([], [], notes=[*self.audit.summary(), *self.remarks()])]


def _cell(citation: Citation) -> Cell:
    if citation.decimal is None:
        return ", ".join(citation.words) or "empty window"
    if not (citation.claim.style.exact and citation.exact):
        return Number(citation.decimal)
    if not citation.exact.latex:
        raise LimitError(
            f"cell {quoted(citation.claim.name)}: its exact form is past the limit of {MAX_PRINTED_FORM} characters "
            "for print; leave out exact, and find the form in the table's JSON file"
        )
    return citation.exact


def _record(row: str, column: str, citation: Citation) -> dict[str, Any]:
    record = citation.record()
    record = {key: record[key] for key in record if key not in ("digits", "places", "round", "enclosure", "section")}
    if citation.decimal is not None:
        record |= {"shown": record.pop("decimal"), "decimal": citation.long_decimal, "exact": record.pop("exact", None)}
    return {"name": record["name"], "row": row, "column": column} | record


def _text(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _table_files(sheet: Sheet, citations: Mapping[str, Citation]) -> dict[str, bytes]:
    table = sheet.table(_cell(citations[cell.name]) for cell in sheet.cells)
    records = [_record(row.name, column.name, citations[cell.name]) for row, column, cell in sheet.places()]
    about = {"name": sheet.name, "caption": sheet.caption, "models": certificate.resolved_models(sheet.cells)}
    data = json.dumps(about | {"cells": records}, indent=2, ensure_ascii=False)
    files = {f"{sheet.name}.{suffix}": _text(table.lines(format)) for suffix, format in _FORMATS.items()}
    if sheet.bare:
        files[f"{sheet.name}.tex"] = _text(Table(table.columns, table.rows).lines("latex"))
    return files | {f"{sheet.name}.json": _text([data])}


def _audited(file: ClaimsFile) -> tuple[Audit, dict[str, Citation]]:
    """The audit and the citations in one pass, so that each value is computed once unless its engine is forced."""
    citations = {}
    cited = [claim for claim in file.every_claim if claim.cited]
    for claim in cited:
        check_key(claim.name)

    def judge(claim: Claim, horizons: Horizons) -> Outcome:
        if not claim.cited:
            return outcome_of(claim, horizons)
        try:
            with within(f"claim {quoted(claim.name)}"):
                citations[claim.name], value = certificate.citation(claim, horizons, EXACT_STEPS // len(cited))
        except ExactprobError:
            if (outcome := outcome_of(claim, horizons)).standing.status:
                return outcome
            raise
        # Under the citation's lower limit of cost, only an exact form is sure to settle what is printed.
        settled = not claim.planning.engine and (claim.printed is None or citations[claim.name].exact)
        return outcome_of(claim, horizons, value if settled else None)

    if not (audit := audit_claims(file, judge)):
        raise AuditFailed(audit)
    return audit, citations


def _files(file: ClaimsFile, citations: Mapping[str, Citation]) -> dict[str, bytes]:
    files = {_MACROS: _text(macros(citations.values()))}
    for sheet in file.sheets:
        files |= _table_files(sheet, citations)
    return files | {certificate.NAME: certificate.certificate_text(file, [*citations.values()], files).encode()}


def _text_of(path: Path) -> str:
    return (content_of(path) or b"").decode("utf-8-sig", "replace")


def _earlier(out: Path) -> dict[str, str]:
    """The files that `cite` wrote into this folder before, with the digests that its certificate has for them.

    The certificate and values.tex each show by their own text that they are ours. A certificate without our values.tex
    may have been copied here, so it speaks only for the files that still have its digests.
    """
    listed = certificate.listed_files(_text_of(out / certificate.NAME))
    earlier = {} if listed is None else listed | {certificate.NAME: ""}
    if is_ours(_text_of(out / _MACROS)):
        return earlier | {_MACROS: ""}
    return {
        name: stored
        for name, stored in earlier.items()
        if name == certificate.NAME or digest(content_of(out / name) or b"") == stored
    }


def cite(
    path: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    check: bool = False,
    engine: str | None = None,
    max_cost: object = DEFAULT_MAX_COST,
) -> Cited:
    """Audit a claims file, then write values.tex, its tables and certificate.json into the folder `out`.

    A failed audit raises AuditFailed, and any failure leaves the folder as it was. With `check` nothing is written,
    and the result is false if the folder is out of date. A file that an earlier run wrote and this one does not is
    removed, unless it has been edited. No file that `cite` did not write is replaced.
    """
    file, out = read_claims(path, Planning.read(engine, max_cost)), Path(out)
    audit, citations = _audited(file)
    files, earlier = _files(file, citations), _earlier(out)
    present = {name: content_of(out / name) for name in files | earlier}
    changed = [name for name in files if present[name] != files[name]]
    stale = {name: digest(content) for name in earlier if name not in files and (content := present[name]) is not None}
    removed = [name for name in stale if stale[name] == earlier[name]]
    if not check:
        for name in changed:
            if present[name] is not None and name not in earlier:
                raise InputError(
                    f"{out / name} is not known to be from exactprob cite, so may be your own; "
                    "move it away, or choose another folder"
                )
        write_files({out / name: files[name] for name in changed}, [out / name for name in removed])
    return Cited(audit, out, changed, removed, [name for name in stale if name not in removed], check)
