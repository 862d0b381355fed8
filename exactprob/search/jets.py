"""Enclosures of a function and of its first two derivatives over a whole interval."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from math import floor
from operator import mul
from typing import NamedTuple

from flint import arb

from exactprob.arithmetic import Value, working_bits
from exactprob.errors import Undecided, quoted
from exactprob.syntax import Algebra, Node


class Jet(NamedTuple):
    """A ball that is not finite says nothing.

    `value` holds each value that the function has on the interval. If `slope` is finite, the function has a value
    throughout, and `slope` holds the slope of each chord. If `bend` is finite, it holds the second derivative.
    """

    value: arb
    slope: arb = arb(0)
    bend: arb = arb(0)

    def __neg__(self) -> Jet:
        return Jet(-self.value, -self.slope, -self.bend)

    def __add__(self, other: Jet) -> Jet:  # type: ignore[override]
        return Jet(self.value + other.value, self.slope + other.slope, self.bend + other.bend)

    def __mul__(self, other: Jet) -> Jet:  # type: ignore[override]
        slope = self.slope * other.value + self.value * other.slope
        bend = self.bend * other.value + 2 * self.slope * other.slope + self.value * other.bend
        return Jet(self.value * other.value, slope, bend)

    def through(self, value: arb, slope: arb, bend: arb) -> Jet:
        """The chain rule, given an outer function and its two derivatives on `self.value`."""
        if not value.is_finite():
            return rough(value)
        return Jet(value, slope * self.slope, bend * self.slope * self.slope + slope * self.bend)

    def reciprocal(self) -> Jet:
        inverse = _monotone(lambda x: 1 / x, self.value) if self.value > 0 or self.value < 0 else arb.nan()
        return self.through(inverse, -inverse * inverse, 2 * inverse * inverse * inverse)

    def exp(self) -> Jet:
        value = _monotone(arb.exp, self.value)
        return self.through(value, value, value)

    def log(self) -> Jet:
        inverse = 1 / self.value
        return self.through(_monotone(arb.log, self.value), inverse, -inverse * inverse)

    def erf(self) -> Jet:
        slope = 2 * (-self.value * self.value).exp() / arb.pi().sqrt()
        return self.through(_monotone(arb.erf, self.value), slope, -2 * self.value * slope)

    def power(self, exponent: Value) -> Jet:
        """A negative number has only whole powers, however the exponent is written."""
        x, r = self.value, exponent.ball(working_bits())
        if r.contains_integer() and exponent == (n := floor(exponent)):
            if n < 0:
                return self.power(Value.of(-n)).reciprocal()
            return self.through(_whole_power(x, n), n * _whole_power(x, n - 1), n * (n - 1) * _whole_power(x, n - 2))
        if not x > 0:
            return rough((x.upper() ** r).union(arb(0)).nonnegative_part() if r > 0 else arb.nan())
        value = _monotone(lambda end: end**r, x)
        return self.through(value, r * value / x, r * (r - 1) * value / x / x)

    def maximum(self, other: Jet) -> Jet:
        if not (self.slope.is_finite() and other.slope.is_finite()):
            return rough(self.value.max(other.value))
        if self.value > other.value or other.value > self.value:
            return self if self.value > other.value else other
        return Jet(self.value.max(other.value), self.slope.union(other.slope), arb.nan())

    def floor(self) -> Jet:
        value = _monotone(arb.floor, self.value)
        return Jet(value) if value.is_exact() and self.slope.is_finite() else rough(value)


def rough(value: arb) -> Jet:
    """A function that may have jumps or gaps."""
    return Jet(value, arb.nan(), arb.nan())


def _monotone(function: Callable[[arb], arb], x: arb) -> arb:
    """A monotone function of a wide ball is tightest from its ends."""
    return function(x.lower()).union(function(x.upper())) if x.is_finite() else x


def _whole_power(x: arb, n: int) -> arb:
    """For a negative n it is 0, which is only ever multiplied by 0."""
    if n <= 0:
        return arb(int(n == 0))
    ends = _monotone(lambda end: end**n if end else end, x)
    return ends if n % 2 or x > 0 or x < 0 else ends.union(arb(0)).nonnegative_part()


def _normal_cdf(x: Jet) -> Jet:
    return (Jet(arb(1)) + (x * Jet(1 / arb(2).sqrt())).erf()) * Jet(arb(1) / 2)


def _normal_quantile(p: Jet) -> Jet:
    x = _monotone(lambda end: -arb(2).sqrt() * (2 * end).erfcinv(), p.value)
    slope = (2 * arb.pi()).sqrt() * (x * x / 2).exp()
    return p.through(x, slope, x * slope * slope)


def _log_gamma(x: Jet) -> Jet:
    """Its derivatives are the digamma function, which rises, and ζ(2, x), which falls."""
    if not x.value > 0:
        return rough(arb.nan())
    slope, middle = _monotone(arb.digamma, x.value), x.value.mid()
    return x.through(middle.lgamma() + slope * (x.value - middle), slope, _monotone(arb(2).zeta, x.value))


_FUNCTIONS: dict[str, Callable[..., Jet]] = {
    "sqrt": lambda x: x.power(Value.of(1) / 2),
    "exp": Jet.exp,
    "log": Jet.log,
    "ln": Jet.log,
    "erf": Jet.erf,
    "Phi": _normal_cdf,
    "Phiinv": _normal_quantile,
    "lgamma": _log_gamma,
    "abs": lambda x: x.maximum(-x),
    "floor": Jet.floor,
    "ceil": lambda x: -(-x).floor(),
    "max": lambda *args: reduce(Jet.maximum, args),
    "min": lambda *args: -reduce(Jet.maximum, (-arg for arg in args)),
}


def unenclosed(node: Node) -> Undecided:
    return Undecided(f"no enclosure of {quoted(node.text)} over a whole interval is known")


class Jets(Algebra[Jet]):
    """For a tree from `Dependence.reduced`, at the working precision."""

    def constant(self, value: Value) -> Jet:
        return Jet(value.ball(working_bits()))

    def quotient(self, top: Sequence[Jet], bottom: Sequence[Jet]) -> Jet:
        return reduce(mul, [*top, *map(Jet.reciprocal, bottom)])

    def power(self, node: Node, base: Jet, exponent: Jet) -> Jet:
        if node.args[1].kind == "number":
            return base.power(Value.of(node.args[1].head))
        return (exponent * base.log()).exp()

    def call(self, node: Node, args: Sequence[Jet]) -> Jet:
        if node.head not in _FUNCTIONS:
            raise unenclosed(node)
        return _FUNCTIONS[node.head](*args)

    def compare(self, node: Node, left: Jet, right: Jet) -> int:
        raise unenclosed(node)
