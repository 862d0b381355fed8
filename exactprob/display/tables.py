"""Tables and reports, which print in a terminal and display in Jupyter."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from exactprob.display.cells import Cell, plain
from exactprob.display.formats import FORMATS
from exactprob.errors import unknown


class Report(ABC):
    """A result that is shown as tables."""

    @abstractmethod
    def tables(self) -> Sequence["Table"]: ...

    def lines(self, format: str = "text") -> Iterator[str]:
        """JSON is a list with the title, rows and notes of each table. Other formats set a blank line between."""
        if format == "json":
            parts = [{"title": t.title, "rows": [*map(t.record, t.rows)], "notes": [*t.notes]} for t in self.tables()]
            yield json.dumps(parts, indent=2, ensure_ascii=False)
            return
        for place, table in enumerate(table for table in self.tables() if table.columns or format != "csv"):
            if place:
                yield ""
            yield from table.lines(format)

    def render(self, format: str = "text") -> str:
        """As "text", "json", "csv", "markdown", "latex" or "html"."""
        return "\n".join(self.lines(format))

    def __str__(self) -> str:
        return self.render()

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return self.render("html")


@dataclass(frozen=True, repr=False)
class Table(Report):
    """Rows of cells under column heads. Rows that are an iterator are written as they come, once.

    >>> from exactprob.display import Number
    >>> print(Table(["query", "value"], [["prob", Number("0.25")]]))
    query  value
    -----  -----
    prob    0.25
    """

    columns: Sequence[Cell]
    rows: Iterable[Sequence[Cell]]
    title: str = ""
    notes: Sequence[str] = ()
    label: str = ""
    """A LaTeX label, which the caller has checked."""
    widths: Sequence[int] = ()
    """The least widths of the first columns as text, for rows that are not known in time."""
    wrap: bool = False
    """Whether, as text, cells of plain text are wrapped to keep the table within 100 columns."""

    def tables(self) -> Sequence["Table"]:
        return [self]

    def record(self, row: Sequence[Cell]) -> dict[str, str]:
        cells = ((plain(head), cell) for head, cell in zip(self.columns, row) if cell is not None)
        return {head: cell if isinstance(cell, str) else plain(cell) for head, cell in cells}

    def lines(self, format: str = "text") -> Iterator[str]:
        if format not in FORMATS:
            raise unknown("format", format, FORMATS)
        return FORMATS[format](self)
