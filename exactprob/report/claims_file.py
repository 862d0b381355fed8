"""A claims file: models, claims, tables whose cells are claims, and statements that are left unchecked."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from exactprob.api import PAPER
from exactprob.display import Cell, Number, Table, Tex, own_latex
from exactprob.engines import Planning
from exactprob.errors import InputError, LimitError, quoted, unknown, within
from exactprob.report.claim import CLAIM, Claim, Models, read_claim, read_grid
from exactprob.report.keys import FLAG, NUMBER, TABLE, TABLES, TEXT, Kind, checked, distinct, listed
from exactprob.report.notation import formula, heading, powers
from exactprob.syntax import read_horizon, read_toml
from exactprob.syntax.grid import Grid, Point, read_lets, texts_of, written
from exactprob.syntax.ranges import MAX_POINTS, Values

MAX_CLAIMS = 20_000
"""The most claims in one file, counting each cell and each value of a list of horizons."""

_FILE = {"title": TEXT, "models": TABLE, "claims": TABLES, "tables": TABLES, "unchecked": TABLES}
_UNCHECKED = {"name": TEXT, "section": NUMBER, "statement": TEXT, "reason": TEXT}
_SHARED = {key: kind for key, kind in CLAIM.items() if key != "printed"}
_AXIS = Kind("one key with its values, as in { N = [25, 100] }, or a list of tables of keys", (dict,), (dict,))
_TABLE = {
    **_SHARED,
    "caption": TEXT,
    "corner": TEXT,
    "tex": FLAG,
    "float": FLAG,
    "placement": TEXT,
    "rows": _AXIS,
    "columns": _AXIS,
    "printed": Kind("a list that has a list for each row", (), (list,)),
}
_PARAMETERS = ("N", "m", "let", "delta", "C", "C0")
_FORMULAS = (*_PARAMETERS, "query", "where", "window", "prior")
"""The keys whose values are mathematics."""

_ESCAPED = re.compile(r"[\a\b\f\v\x1b]|(?<![\n\t])\t(?=[a-z])|\r(?!\n)|\n(u|e|eq|ot|otin|abla)(?![A-Za-z])")
r"""What TOML makes of \beta, \frac, \times, \rho or \nu between double quotes."""


class Line(NamedTuple):
    """A row or a column: its part of each cell's key, its heading, and the keys that it gives its cells."""

    name: str
    head: Cell
    keys: Mapping[str, Any]


class Sheet(NamedTuple):
    """A table of a claims file. Its cells run row by row."""

    name: str
    caption: str
    note: str
    corner: str
    rows: Sequence[Line]
    columns: Sequence[Line]
    cells: Sequence[Claim]
    placement: str
    bare: bool
    """Whether its LaTeX is the tabular alone."""

    def table(self, cells: Iterable[Cell]) -> Table:
        """The table in its own shape, with these cells row by row."""
        rest = iter(cells)
        rows = [[row.head, *(next(rest) for _ in self.columns)] for row in self.rows]
        heads = [self.corner, *(column.head for column in self.columns)]
        label = f"tab:{self.name}" if self.caption else ""
        return Table(heads, rows, self.caption, [self.note] if self.note else [], label, placement=self.placement)

    def places(self) -> Iterator[tuple[Line, Line, Claim]]:
        return ((row, column, cell) for (row, column), cell in zip(product(self.rows, self.columns), self.cells))


class ClaimsFile(NamedTuple):
    title: str
    sheets: Sequence[Sheet]
    claims: Sequence[Claim]
    unchecked: Sequence[Mapping[str, Any]]

    @property
    def every_claim(self) -> list[Claim]:
        return [*(cell for sheet in self.sheets for cell in sheet.cells), *self.claims]


def _too_many() -> LimitError:
    return LimitError(
        f"the file is past the limit of {MAX_CLAIMS} claims and cells, or of {MAX_POINTS} horizons in all; "
        "a long range of N goes with holds or trend, and not with a cited query"
    )


def _place(kind: str, keys: Mapping[str, Any], number: int) -> str:
    return f"{kind} {quoted(keys['name'])}" if isinstance(keys.get("name"), str) else f"{kind} number {number}"


def _at_point(keys: Mapping[str, Any], swept: Point) -> dict[str, Any]:
    """The keys with these values in place of their ranges."""
    texts = {name: written(value) for name, value in swept.items()}
    own: dict[str, str] = {name: texts.pop(name) for name in ("N", "m") if name in texts}
    return {**keys, **own, "let": read_lets(keys.get("let")) | texts} if texts else {**keys, **own}


