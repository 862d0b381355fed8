"""The result of an audit, and how it is shown."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from exactprob.arithmetic import strongest
from exactprob.display import Cell, Judged, Report, Table, Tables, number_or_text
from exactprob.report.claim import Claim
from exactprob.report.claims_file import Sheet
from exactprob.report.judging import Outcome, Standing


def some(names: Sequence[str]) -> str:
    """The first few, and how many more there are."""
    return ", ".join(names) if len(names) <= 6 else f"{', '.join(names[:4])} and {len(names) - 4} more"


def _tally(outcomes: Sequence[Outcome]) -> list[str]:
    counts = Counter(each.standing for each in outcomes)
    return [f"{counts[standing]} {standing}" for standing in Standing if counts[standing]]


def _is_finding(standing: Standing) -> bool:
    return bool(standing.status) or standing is Standing.QUALIFIED


class FileFinding(NamedTuple):
    """A file that is not as `cite` would leave it."""

    name: str
    verdict: str
    detail: str


class Part(NamedTuple):
    """Outcomes that are shown as one table. `stated` heads the column of what they are judged against."""

    title: str
    stated: str
    outcomes: Sequence[Outcome]
    sheet: Sheet | None = None
    """The table whose cells they are."""

    def in_shape(self, sheet: Sheet) -> Table:
        """The sheet as its paper has it. A printed number stands only where it is confirmed."""

        def cell(claim: Claim, outcome: Outcome) -> Cell:
            if outcome.standing is Standing.CONFIRMED and claim.printed is not None:
                return number_or_text(str(claim.keys["printed"]).removeprefix("= "))
            return outcome.recomputed or str(outcome.standing)

        table = sheet.table(map(cell, sheet.cells, self.outcomes))
        return replace(table, notes=[*table.notes, f"Cells: {', '.join(_tally(self.outcomes))}."])

    def table(self) -> Table:
        columns: dict[str, list[Cell]] = {
            "name": [each.name for each in self.outcomes],
            "section": [each.section for each in self.outcomes],
            self.stated: [each.stated for each in self.outcomes],
            "recomputed": [each.recomputed for each in self.outcomes],
            "verdict": [str(each.standing) for each in self.outcomes],
            "method": [each.method for each in self.outcomes],
        }
        if len(set(columns["section"])) == 1:
            del columns["section"]
        columns = {head: cells for head, cells in columns.items() if any(cells)}
        remarks = ((each.name, ". ".join(filter(None, [each.detail, each.note]))) for each in self.outcomes)
        notes = [f"{name}: {remark}" for name, remark in remarks if remark]
        return Table(list(columns), list(zip(*columns.values())), self.title, notes, wrap=True)


@dataclass(frozen=True, repr=False)
class Audit(Judged):
    """The verdicts on a claims file or a certificate. It is true if the audit passes."""

    title: str
    parts: Sequence[Part]
    unchecked: Sequence[Mapping[str, Any]] = ()
    remarks: Sequence[str] = ()
    files: Sequence[FileFinding] = ()
    """What the remarks say about files, for programs."""

    @property
    def outcomes(self) -> dict[str, Outcome]:
        """Each claim's and each cell's outcome, by name."""
        return {each.name: each for part in self.parts for each in part.outcomes}

    @property
    def status(self) -> int:
        """The exit status: 0 if it passes, 1 if something is refuted, and 3 if something is undecided."""
        return strongest(each.standing.status for part in self.parts for each in part.outcomes)

    def failures(self) -> "Audit":
        """The same audit with only the outcomes that fail it."""
        parts = [
            part._replace(outcomes=[each for each in part.outcomes if each.standing.status]) for part in self.parts
        ]
        return Audit(self.title, parts)

    def summary(self) -> list[str]:
        """The counts of each verdict, and the names of whatever is not simply confirmed."""
        outcomes = [each for part in self.parts for each in part.outcomes]
        tally = _tally(outcomes)
        if self.unchecked:
            tally.append(f"{len(self.unchecked)} not checkable by computation")
        lines = [f"{self.title or 'Summary'}: {', '.join(tally)}."]
        for standing in filter(_is_finding, Standing):
            if names := [each.name for each in outcomes if each.standing is standing]:
                lines.append(f"{standing.value.capitalize()}: {some(names)}.")
        return [*lines, *self.remarks]

    def overview(self) -> Report:
        """The tables in their own shape, then whatever is not simply confirmed, and the summary."""
        tables = [part.in_shape(part.sheet) for part in self.parts if part.sheet]
        if findings := [each for each in self.outcomes.values() if _is_finding(each.standing)]:
            tables.append(Part("Findings", "stated", findings).table())
        return Tables([*tables, Table([], [], notes=self.summary())])

    def tables(self) -> list[Table]:
        tables = [part.table() for part in self.parts if part.outcomes]
        if self.unchecked:
            heads = [key for key in ("section", "statement", "reason") if any(key in each for each in self.unchecked)]
            rows = [[str(each.get(head, "")) for head in heads] for each in self.unchecked]
            tables.append(Table(heads, rows, "Not checkable by computation", wrap=True))
        return [*tables, Table([], [], notes=self.summary())]

    def lines(self, format: str = "text") -> Iterator[str]:
        """For programs, JSON and CSV have one flat row for each claim, unchecked statement and finding about a file."""
        if format not in ("json", "csv"):
            return super().lines(format)
        rows: list[list[Cell]] = [
            [o.name, o.section, number_or_text(o.stated), o.recomputed, str(o.standing), o.method, o.detail, o.note]
            for part in self.parts
            for o in part.outcomes
        ]
        for each in self.unchecked:
            place = [each.get("name"), str(each.get("section", ""))]
            rows.append([*place, each["statement"], None, "unchecked", None, each["reason"], None])
        rows += [[file.name, None, None, None, file.verdict, None, file.detail, None] for file in self.files]
        heads = ["name", "section", "stated", "recomputed", "verdict", "method", "detail", "note"]
        return Table(heads, [[cell or None for cell in row] for row in rows]).lines(format)
