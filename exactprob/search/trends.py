"""Proofs, from structure alone, that an expression or a statement is monotone in one name.

A probability is monotone if its event is, along a coupling of the draws. More draws extend the same sequence, so no
count falls. A coin with better odds turns some tails into heads, and no head into a tail. Under such a coupling a
statistic has a trend as any other part has, and the same rules carry it up to the event.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from exactprob.arithmetic import Value
from exactprob.errors import ExactprobError
from exactprob.model import Sampling, indicator, read_function
from exactprob.model.degrees import is_extreme
from exactprob.model.language import outermost
from exactprob.queries import Scope
from exactprob.queries.record import Draws
from exactprob.search.dependence import Dependence, prior_family
from exactprob.syntax import Algebra, Node, fold, parse, read_tree
from exactprob.syntax.names import names_in
from exactprob.syntax.ranges import Assigned

_RISING = ("sqrt", "exp", "log", "ln", "erf", "floor", "ceil", "Phi", "Phiinv")
_TWO_WEIGHTS = ("beta", "urn", "dirichlet", "categorical", "proportional")


class _Unproved(Exception):
    """Some part has no trend that the rules can show."""


class Trend(NamedTuple):
    direction: int
    """1 if it never falls, -1 if it never rises, and 0 if it does neither."""
    sign: int = 0
    """1 if it is never negative, -1 if it is never positive, and 0 if that is not known."""
    value: Value | None = None
    most: int | None = None
    """A number that it never exceeds, if one is known."""

    def __neg__(self) -> Trend:
        return Trend(-self.direction, -self.sign, None if self.value is None else -self.value)


def _agreed(directions: Iterable[int]) -> int:
    if len(moving := set(directions) - {0}) > 1:
        raise _Unproved
    return moving.pop() if moving else 0


def _scaled(direction: int, sign: int) -> int:
    if direction and not sign:
        raise _Unproved
    return direction * sign


def _unmoving(args: Iterable[Trend]) -> Trend:
    """That of a function with no rule of its own, which is known only where no argument moves."""
    if any(arg.direction for arg in args):
        raise _Unproved
    return Trend(0)


def _product(a: Trend, b: Trend) -> Trend:
    return Trend(_agreed([_scaled(a.direction, b.sign), _scaled(b.direction, a.sign)]), a.sign * b.sign)


def _reciprocal(a: Trend) -> Trend:
    return Trend(-_scaled(a.direction, abs(a.sign)), a.sign)


def _common_sign(trends: Iterable[Trend]) -> int:
    return signs.pop() if len(signs := {trend.sign for trend in trends}) == 1 else 0


def _end(trend: Trend, level: Trend) -> int:
    """1 if the level is a number that the quantity is never above, -1 if one that it is never below, or else 0."""
    if level.value is None:
        return 0
    if level.value == 0:
        return -trend.sign
    return int(trend.most is not None and level.value == trend.most)


def _comparison(relation: str, left: Trend, right: Trend) -> int:
    """The direction of its truth. An equation at the end of a range is an inequality: count(1) = 0 is count(1) <= 0."""
    if not (gap := _agreed([left.direction, -right.direction])):
        return 0
    if relation[0] in "<>":
        return gap if relation[0] == ">" else -gap
    equal = _scaled(gap, _end(left, right) or -_end(right, left))
    return -equal if relation == "!=" else equal


class _Trends(Algebra[Trend]):
    """Each rule holds between any two points at which the expression has a value."""

    def __init__(self, dependence: Dependence, sign: int, statistic: Callable[[Node], Trend] | None = None) -> None:
        self.dependence, self.sign, self.statistic = dependence, sign, statistic

    def of(self, node: Node) -> Trend:
        return self._folded(self.dependence.reduced(node))

    def _folded(self, node: Node) -> Trend:
        return fold(node, self, {self.dependence.name: Trend(1, self.sign)}, self._leaf)

    def constant(self, value: Value) -> Trend:
        return Trend(0, value.sign() or 1, value)

    def total(self, terms: Sequence[Trend]) -> Trend:
        return Trend(_agreed(term.direction for term in terms), _common_sign(terms))

    def quotient(self, top: Sequence[Trend], bottom: Sequence[Trend]) -> Trend:
        return reduce(_product, [*top, *map(_reciprocal, bottom)])

    def power(self, node: Node, base: Trend, exponent: Trend) -> Trend:
        if exponent.value is not None and base.sign == 1:
            return Trend(base.direction * exponent.value.sign(), 1)
        if base.value is not None and base.value > 0:
            return Trend(exponent.direction * (base.value - 1).sign(), 1)
        return _unmoving([base, exponent])

    def call(self, node: Node, args: Sequence[Trend]) -> Trend:
        if node.head in ("min", "max"):
            return self.total(args)
        if node.head == "abs":
            return Trend(_scaled(args[0].direction, args[0].sign), 1)
        if node.head in _RISING:
            return Trend(args[0].direction, int(node.head in ("sqrt", "exp", "Phi")))
        return _unmoving(args)

    def shortcut(self, node: Node) -> Trend | None:
        return self._leaf(node) if is_extreme(node) else None

    def compare(self, node: Node, left: Trend, right: Trend) -> int:
        raise _Unproved

    def indicator(self, node: Node) -> Trend:
        parts = [self._folded(part) for part in node.args]
        if node.kind == "relation":
            links = zip(node.head, pairwise(parts))
            return Trend(_agreed(_comparison(relation, *sides) for relation, sides in links), 1)
        direction = _agreed(part.direction for part in parts)
        return Trend(-direction if node.kind == "not" else direction, 1)

    def _leaf(self, node: Node) -> Trend:
        if self.statistic:
            return self.statistic(node)
        if inner := self.dependence.within_at(node):
            return type(self)(inner, self.sign).of(node.args[0])
        if self.dependence.scope.draws is Draws.LETTERS and node.head in ("prob", "conditional"):
            return Trend(_Coupling(self).direction(node), 1)
        raise _Unproved


class _LastingTrends(_Trends):
    """These also prove that what has a value keeps one as the name rises: nothing nears the end of its domain."""

    def quotient(self, top: Sequence[Trend], bottom: Sequence[Trend]) -> Trend:
        if any(divisor.direction * divisor.sign < 0 for divisor in bottom):
            raise _Unproved
        return super().quotient(top, bottom)

    def power(self, node: Node, base: Trend, exponent: Trend) -> Trend:
        if base.direction < 0 and not (exponent.value is not None and exponent.value > 0):
            raise _Unproved
        return super().power(node, base, exponent)

    def call(self, node: Node, args: Sequence[Trend]) -> Trend:
        direction, sign, *_ = args[0]
        has_lower_end = node.head in ("log", "ln") or (node.head == "sqrt" and sign != 1)
        if (has_lower_end and direction < 0) or (node.head == "Phiinv" and direction):
            raise _Unproved
        return super().call(node, args)

    def _leaf(self, node: Node) -> Trend:
        trend = super()._leaf(node)
        if node.head in ("prob", "conditional") and self.dependence.moves_N:
            components = self.dependence.scope.constraint_set().setting.prior.components
            if any(each.sampling == Sampling.URN for each in components):
                raise _Unproved
        if node.head in ("prob", "conditional") and self.dependence.moves_prior:
            self._check_prior()
        return trend

    def _check_prior(self) -> None:
        """A probability must not rise towards 1, an urn must not shrink, and nothing may fall below 0."""
        family, arguments = prior_family(self.dependence.scope)
        for direction, sign, *_ in map(self.of, arguments):
            if direction > 0 and family in ("bernoulli", "binomial", "categorical"):
                raise _Unproved
            if direction < 0 and (sign != 1 or family == "urn"):
                raise _Unproved


class _Coupling:
    """The draws at any two values of the name, on one probability space."""

    def __init__(self, outer: _Trends) -> None:
        self.outer, self.dependence, self.scope = outer, outer.dependence, outer.dependence.scope
        self.template = self.scope.template
        if self.dependence.moves_observed:
            raise _Unproved
        self.growth = outer.of(parse("N")).direction
        self.drift = self._drift() if self.dependence.moves_prior else 0
        if self.growth and self.dependence.moves_prior:
            raise _Unproved

    def _drift(self) -> int:
        """1 if each draw moves, if at all, to a later letter, and -1 if to an earlier one."""
        family, arguments = prior_family(self.scope)
        trends = [self.outer.of(argument).direction for argument in arguments]
        # A coin's first argument belongs to its heads, and that of any other family to the first letter.
        first = 1 if self.scope.constraint_set().setting.prior.components[0].heads == 1 else -1
        if family == "bernoulli":
            return first * trends[0]
        if family in _TWO_WEIGHTS and len(trends) == 2:
            return first * _agreed([trends[0], -trends[1]])
        if family == "binomial" and not trends[0]:
            return trends[1]
        raise _Unproved

    def direction(self, query: Node) -> int:
        """That of `prob`, or of a call of `conditional`."""
        where = [parse(text) for text in self.template.where]
        if query.head == "conditional":
            if where and self.dependence.moves_law:
                raise _Unproved
            return self._event([arg.positional() for arg in query.args])
        radius = self.outer.of(read_tree(self.template.window) or parse(str(self.template.window)))
        if self.growth and (radius.value is None or radius.value):
            raise _Unproved
        return _agreed([self._event(where), radius.direction])

    def _event(self, parts: Sequence[Node]) -> int:
        levels = (word for part in parts for word in outermost(part) if word.head != "observed")
        if any(map(self.scope.has_query, levels)):
            raise _Unproved
        trends = type(self.outer)(self.dependence, self.outer.sign, self._statistic)
        return _agreed(trends.of(part).direction for part in parts)

    def _statistic(self, node: Node) -> Trend:
        if node.args and self.dependence.reaches(names_in(node.args[0].text) - self.template.letters):
            raise _Unproved
        if node.head == "distinct" or is_extreme(node):
            if self.drift or (self.growth and node.uses("freq")):
                raise _Unproved
            letters = self.scope.constraint_set().setting.alphabet.size
            return Trend(self.growth, 1, most=letters if node.head == "distinct" else None)
        if node.head not in ("sum", "count", "mean", "freq") or len(node.args) != 1:
            if self.growth or self.dependence.moves_prior or self.dependence.reaches(names_in(node.text)):
                raise _Unproved
            return Trend(0)
        f = self._function(node)
        sign = 1 if min(f) >= 0 else -1 if max(f) <= 0 else 0
        if self.growth:
            return Trend(_scaled(self.growth, sign if node.head in ("sum", "count") else 0), sign)
        slope = _agreed((b > a) - (b < a) for a, b in pairwise(f)) if self.drift else 0
        return Trend(self.drift * slope, sign)

    def _function(self, node: Node) -> Sequence[Value]:
        """What a draw of each letter adds to a linear statistic."""
        alphabet, argument = self.scope.constraint_set().setting.alphabet, self.scope.bound(node.args[0])
        if node.head in ("count", "freq") and not argument.is_statement:
            return [*map(Value.of, indicator(alphabet.index(argument), len(alphabet)))]
        return [*map(Value.of, read_function(argument, alphabet))]


def direction_of(scope: Scope, node: Node, name: str, least: Assigned, *, lasting: bool = False) -> int | None:
    """How an expression, or the truth of a statement, moves as the name rises from `least`. None if it is not proved.

    With `lasting`, it must also be proved to keep its meaning however far the name rises.

    >>> from exactprob import Model
    >>> scope = Model("Die(365)", "max(count) <= 2").scope
    >>> direction_of(scope, parse("prob < 1/2"), "N", 1), direction_of(scope, parse("N*prob"), "N", 1)
    (1, None)
    """
    with suppress(_Unproved, ExactprobError):
        scope = scope.let({name: least})
        sign = int(scope.real(least, name) >= 0)
        trends = _LastingTrends if lasting else _Trends
        return trends(Dependence(scope, name), sign).of(node).direction
    return None


def stays_true(scope: Scope, statement: Node, N: int) -> bool:
    """Whether it is proved that, if the statement holds at this N, it has a meaning and holds at every later one."""
    return direction_of(scope, statement, "N", N, lasting=True) in (0, 1)