def _claims(keys: Mapping[str, Any], models: Models, planning: Planning) -> Iterator[Claim]:
    """The claims of one entry. A query at several points is a value at each, named as in split/25."""
    if "query" not in checked(keys, CLAIM, "name") or "trend" in keys:
        yield read_claim(keys, models, planning)
        return
    grid = read_grid(keys, models.named[models.resolve(keys)])
    if len(grid) == 1 and not ("N" in keys and isinstance(keys.get("printed"), list)):
        yield read_claim(keys, models, planning, grid)
        return
    if "printed" in keys and len(listed(keys["printed"])) != len(grid):
        raise InputError(f"printed must be a list with one value for each of the {len(grid)} horizons or points")
    if len(grid) > MAX_CLAIMS:
        raise _too_many()
    value = {key: keys[key] for key in keys if "holds" not in keys or key not in ("holds", "expect", "note")}
    for place, point in enumerate(grid):
        swept = {name: point[name] for name in grid.swept or ["N"]}
        own = {"name": "/".join([keys["name"], *map(written, swept.values())])}
        own |= {"printed": keys["printed"][place]} if "printed" in keys else {}
        yield read_claim(_at_point(value, swept) | own, models, planning)._replace(swept=True)
    if "holds" in keys:
        yield read_claim({key: keys[key] for key in keys if key not in ("query", "printed")}, models, planning)


def _axis_values(key: str, source: Any) -> list[Any]:
    """What one key is in each row or column. Ranges are written out."""
    if key == "let" and isinstance(source, dict):
        points = Grid(read_lets(source))[: MAX_CLAIMS + 1]
        return [{name: written(point[name]) for name in source} for point in points]
    if key == "N" or (key == "m" and ".." in str(source)):
        return [written(point[key]) for point in Grid({key: Values.read(key, checked({key: source}, CLAIM)[key])})]
    return listed(source)


def _latex(source: str) -> str:
    """A text of a table that has tex = true."""
    if _ESCAPED.search(source):
        raise InputError(f"in {quoted(source)}, TOML has read a backslash as an escape; put LaTeX in single quotes")
    unescaped = re.sub(r"(?s)\\.", "", source)
    if "%" in unescaped.rpartition("\n")[2]:
        raise InputError(rf"in {quoted(source)}, % would begin a comment in LaTeX; write \%")
    if unescaped.count("$") % 2 or unescaped.count("{") != unescaped.count("}"):
        raise InputError(f"{quoted(source)} is not whole LaTeX: a dollar sign or a brace lacks its partner")
    return own_latex(source)


def _typed_powers(keys: Mapping[str, Any]) -> Mapping[str, Number]:
    """Of the first key of an axis or a line, as the file has it."""
    key = next((key for key in keys if key not in ("name", "head")), "")
    if key == "let" and len(lets := read_lets(keys[key])) == 1:
        return powers(*lets.values())
    return powers(Values.read(key, keys[key])) if key in ("N", "m") else {}


def _varied(keys: Mapping[str, Any]) -> str:
    """A line's first key or, if that is `let`, its names."""
    leading = next(iter(keys), "")
    return ", ".join(keys["let"]) if leading == "let" else leading


def _as_equation(head: Cell, keys: Mapping[str, Any]) -> Cell:
    """A column's value with its name, such as N = 50, in LaTeX. The corner does that for the rows."""
    name = formula(_varied(keys))
    if next(iter(keys), "") not in _PARAMETERS or not isinstance(name, Tex):
        return head
    left = name.latex.strip("$")
    if isinstance(head, Number):
        return Number(head.text, f"{left} = {head.latex}")
    return Tex(head, f"${left} = {head.latex.removeprefix('$')}") if isinstance(head, Tex) else head


def _lines(axis: Any, what: str, own_head: Callable[[str], str]) -> list[Line]:
    """Rows or columns. Unless it says otherwise, each is headed by the value of its first key, and named after it."""
    typed: Mapping[str, Number] = {}
    if isinstance(axis, dict):
        if len(axis) != 1:
            raise InputError(f"{what}s must be {_AXIS.description}")
        [(key, values)] = axis.items()
        entries = [{key: value} for value in _axis_values(key, values)[: MAX_CLAIMS + 1]]
        axis, typed = entries, _typed_powers(axis)
    if not axis:
        raise InputError(f"it has no {what}s")
    lines = []
    for number, stated in enumerate(axis, 1):
        keys = {key: stated[key] for key in stated if key not in ("name", "head")}
        with within(_place(what, stated, number)):
            checked(stated, {**_SHARED, "head": TEXT})
            keys |= {"N": read_horizon(keys["N"])} if "N" in keys else {}
            keys |= {"let": texts_of(read_lets(keys["let"]))} if "let" in keys else {}
        leading = next(iter(keys.values()), number)
        first = ", ".join(
            map(str, leading.values() if isinstance(leading, dict) and "let" in keys else listed(leading))
        )
        name = stated.get("name") or re.sub(r"[^\w.+-]+", "-", first).rstrip("-")
        head: Cell = first
        if "head" in stated:
            head = own_head(stated["head"])
        elif re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", first):
            head = (typed or _typed_powers(stated)).get(first, Number(first))
        elif next(iter(keys), "") in _FORMULAS:
            head = formula(first)
        if what == "column" and "head" not in stated:
            head = _as_equation(head, keys)
        lines.append(Line(name, head, keys))
    distinct([line.name for line in lines], f"{what}s")
    return lines


