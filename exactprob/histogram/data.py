"""The points of a file or of an iterable, in one pass and in constant memory. Nothing is left out unannounced."""

import csv
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import chain, islice
from typing import NamedTuple, TextIO, TypeAlias

from exactprob.arithmetic import Value
from exactprob.errors import ExactprobError, InputError, LimitError, quoted, unknown
from exactprob.histogram.cells import Grid, Point, Tally
from exactprob.histogram.layout import DELIMITERS, HEAD_LINES, SKIP, Layout, find_layout
from exactprob.histogram.numerals import MARKS, Numerals, is_missing
from exactprob.syntax import read_integer

Source: TypeAlias = str | os.PathLike[str] | int | TextIO
"""A path, a file descriptor or an open text file."""

MAX_LINE = 100_000

_SUMMARY = re.compile(r"\s*((grand |sub)?totals?|sum|mean|average)\s*:?\s*", re.IGNORECASE)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def tally_numbers(data: Iterable[object], grid: Grid) -> Tally:
    """The tally of any library's numbers. A float means its shortest decimal."""
    if isinstance(data, str | bytes | Mapping) or not isinstance(data, Iterable):
        raise InputError("the data must be an iterable of numbers; see Histogram.from_file and Histogram.from_counts")
    place, item, read = 0, None, Numerals().read

    def points() -> Iterator[Point]:
        nonlocal place, item
        for place, item in enumerate(data):
            try:
                if isinstance(item, float):
                    yield read(float.__repr__(item))
                else:
                    number = Value.of(item).rational()
                    yield int(number.numerator), int(number.denominator)
            except ExactprobError as error:
                raise type(error)(f"item {place} of the data: {error}") from None

    return grid.tally(points(), lambda: f"item {place} of the data, {quoted(Value.of(item).exact_text())},")


class Dialect(NamedTuple):
    """What the user states about a file. The rest is judged from its first lines."""

    column: str | int | None = None
    delimiter: str | None = None
    decimal: str | None = None
    skip: int | str = 0
    skip_missing: bool = False
    encoding: str = "utf-8-sig"


def _lines(file: TextIO) -> Iterator[str]:
    for number, line in enumerate(iter(partial(file.readline, MAX_LINE + 3), ""), 1):
        if len(line) > MAX_LINE and len(line.rstrip("\r\n")) > MAX_LINE:
            raise LimitError(f"line {number} is past the limit of {MAX_LINE} characters")
        yield line


