"""Where the numbers stand in a file, judged from its first lines. What could be read in two ways is refused."""

import csv
from collections.abc import Sequence
from typing import NamedTuple

from exactprob.errors import InputError, quoted, unknown
from exactprob.histogram.numerals import MARKS, is_words, marks_of

DELIMITERS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}

HEAD_LINES = 200

_ONE_COLUMN = "\x1f"
"""The delimiter of a file that has none."""

SKIP = "if the line is a title, leave it out with --skip"


class Row(NamedTuple):
    line: int
    fields: list[str]

    def field(self, column: int) -> str:
        return self.fields[column] if column < len(self.fields) else ""

    @property
    def has_number(self) -> bool:
        return any(map(marks_of, self.fields))


class Layout(NamedTuple):
    delimiter: str
    column: int
    width: int
    """The most fields that a row may fill."""
    mark: str
    grouped: bool
    """Whether the other mark is known to separate thousands."""
    above: Sequence[Row]
    """The rows before the data."""
    name: str | None
    """The column's name, if the last of those rows is a header."""
    first: Row


def _rows(head: Sequence[str], delimiter: str, skipped: int) -> list[Row]:
    """The rows that are not empty."""
    reader, rows, line = csv.reader(head, delimiter=delimiter, skipinitialspace=True), [], skipped + 1
    try:
        for fields in reader:
            rows.append(Row(line, [field.strip() for field in fields]))
            line = skipped + reader.line_num + 1
    except csv.Error:
        pass  # The pass over the data names the line, should this be the delimiter.
    return [row for row in rows if any(row.fields)]


def _position(column: str | None, rows: Sequence[Row]) -> int | None:
    """The column's index, if it is given by its number."""
    width = max((len(row.fields) for row in rows), default=0)
    return next((k for k in range(width) if column == str(k + 1)), None)


def _delimiter(head: Sequence[str], skipped: int, column: str | None, decimal: str | None) -> str:
    """The delimiter that shows a number in the most rows. Lines such as 3,14 need a header or an option to decide."""
    tables = {each: _rows(head, each, skipped) for each in ("\t", ";", "|", _ONE_COLUMN, ",")}

    def numbers(each: str) -> int:
        return sum(row.has_number and (len(row.fields) > 1 or each == _ONE_COLUMN) for row in tables[each])

    if (best := max(tables, key=numbers)) != _ONE_COLUMN or decimal == "comma":
        return best
    split = {row.line for row in tables[","] if len(row.fields) > 1}
    doubtful = next((row for row in tables[best] if row.line in split and row.has_number), None)
    if doubtful is None:
        return best
    first = next(row for row in tables[best] if row.has_number)
    header = next((row for row in reversed(tables[best]) if row.line < first.line), None)
    if _position(column, tables[","]) or (header and header.line in split and column != header.field(0)):
        return ","
    if header is None and decimal is None:
        raise InputError(
            f"line {doubtful.line}: {quoted(doubtful.field(0))} may be one number or two columns; give --decimal "
            "comma or --decimal point for one number, or --delimiter comma and --column for two columns"
        )
    return best


def _named(column: str, rows: Sequence[Row]) -> tuple[int, int]:
    """The index of the header among the rows, and of the column in it."""
    for spelling in (str, str.casefold):
        for place, row in enumerate(rows):
            names = [spelling(field) for field in row.fields]
            if spelling(column) not in names:
                continue
            if names.count(spelling(column)) > 1:
                raise InputError(f"line {row.line}: several columns are named {quoted(column)}; give its number")
            # A title of one field may repeat the name of a column.
            if len(names) > 1 or len(rows[-1].fields) == 1 or not any(column in r.fields for r in rows[place + 1 :]):
                return place, names.index(spelling(column))
    start = next((place for place, row in enumerate(rows) if row.has_number), len(rows))
    if start == 0:
        raise InputError(f"no header names a column {quoted(column)}; give the column's number, counted from 1")
    raise unknown("column", column, [quoted(name)[1:-1] for name in rows[start - 1].fields[:50] if name])


