"""The expansion of an expression that the user has typed."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from operator import mul, truediv

from flint import arb
from gmpy2 import mpq

from exactprob.arithmetic import Value, dyadic, factorial, normal_quantile, pi, to_arb
from exactprob.asymptotics.expansion import Expansion
from exactprob.asymptotics.scale import BITS, CONSTANT, NotUniform, Order, Scale
from exactprob.asymptotics.terms import each
from exactprob.errors import quoted
from exactprob.syntax import FUNCTIONS, Algebra, Node, Resolver, fold

_MAX_FACTORS = 200
_STIRLING = (mpq(1, 12), mpq(-1, 360), mpq(1, 1260))
_STIRLING_NEXT = mpq(1, 1680)
"""For x > 0, the error of Stirling's series is at most its first term that is left out."""


def whole_part(x: Expansion) -> int | None:
    """The floor, if it is proved to be the same at every horizon."""
    plain = x.without_exponent()
    if plain.leading_order > CONSTANT:
        return None
    nearest = math.floor(dyadic(plain.coefficient(CONSTANT).ball(BITS)) + mpq(1, 2))
    for whole in (int(nearest), int(nearest) - 1):
        if (plain - whole).sign() in (0, 1) and (plain - (whole + 1)).sign() == -1:
            return whole
    return None


def _floor(x: Expansion) -> Expansion:
    if (whole := whole_part(x)) is not None:
        return Expansion.monomial(x.scale, whole)
    return x - mpq(1, 2) + Expansion.at_most(x.scale, arb(1) / 2)


def _smooth(x: Expansion, function: Callable[[Value], Value]) -> Expansion:
    """A function that has a bounded derivative near the limit of x."""
    x = x.without_exponent()
    centre = x.coefficient(CONSTANT)
    if x.scale.start is not None or not (x - centre).magnitude().is_zero():
        raise NotUniform("Phiinv, and lgamma of what does not grow, have only a limit, where their argument has one")
    rest = x - centre
    return (rest.big_o() if rest.leading_order < CONSTANT else rest) + function(centre)


def _normal_quantile(p: Expansion) -> Expansion:
    if p.without_exponent().coefficient(CONSTANT) in (0, 1):
        raise NotUniform("it has Phiinv of something that is not known to stay away from 0 and 1")
    return _smooth(p, normal_quantile)


def _lgamma(x: Expansion) -> Expansion:
    if (c := x.constant) is not None:
        return Expansion.monomial(x.scale, c.lgamma())
    if x.without_exponent().leading_order > CONSTANT:
        series = (x.power(mpq(-1 - 2 * j)) * c for j, c in enumerate(_STIRLING))
        error = x.power(mpq(-1 - 2 * len(_STIRLING))) * Expansion.at_most(x.scale, to_arb(_STIRLING_NEXT))
        return sum(series, (x - mpq(1, 2)) * x.log() - x + (2 * pi()).log() / 2 + error)
    if x.without_exponent().coefficient(CONSTANT):
        return _smooth(x, Value.lgamma)
    return _lgamma(x + 1) - x.log()


def _check_count(x: Expansion) -> None:
    """Refuse all but a polynomial in N with whole coefficients that is never negative."""
    polynomial = all(
        j == 0 and order == Order(order.power) and order.power % 1 == 0 <= order.power and c == int(c)
        for order, j, c in each(x.terms)
    )
    if not polynomial or x.exponent or x.remainder or x.sign() not in (0, 1):
        raise NotUniform("a factorial or a binomial is not plainly of whole numbers; lgamma gives its logarithm")


def _factorial(n: Expansion) -> Expansion:
    _check_count(n)
    return _lgamma(n + 1).exp()


def _binomial(n: Expansion, k: Expansion) -> Expansion:
    """A polynomial, where few are chosen or few are left."""
    _check_count(n)
    few = next((part.constant for part in (k, n - k) if part.constant is not None), None)
    if few is None or few > _MAX_FACTORS:
        return _factorial(n) / (_factorial(k) * _factorial(n - k))
    if not FUNCTIONS["binomial"](_MAX_FACTORS, few):
        return Expansion.zero(n.scale)
    return reduce(mul, (n - j for j in range(int(few))), Expansion.monomial(n.scale, 1 / factorial(few)))


_FUNCTIONS: dict[str, Callable[..., Expansion]] = {
    "sqrt": Expansion.sqrt,
    "exp": Expansion.exp,
    "log": Expansion.log,
    "ln": Expansion.log,
    "erf": Expansion.erf,
    "Phi": lambda x: ((x / Value.of(2).sqrt()).erf() + 1) / 2,
    "Phiinv": _normal_quantile,
    "lgamma": _lgamma,
    "factorial": _factorial,
    "binomial": _binomial,
    "abs": abs,
    "floor": _floor,
    "ceil": lambda x: -_floor(-x),
    "min": lambda *xs: -reduce(Expansion.maximum, (-x for x in xs)),
    "max": lambda *xs: reduce(Expansion.maximum, xs),
}


class _Expansions(Algebra[Expansion]):
    def __init__(self, scale: Scale, resolve: Resolver[Expansion]) -> None:
        self.scale, self.resolve = scale, resolve

    def constant(self, value: Value) -> Expansion:
        return Expansion.monomial(self.scale, value)

    def quotient(self, top: Sequence[Expansion], bottom: Sequence[Expansion]) -> Expansion:
        return reduce(truediv, bottom, reduce(mul, top))

    def power(self, node: Node, base: Expansion, exponent: Expansion) -> Expansion:
        if (q := exponent.constant) is not None and base.constant is not None:
            return self.constant(base.constant**q)
        if q is not None and q.constant is not None:
            return base.power(q.constant)
        return (exponent * base.log()).exp()

    def shortcut(self, node: Node) -> Expansion | None:
        """log(prob) has a rate, even where prob is only known to be negligible."""
        return self.resolve(node)

    def call(self, node: Node, args: Sequence[Expansion]) -> Expansion:
        if all(arg.constant is not None for arg in args):
            return self.constant(FUNCTIONS[node.head](*(arg.constant for arg in args)))
        return _FUNCTIONS[node.head](*args)

    def compare(self, node: Node, left: Expansion, right: Expansion) -> int:
        if (sign := (left - right).sign()) is None:
            raise NotUniform(f"the sides of {quoted(node.text)} come too close to be compared")
        return sign


def expansion_of(
    node: Node, scale: Scale, resolve: Resolver[Expansion] = lambda node: None, known: Iterable[str] = ()
) -> Expansion:
    """That of a tree. `resolve` gives that of any name or call that it knows, and `known` lists those.

    >>> from exactprob.syntax import parse
    >>> expansion_of(parse("sqrt(N) * (sqrt(N + 1) - sqrt(N))"), Scale(None)).coefficient(CONSTANT).exact_text()
    '1/2'
    """
    return fold(node, _Expansions(scale, resolve), {"N": Expansion.horizon(scale)}, resolve, known)
