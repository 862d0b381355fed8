"""The expansion of a query in N, as a report."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from gmpy2 import mpq

from exactprob.arithmetic import Value, check_rounding, judge
from exactprob.asymptotics import Expansion, NotUniform, Order, Scale, Unidentified, expansions
from exactprob.asymptotics.lattice import Horizons
from exactprob.asymptotics.text import monomial, nonzero, number, written
from exactprob.display import Cell, Report, Table, number_or_text
from exactprob.errors import ExactprobError, InputError, quoted
from exactprob.queries import Scope
from exactprob.queries.expansions import expanded, family_of
from exactprob.syntax import Node, read_integer, read_rational

MAX_ORDER = 8
_SPARE_DEPTHS = (1, 3, 5)
"""Terms that cancel use up depth."""
_LONGEST_FORM = 50


class Part(NamedTuple):
    horizons: Horizons
    expansion: Expansion


def _exact(c: Value) -> Cell:
    """Only a coefficient whose ball is exact, or whose form has no root of a polynomial, is likely to be short."""
    with suppress(ExactprobError):
        if c.constant is not None or not c.form().atoms():
            return text if len(text := c.exact_text()) <= _LONGEST_FORM else None
    return None


class Series(Report):
    """An expansion for each class of horizons whose window holds a type. It prints as a report."""

    def __init__(self, query: str, parts: Sequence[Part], digits: int) -> None:
        self.query, self.parts, self.digits = query, parts, digits

    def coefficient(self, power: object, log: object = 0) -> Value:
        """That of N^power·log(N)^log, beside any exponential factor. It must be the same at every horizon."""
        order = Order(read_rational(power, "the power of N"), read_rational(log, "the power of log(N)"))
        for _, x in self.parts:
            if x.remainder and (order < x.remainder.order or (order == x.remainder.order and x.remainder.bound > 0)):
                raise InputError(f"the term in {monomial(order)} is past this expansion; ask for a higher order")
        first, *others = (x.coefficient(order) for _, x in self.parts)
        follows_offset = any(term[0] == order and term[1] for _, x in self.parts for term in nonzero(x.terms))
        if follows_offset or not all(judge(first, "=", other).holds for other in others):
            raise InputError(f"the term in {monomial(order)} follows the lattice of sums, so it has no one coefficient")
        return first

    def _rows(self, x: Expansion) -> Iterator[list[Cell]]:
        for part, terms in (("exponent", x.exponent), ("series", x.terms)):
            for order, degree, c in nonzero(terms):
                yield [part, monomial(order, degree), number_or_text(number(c, self.digits)), _exact(c)]

    def _table(self, classes: Sequence[Horizons], x: Expansion) -> Table:
        lattice = classes[0].lattice
        follows_offset = any(degree for terms in (x.exponent, x.terms) for _, degree, _ in nonzero(terms))
        where, notes = "", [f"{self.query} = {written(x, 6)}"]
        if follows_offset or len(classes) < len([*lattice.classes()]):
            where = f", for {' or '.join(map(str, classes))}"
            notes += filter(None, [lattice.legend])
        heads = ["part", "term", "coefficient", "exact"]
        return Table(heads, list(self._rows(x)), f"{self.query} as N grows{where}", notes, wrap=True)

    def tables(self) -> list[Table]:
        """Classes whose expansions read alike share a table."""
        alike: dict[str, list[Part]] = {}
        for part in self.parts:
            alike.setdefault(written(part.expansion, self.digits), []).append(part)
        return [self._table([part.horizons for part in parts], parts[0].expansion) for parts in alike.values()]


def _last(x: Expansion, order: int) -> Order:
    """The least order that is asked for: every logarithm goes with its power of N."""
    return Order(x.leading_order.power - order, mpq(-(10**6)))


def series(scope: Scope, node: Node, order: object, digits: int) -> Series:
    """To `order` powers of N below the leading term, or as far as terms are known."""
    depth = read_integer(order, "the order", 0, MAX_ORDER)
    check_rounding(digits)
    family = family_of(scope, node)
    parts: list[Part] = []
    for spare in _SPARE_DEPTHS:
        try:
            found = [*map(Part._make, expansions(family, partial(expanded, scope, node), Scale(None, depth + spare)))]
        except NotUniform as doubt:
            reason = doubt
            continue
        stalled = [x.remainder and x.remainder.order for _, x in found] == [
            x.remainder and x.remainder.order for _, x in parts
        ]
        parts = found
        if stalled or all(not x.remainder or (x.terms and x.remainder.order < _last(x, depth)) for _, x in parts):
            break
    if not parts:
        raise Unidentified(f"no expansion is found for {quoted(node.text)}: {reason}")
    return Series(node.text, [Part(horizons, x.through(_last(x, depth))) for horizons, x in parts], digits)
