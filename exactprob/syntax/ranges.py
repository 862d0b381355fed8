"""The values that a name takes: one, a list, or ranges."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice
from typing import NamedTuple, TypeAlias

from gmpy2 import mpq

from exactprob.arithmetic import Value
from exactprob.errors import InputError, LimitError, NotExact, quoted
from exactprob.syntax.commas import refuse_thousands
from exactprob.syntax.evaluate import read_rational, read_real, read_tree, whole
from exactprob.syntax.names import names_in
from exactprob.syntax.parser import Node, parse, parse_list

MAX_HORIZON = 10**100
MAX_POINTS = 1_000_000
"""The most values of one name, and the most points of a grid or a scan."""

Assigned: TypeAlias = int | mpq | str
"""What a name stands for: a rational, or the text of an expression."""
Reader: TypeAlias = Callable[[Node], Value]

_WHOLE_NAMES = ("N", "m")


def read_horizon(source: object) -> int:
    """One N, from text or a number."""
    if type(source) is int and 1 <= source <= MAX_HORIZON:
        return source
    return whole(read_rational(source, "N"), "N", 1, MAX_HORIZON)


def too_many(what: str) -> LimitError:
    return LimitError(f"{what} is past the limit of {MAX_POINTS} points; use a step, as in 1..10^9:10^6")


class Progression(NamedTuple):
    """Rising rationals with a constant difference or, if `geometric`, a constant ratio. A length of None is endless."""

    start: mpq
    step: mpq
    geometric: bool
    length: int | None

    def term(self, index: int) -> mpq:
        return self.start * self.step**index if self.geometric else self.start + self.step * index

    def terms(self) -> Iterator[int | mpq]:
        if not self.geometric and self.start.denominator == self.step.denominator == 1:
            start, step = int(self.start), int(self.step)
            return count(start, step) if self.length is None else iter(range(start, start + step * self.length, step))
        return map(self.term, count() if self.length is None else range(self.length))

    def holds(self, number: mpq) -> bool:
        if self.geometric:
            return next((term for term in self.terms() if term >= number), None) == number
        index = (number - self.start) / self.step
        return index.denominator == 1 and index >= 0 and (self.length is None or index < self.length)


def is_endless(item: Node) -> bool:
    return item.kind == "range" and item.args[1].text == "inf"


def _tree(source: object, name: str) -> Node:
    if node := read_tree(source):
        return node
    number = read_real(source, name)
    return (
        parse(number.exact_text())
        if number.constant is None
        else Node("number", number.constant, (), str(number.constant))
    )


def _refuse_misspellings(name: str, texts: list[str]) -> None:
    for text in texts:
        if re.search(r",\s*0[0-9]", text):
            raise InputError(f"{name}: a comma separates values; for {quoted(text)} write 1000, 1_000 or 10^3")
        if name in _WHOLE_NAMES and re.search(r"[0-9]\.000(?![0-9]*[eE])", text):
            raise InputError(f"{name}: a point does not group digits; for {quoted(text)} write 1000, 1_000 or 10^3")
        if text.rstrip().endswith("..") or (name == "N" and text.strip().lower() == "all"):
            raise InputError(f"{name}: a range needs both ends; for all further values, write one such as 1..inf")
        if found := re.search(r"(?:^|[,\[])\s*([0-9]+(-[0-9]+|(:[0-9]+)+))\s*(?:$|[,\]])", text):
            raise InputError(f"{name}: {quoted(found[1])} looks like a range, which is written 25..1600 or 25..1600:25")
    refuse_thousands([part for text in texts for part in f" {text}".split(",")])


class Values(NamedTuple):
    """A name, and the numbers and ranges that were typed for it. They may use other names."""

    name: str
    items: tuple[Node, ...]

    @staticmethod
    def read(name: str, source: object) -> Values:
        """From a number, text, a tree, or any iterable of those."""
        if isinstance(source, Values):
            return source
        if isinstance(source, Node):
            return Values(name, source.args if source.kind == "list" else (source,))._checked()
        several = isinstance(source, Iterable) and not isinstance(source, str) and getattr(source, "ndim", 1) != 0
        given = list(islice(source, MAX_POINTS + 1)) if isinstance(source, Iterable) and several else [source]
        if len(given) > MAX_POINTS:
            raise too_many(name)
        _refuse_misspellings(name, [each for each in given if isinstance(each, str)])
        items = (parse_list(each) if isinstance(each, str) else [_tree(each, name)] for each in given)
        return Values(name, tuple(item for each in items for item in each))._checked()

    def _checked(self) -> Values:
        if not self.items:
            raise InputError(f"{self.name}: no value is given")
        for item in self.items:
            if item.kind == "keyword" or (item.kind == "relation" and item.head == ("=",)):
                raise InputError(
                    f"{self.name}: {quoted(item.text)} is not a number or a range; repeat --let for each name"
                )
            if item.is_statement or item.kind == "list":
                raise InputError(f"{self.name}: {quoted(item.text)} is not a number or a range")
        if any(map(is_endless, self.items[:-1])):
            raise InputError(f"{self.name}: nothing can follow a range that ends in inf")
        return self

    @property
    def text(self) -> str:
        return ", ".join(item.text for item in self.items)

    def __str__(self) -> str:
        return f"{self.name}={self.text}"

    @property
    def names(self) -> frozenset[str]:
        """Those that it uses."""
        return frozenset().union(*(names_in(item.text) for item in self.items if item.kind != "number")) - {"inf"}

    @property
    def is_single(self) -> bool:
        return len(self.items) == 1 and self.items[0].kind != "range"

    @property
    def is_endless(self) -> bool:
        return is_endless(self.items[-1])

    @property
    def definition(self) -> Assigned:
        """What a name with a single value stands for. It follows the names that it uses."""
        return self.items[0].head if self.items[0].kind == "number" else self.items[0].text

    def _rational(self, node: Node, what: str, read: Reader) -> mpq:
        try:
            return read(node).rational()
        except NotExact:
            raise InputError(f"{self.name}: {what} must be rational, and {quoted(node.text)} is not") from None

    def _check_unit_step(self, item: Node) -> None:
        """A range with no step counts in ones, which nobody means by 0..1 or 0.1..0.9."""
        start, stop = item.args
        if self.name in _WHOLE_NAMES or names_in(item.text):
            return
        ends = [read_real(end, self.name).constant for end in (start, stop)]
        if ends == [0, 1] or any(end is None or end.denominator != 1 for end in ends):
            raise InputError(f"{self.name}: the range {quoted(item.text)} needs a step, as in {item.text}:1/100")

    def progression(self, item: Node, read: Reader) -> Progression:
        """The numbers of one range. It may be empty only if it uses other names."""
        geometric = item.head == "*"
        start = self._rational(item.args[0], "the start of a range", read)
        if len(item.args) == 2:
            self._check_unit_step(item)
        step = self._rational(item.args[2], "the step of a range", read) if item.args[2:] else mpq(1)
        if self.name in _WHOLE_NAMES:
            whole(start, self.name, 1, MAX_HORIZON)
            whole(step, f"the {'factor' if geometric else 'step'} of a range", 2 if geometric else 1, MAX_HORIZON)
        if step <= 0 or (geometric and (step <= 1 or start <= 0)):
            raise InputError(f"{self.name}: the range {quoted(item.text)} must rise")
        if is_endless(item):
            return Progression(start, step, geometric, None)
        stop = read(item.args[1])
        if stop < start and not names_in(item.text):
            raise InputError(f"{self.name}: the range {quoted(item.text)} is empty, as it ends before it starts")
        if not abs(stop) <= Value.of(MAX_HORIZON):
            raise LimitError(f"{self.name} is past the limit of 1e+100")
        if not geometric:
            return Progression(start, step, False, max(math.floor((stop - start) / step) + 1, 0))
        endless = Progression(start, step, True, None)
        for length, term in enumerate(islice(endless.terms(), 10_000)):
            if stop < term:
                return endless._replace(length=length)
        raise LimitError(f"{self.name}: a range with a factor is past the limit of 10000 values")

    def stretches(self, read: Reader, closed: Callable[[Node], Assigned]) -> list[Progression | Assigned]:
        """Each item worked out. `closed` gives what a number that is not plainly rational stands for."""

        def worked_out(item: Node) -> Progression | Assigned:
            if item.kind == "range":
                return self.progression(item, read)
            number = item.head if item.kind == "number" else read(item).constant
            return closed(item) if number is None else number

        return [worked_out(item) for item in self.items]


def length_of(stretches: Iterable[Progression | Assigned]) -> int | None:
    """None if they are endless."""
    lengths = [each.length if isinstance(each, Progression) else 1 for each in stretches]
    return None if None in lengths else sum(filter(None, lengths))


def members(stretches: Iterable[Progression | Assigned]) -> Iterator[Assigned]:
    for each in stretches:
        yield from each.terms() if isinstance(each, Progression) else [each]