def _only_numbers(rows: Sequence[Row], start: int, delimiter: str) -> int:
    """The one column that holds numbers. An unnamed first column beside named ones is an index of rows."""
    header = rows[start - 1] if start else Row(0, [])
    columns = sorted({k for row in rows[start:] for k, field in enumerate(row.fields) if marks_of(field)})
    if len(columns) == 2 and not header.field(0) and columns[0] == 0 and header.field(columns[1]):
        return columns[1]
    if len(columns) > 1:
        names = ", ".join(quoted(header.field(k)) if header.field(k) else str(k + 1) for k in columns[:12])
        commas = "; if the commas are decimal commas, give --decimal comma" * (delimiter == "," and len(columns) == 2)
        raise InputError(
            f"line {rows[start].line}: the columns {names}{', …' * (len(columns) > 12)} hold numbers; "
            f"choose one with --column{commas}"
        )
    return columns[0]


def _mark(data: Sequence[Row], column: int, delimiter: str) -> str:
    """The decimal mark of the first number that shows it. 1,234 shows none, and may only have the usual one."""
    usual = "," if delimiter == ";" else "."
    for row in data:
        if len(marks := marks_of(row.field(column))) == 1:
            return marks[0]
    for row in data:
        if marks_of(text := row.field(column)) and usual not in text and set(text) & set(".,"):
            raise InputError(
                f"line {row.line}: the mark in {quoted(text)} may be a decimal mark or separate thousands; "
                "give the decimal mark with --decimal point or --decimal comma"
            )
    return usual


def _is_grouped(text: str, mark: str) -> bool:
    return marks_of(text) == [mark] and bool(set(text) & ({".", ","} - {mark}))


def _header(above: Sequence[Row], column: int) -> int | None:
    """The last row with a name in the column, unless a row like it stands above: then it is data gone wrong."""
    named = [place for place, row in enumerate(above) if is_words(row.field(column))]
    while len(named) > 1:
        earlier, later = above[named[-2]], above[named[-1]]
        if sum(map(bool, earlier.fields)) < 2 and not any(map(marks_of, later.field(column).split())):
            break
        named.pop()
    return named[-1] if named else None


def find_layout(
    head: Sequence[str], skipped: int, column: str | None, delimiter: str | None, decimal: str | None
) -> Layout:
    """The layout of a file from `head`, its lines after the first `skipped`, and from what the user has stated."""
    separator = DELIMITERS[delimiter] if delimiter else _delimiter(head, skipped, column, decimal)
    rows = _rows(head, separator, skipped)
    start = next((place for place, row in enumerate(rows) if row.has_number), None)
    if start is None:
        example = f"; line {rows[-1].line} is {quoted(head[rows[-1].line - skipped - 1].strip())}" if rows else ""
        spaces = "; for columns between spaces give --delimiter space" * any(
            row.has_number for row in _rows(head[-3:], " ", 0)
        )
        lines = f" in the first {len(head)} lines" * (len(head) == HEAD_LINES)
        raise InputError(f"no number was found{lines}{example}{spaces}")
    index, header = _position(column, rows), None
    if column is not None and index is None:
        header, index = _named(column, rows)
        for row in rows[:header]:
            if len(row.fields) == len(rows[header].fields) and marks_of(row.field(index)):
                raise InputError(f"line {row.line}: {quoted(row.field(index))} stands above the header; {SKIP}")
        width = len(rows[header].fields)
    else:
        index = _only_numbers(rows, start, separator) if index is None else index
        header = _header(rows[:start], index)
        width = len(rows[start if header is None or len(rows[header].fields) == 1 else header].fields)
    if header is None:
        begin = next((place for place in range(start) if len(rows[place].fields) > index), start)
    else:
        begin = header + 1
    if begin == len(rows):
        raise InputError(f"line {rows[-1].line}: no data follow the header")
    mark = MARKS[decimal] if decimal else _mark(rows[begin:], index, separator)
    grouped = decimal is not None or any(_is_grouped(row.field(index), mark) for row in rows[begin:])
    name = None if header is None else rows[header].field(index)
    return Layout(separator, index, width, mark, grouped, rows[:begin], name, rows[begin])