def _cell_keys(table: Mapping[str, Any], row: Line, column: Line) -> dict[str, Any]:
    """The table's keys, replaced by the row's and the column's. Digits replace places, and the other way round."""
    first, second = ([*(line.keys.keys() - {"let"}), *line.keys.get("let", ())] for line in (row, column))
    if both := sorted({*first} & {*second}):
        raise InputError(f"its row and its column both set {both[0]}")
    own = {**row.keys, **column.keys}
    if "let" in own:
        own["let"] = {**read_lets(table.get("let")), **row.keys.get("let", {}), **column.keys.get("let", {})}
    left_out = ("note", "printed", *(("digits", "places") if own.keys() & {"digits", "places"} else ()))
    return {key: table[key] for key in table if key in CLAIM and key not in left_out} | own


def _placement(keys: Mapping[str, Any]) -> str:
    placement = keys.get("placement", "")
    if placement and not keys.get("float", True):
        raise InputError("placement says where a float goes, so it does not go with float = false")
    if placement and not re.fullmatch(r"H|!?[htbp]+!?", placement):
        raise InputError(f'placement takes letters of LaTeX, such as "htbp", "!t" or "H", not {quoted(placement)}')
    return placement


def _sheet(keys: Mapping[str, Any], models: Models, planning: Planning) -> Sheet:
    name = checked(keys, _TABLE, "name", "rows", "columns")["name"]
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}", name) or name.lower() in ("values", "certificate"):
        raise InputError(
            "its name is also its files', so takes letters, digits, - and _, and is not values or certificate"
        )
    text = _latex if keys.get("tex") else str
    own_head = _latex if keys.get("tex") else partial(heading, names=read_lets(keys.get("let")))
    rows, columns = _lines(keys["rows"], "row", own_head), _lines(keys["columns"], "column", own_head)
    if len(rows) * len(columns) > MAX_CLAIMS:
        raise _too_many()
    printed = keys.get("printed", [[""] * len(columns)] * len(rows))
    if [len(line) for line in printed] != [len(columns)] * len(rows):
        raise InputError(f'printed must have {len(rows)} rows of {len(columns)} values; "" leaves a cell unchecked')
    cells = []
    for row, line in zip(rows, printed):
        for column, stated in zip(columns, line):
            own = {"name": f"{name}/{row.name}/{column.name}"} | ({} if stated == "" else {"printed": stated})
            with within(f"cell {quoted(own['name'])}"):
                cell = read_claim(checked(_cell_keys(keys, row, column) | own, CLAIM, "query"), models, planning)
                if len(cell.grid) > 1:
                    raise InputError('a cell has one N and one m; vary a name along an axis, as in rows.N = "25, 100"')
            cells.append(cell._replace(swept=True))
    varied = _varied(rows[0].keys)
    corner = formula(varied) if next(iter(rows[0].keys), "") == "let" else heading(varied)
    if "corner" in keys:
        corner = own_head(keys["corner"])
    caption, note = text(keys.get("caption", "")), text(keys.get("note", ""))
    return Sheet(name, caption, note, corner, rows, columns, cells, _placement(keys), not keys.get("float", True))


def read_claims(path: str | os.PathLike[str], planning: Planning) -> ClaimsFile:
    """Read and check a whole claims file. Nothing is computed yet."""
    document = read_toml(path)
    with within(str(path)):
        stated = checked(document, _FILE).get("models", {})
        checked(stated, dict.fromkeys(stated, TABLE))

    @cache
    def source(name: str) -> Mapping[str, Any]:
        if name not in stated and name.endswith(".toml") and name.isprintable():
            return read_toml(Path(path).parent / name)
        known = stated if name in stated else read_toml(PAPER)["models"] | stated
        if name not in known:
            raise unknown("model", name, known)
        return known[name]

    models = Models(source)
    for name in stated:
        models.resolve({"model": name})
    sheets: list[Sheet] = []
    claims: list[Claim] = []
    count = horizons = 0

    def counted(more: Sequence[Claim]) -> Sequence[Claim]:
        nonlocal count, horizons
        count, horizons = count + len(more), horizons + sum(len(claim.grid) for claim in more)
        if count > MAX_CLAIMS or horizons > MAX_POINTS:
            raise _too_many()
        return more

    for number, keys in enumerate(document.get("tables", []), 1):
        with within(_place("table", keys, number)):
            sheets.append(_sheet(keys, models, planning))
        counted(sheets[-1].cells)
    for number, keys in enumerate(document.get("claims", []), 1):
        with within(_place("claim", keys, number)):
            claims += counted([*_claims(keys, models, planning)])
    for number, keys in enumerate(document.get("unchecked", []), 1):
        with within(_place("unchecked statement", keys, number)):
            checked(keys, _UNCHECKED, "statement", "reason")
    file = ClaimsFile(document.get("title", ""), sheets, claims, document.get("unchecked", []))
    if not file.every_claim:
        raise InputError(f"{path} has no [[claims]] and no [[tables]], so there is nothing to audit")
    distinct([sheet.name.lower() for sheet in sheets], "tables")
    distinct([keys["name"] for keys in document.get("claims", [])], "claims")
    distinct([claim.name for claim in file.every_claim], "claims or cells")
    return file
