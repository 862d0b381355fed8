"""The points that several names span. Each name's values may use the others."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import TypeAlias, overload

from exactprob.arithmetic import Value
from exactprob.errors import InputError, LimitError, quoted
from exactprob.syntax.evaluate import read_real
from exactprob.syntax.names import NAME, names_in, substituted, unbound
from exactprob.syntax.parser import MAX_TEXT, Node
from exactprob.syntax.ranges import (
    MAX_HORIZON,
    MAX_POINTS,
    Assigned,
    Values,
    length_of,
    members,
    read_horizon,
    too_many,
)

Point: TypeAlias = Mapping[str, Assigned]
Lets: TypeAlias = Mapping[str, Values]

MAX_NAMES = 50
NO_NAMES: Point = {}


def read_lets(source: object) -> dict[str, Values]:
    """From a mapping of names to their values, or from texts such as "p=0..1:1/10"."""
    if isinstance(source, Mapping):
        pairs = list(source.items())
    else:
        texts = list(source) if isinstance(source, Iterable) and not isinstance(source, str) else [source]
        pairs = [_pair(text) for text in texts if text is not None]
    lets: dict[str, Values] = {}
    for name, values in pairs:
        if not (isinstance(name, str) and re.fullmatch(NAME, name)):
            raise InputError(f"{quoted(name)} cannot be a name, which has letters a to z, digits and _")
        if name in lets:
            raise InputError(f"the name {name} clashes with itself: it is given twice")
        lets[name] = Values.read(name, values)
    if len(lets) > MAX_NAMES:
        raise InputError(f"at most {MAX_NAMES} names may be given")
    return lets


def texts_of(lets: Lets) -> dict[str, str]:
    return {name: values.text for name, values in lets.items()}


def _pair(text: object) -> tuple[str, str]:
    if not (isinstance(text, str) and "=" in text):
        raise InputError(f"let takes a name and its values, as in p=1/3 or t=0..10, not {quoted(text)}")
    name, _, values = text.partition("=")
    return name.strip(), values


def in_order(uses: Mapping[str, Iterable[str]]) -> list[str]:
    """The names as given, but each after those that it uses."""
    ordered: dict[str, None] = {}

    def visit(name: str, path: tuple[str, ...]) -> None:
        if name in path:
            raise InputError(
                f"the name {name} is defined by itself: {' uses '.join([*path[path.index(name) :], name])}"
            )
        if name in uses and name not in ordered:
            for used in sorted(uses[name]):
                visit(used, (*path, name))
            ordered[name] = None

    for name in uses:
        visit(name, ())
    return list(ordered)


def reached(start: Iterable[str], uses: Mapping[str, Iterable[str]]) -> set[str]:
    """These names, those that they use, and so on."""
    found: set[str] = set()
    waiting = list(start)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += uses.get(name, ())
    return found


def expanded(text: str, names: Point, skipped: Container[str] = ()) -> str:
    """The text with these names replaced, and those that they use in turn. Requires that none is defined by itself."""
    if not (used := names_in(text) & names.keys()):
        return text
    longer = substituted(text, {name: expanded(str(names[name]), names, skipped) for name in used}, skipped)
    if len(longer) > MAX_TEXT:
        raise LimitError(f"with its names written out, {quoted(text)} is past the limit of {MAX_TEXT} characters")
    return longer


def _closed(point: Point, node: Node) -> str:
    return expanded(node.text, point)


def _number(point: Point, what: str, node: Node) -> Value:
    if not names_in(node.text):
        return read_real(node, what)
    text = _closed(point, node)
    for name in sorted(names_in(text) - {"pi"}):
        raise InputError(f"{what}: {unbound(name, point)}")
    return read_real(text, what)


class Grid(Sequence[Point]):
    """Every combination of the swept names, the last changing fastest. A point also holds the other names.

    >>> grid = Grid(read_lets(["N=2,3", "m=2..N", "t=N/2"]))
    >>> [place_of(point) for point in grid]
    ['t = N/2, N = 2, m = 2', 't = N/2, N = 3, m = 2', 't = N/2, N = 3, m = 3']

    Of a range of N that ends in inf, the grid has up to `horizons`. With none, such a range is refused.
    """

    def __init__(self, lets: Lets, horizons: int = 0) -> None:
        self.lets, self._horizons = lets, horizons
        self._uses = {name: values.names for name, values in lets.items()}
        order = in_order(self._uses)
        self.swept = tuple(name for name in order if not lets[name].is_single)
        self.fixed = {name: lets[name].definition for name in order if name not in self.swept}
        if "N" in self.fixed and not self.uses("N") & {*self.swept}:
            N = self._checked("N", _closed(self.fixed, lets["N"].items[0]))
            if not lets["N"].names:  # otherwise it follows them
                self.fixed["N"] = N
        self._rows: list[tuple[Assigned, ...]] = [()]
        for name in self.swept:
            self._rows = self._extended(name)
        if not self._rows:
            raise InputError(f"the ranges {'; '.join(str(lets[name]) for name in self.swept)} hold no point")

    @property
    def is_endless(self) -> bool:
        return "N" in self.lets and self.lets["N"].is_endless

    def uses(self, name: str) -> set[str]:
        """The names that its values use, directly or not."""
        return reached(self._uses[name], self._uses)

    def _checked(self, name: str, value: Assigned) -> Assigned:
        if name != "N" or (isinstance(value, int) and value <= MAX_HORIZON):
            return value
        for other in sorted(names_in(value) - {"pi"}) if isinstance(value, str) else ():
            raise InputError(f"N: {unbound(other, self.lets)}")
        return read_horizon(value)

    def _axis(self, name: str, row: Sequence[Assigned]) -> list[Assigned]:
        point = self._point(row)
        stretches = self.lets[name].stretches(partial(_number, point, name), partial(_closed, point))
        if (length := length_of(stretches)) is None:
            if name != "N" or not self._horizons:
                raise InputError(
                    f"{name}: a sweep cannot end in inf. A range of N can, in check, holds, sup, inf and first"
                )
            tried = sum(int(N) <= MAX_HORIZON for N in islice(members(stretches[-1:]), self._horizons))
            length = (length_of(stretches[:-1]) or 0) + tried
        if length > MAX_POINTS:
            raise too_many(name)
        return [self._checked(name, value) for value in islice(members(stretches), length)]

    def _extended(self, name: str) -> list[tuple[Assigned, ...]]:
        shared = None if self.uses(name) & {*self.swept} else self._axis(name, ())
        if shared is not None and len(shared) * len(self._rows) > MAX_POINTS:
            raise too_many("the grid")
        rows: list[tuple[Assigned, ...]] = []
        for row in self._rows:
            rows += [(*row, value) for value in shared or self._axis(name, row)]
            if len(rows) > MAX_POINTS:
                raise too_many("the grid")
        return rows

    def _point(self, row: Sequence[Assigned]) -> Point:
        return self.fixed | dict(zip(self.swept, row))

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Point]:
        return map(self._point, self._rows)

    @overload
    def __getitem__(self, index: int) -> Point: ...
    @overload
    def __getitem__(self, index: slice) -> list[Point]: ...
    def __getitem__(self, index: int | slice) -> Point | list[Point]:
        return [*map(self._point, self._rows[index])] if isinstance(index, slice) else self._point(self._rows[index])


def written(value: Assigned) -> str:
    """A rational as a decimal, if it has a short one.

    >>> from gmpy2 import mpq
    >>> written(mpq(-3, 40)), written(mpq(1, 3)), written(7)
    ('-0.075', '1/3', '7')
    """
    if isinstance(value, str) or value.denominator == 1 or 10**20 % value.denominator:
        return str(value)
    return Value.of(value).decimal(places=20).rstrip("0")


def horizon_of(point: Point) -> int | None:
    """A single N may be an expression in the swept names."""
    if (N := point.get("N")) is None or isinstance(N, int):
        return N
    return read_horizon(expanded(str(N), point))


def place_of(point: Point) -> str:
    return ", ".join(f"{name} = {written(value)}" for name, value in point.items())


def where_in_sweep(point: Point, swept: Sequence[str]) -> str:
    """A point for a message, by its swept names or else by N.

    >>> where_in_sweep({"N": 5, "t": 2}, ["t"]), where_in_sweep({"N": 5, "t": 2}, []), where_in_sweep({}, [])
    ('at t = 2', 'at N = 5', '')
    """
    place = place_of({name: point[name] for name in swept or ["N"] if name in point})
    return place and f"at {place}"


def read_horizons(source: object) -> list[int]:
    """The horizons of a number, of text, or of any iterable of those, in the order given.

    >>> read_horizons("5, 10..30:10, 10^2..10^4:*10")
    [5, 10, 20, 30, 100, 1000, 10000]
    """
    return [int(point["N"]) for point in Grid({"N": Values.read("N", source)})]
