"""Tables and reports, which print in a terminal and display in Jupyter."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from exactprob.display.content import Content
from exactprob.display.formats import FORMATS
from exactprob.errors import unknown


class Report(ABC):
    """A result that is shown as tables."""

    @abstractmethod
    def tables(self) -> Sequence["Table"]: ...

    def lines(self, format: str = "text") -> Iterator[str]:
        """JSON is a list with the title, rows and notes of each table. Other formats set a blank line between."""
        if format == "json":
            import json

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


class Judged(Report):
    """A report of verdicts. It is true only if its command would succeed, so that `assert` tests it."""

    @property
    @abstractmethod
    def status(self) -> int:
        """The exit status."""

    def __bool__(self) -> bool:
        return not self.status


class Table(Content, Report):
    """The report that is one table.

    >>> from exactprob.display import Number
    >>> print(Table(["query", "value"], [["prob", Number("0.25")]]))
    query  value
    -----  -----
    prob    0.25
    """

    def tables(self) -> Sequence["Table"]:
        return [self]

    def lines(self, format: str = "text") -> Iterator[str]:
        if format not in FORMATS:
            raise unknown("format", format, FORMATS)
        return FORMATS[format](self)


class Tables(Report):
    """Several tables as one report."""

    def __init__(self, tables: Sequence[Table]) -> None:
        self._tables = tables

    def tables(self) -> Sequence[Table]:
        return self._tables