class _Column:
    """The numbers of one column, and an account of every line that gives none."""

    def __init__(self, lines: Iterator[str], layout: Layout, dialect: Dialect) -> None:
        self.layout, self.dialect = layout, dialect
        self.rows = csv.reader(lines, delimiter=layout.delimiter, skipinitialspace=True, strict=True)
        self.row: list[str] = []
        self.empty = self.missing = 0

    @property
    def line(self) -> int:
        return self.layout.first.line - 1 + self.rows.line_num

    def current(self) -> str:
        return f"line {self.line}: {quoted(self.row[self.layout.column].strip())}"

    def points(self) -> Iterator[Point]:
        column, width = self.layout.column, self.layout.width
        read = Numerals(self.layout.mark, grouped=self.layout.grouped).read
        try:
            for row in self.rows:
                if len(row) > width and any(map(str.strip, row[width:])):
                    commas = "; a number with a decimal comma needs quotes" * (self.layout.delimiter == ",")
                    raise InputError(f"line {self.line} has {len(row)} fields, not {width}{commas}")
                try:
                    point = read(row[column])
                except (IndexError, ExactprobError) as error:
                    self._pass_over(row, error)
                else:
                    self.row = row
                    yield point
        except csv.Error as error:
            raise InputError(f"line {self.line}: a quote here or above is not closed properly ({error})") from None
        labels = {field.strip() for field in self.row if _SUMMARY.fullmatch(field)} - {*self.layout.first.fields}
        if labels:
            raise InputError(f"the last row, up to line {self.line}, is labelled {quoted(min(labels))}; remove it")

    def _pass_over(self, row: list[str], error: Exception) -> None:
        """Count a row that may be left out, and refuse any other."""
        text = row[self.layout.column].strip() if self.layout.column < len(row) else ""
        named = self.layout.name is not None and self.dialect.column is not None
        title = f"; {SKIP} {self.line}" * (self.line == self.layout.first.line and not named)
        if not any(map(str.strip, row)):
            self.empty += 1
        elif not is_missing(text):
            raise type(error)(f"line {self.line}: {error}{title}") from None
        elif self.dialect.skip_missing:
            self.missing += 1
        else:
            shown = f" ({quoted(text)})" if text else ""
            raise InputError(
                f"line {self.line}: the value is missing{shown}; --skip-missing leaves such rows out{title}"
            ) from None

    def account(self, n: int) -> str:
        """How the file was read, or nothing if it is a bare list of numbers."""
        layout, above = self.layout, list(self.layout.above)
        source = f" from column {layout.column + 1}" * (layout.width > 1) + " with decimal commas" * (
            layout.mark == ","
        )
        parts = [f"line {above.pop().line} is the header, {quoted(layout.name)}"] if layout.name else []
        if above:
            parts.append(f"{counted(len(above), 'title line')} left out, from {quoted(max(above[0].fields, key=len))}")
        for count, noun, fate in (
            (self.empty, "empty row", "left out"),
            (self.missing, "row", "with a missing value left out"),
            (self.rows.line_num - n - self.empty - self.missing, "line break", "inside quotes"),
        ):
            parts += [f"{counted(count, noun)} {fate}"] * (count > 0)
        return "; ".join([f"read {counted(n, 'number')}{source}", *parts]) if parts or source else ""


def _opened(source: Source, encoding: str) -> AbstractContextManager[TextIO]:
    if not isinstance(source, str | os.PathLike | int):
        if not (hasattr(source, "readline") and source.readline(0) == ""):
            raise InputError("give a path, or a file that is open as text")
        return nullcontext(source)
    # A byte that is not of the encoding does no harm in a title or another column, and is no digit in the data.
    return open(source, encoding=encoding, errors="replace", newline="", closefd=not isinstance(source, int))


def _tally_lines(lines: Iterator[str], grid: Grid, dialect: Dialect) -> tuple[Tally, str]:
    skipped = sum(1 for _ in islice(lines, read_integer(dialect.skip, "the lines to skip", 0, 10**18)))
    head = list(islice(lines, HEAD_LINES))
    for number, line in enumerate(head, skipped + 1):
        if "\0" in line:
            raise InputError(f"line {number} is not text in this encoding; save it as CSV, or try --encoding utf-16")
    name = None if dialect.column is None else str(dialect.column).strip()
    layout = find_layout(head, skipped, name, dialect.delimiter, dialect.decimal)
    column = _Column(chain(head[layout.first.line - skipped - 1 :], lines), layout, dialect)
    tally = grid.tally(column.points(), column.current)
    return tally, column.account(sum(tally.counts))


def tally_file(source: Source, grid: Grid, dialect: Dialect) -> tuple[Tally, str]:
    """The tally of a file's column, and an account of how it was read."""
    for kind, given, known in (("delimiter", dialect.delimiter, DELIMITERS), ("decimal mark", dialect.decimal, MARKS)):
        if given is not None and given not in known:
            raise unknown(kind, str(given), known)
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else "the input"
    try:
        with _opened(source, dialect.encoding) as file:
            return _tally_lines(_lines(file), grid, dialect)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None
    except ExactprobError as error:
        raise type(error)(f"{name}: {error}") from None
    except (UnicodeError, LookupError) as error:
        raise InputError(f"cannot decode {name}: {error}") from None
