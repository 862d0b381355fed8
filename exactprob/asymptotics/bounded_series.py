"""A series in N with a bound on its remainder, and what it shows about size and sign at every horizon of a scale."""

from collections.abc import Iterable
from typing import NamedTuple

from flint import arb

from exactprob.arithmetic import Real, Value, dyadic, total
from exactprob.asymptotics.scale import CONSTANT, NotUniform, Order, Scale
from exactprob.asymptotics.terms import Terms, collected, each, extent, norm, value_at
from exactprob.caching import cached_property

_MAX_DEGREE = 24


class Remainder(NamedTuple):
    """At most bound·order in absolute value."""

    order: Order
    bound: arb


class BoundedSeries:
    """exp(exponent)·(terms + remainder), for every N of the scale and every u in [-1, 1].

    The exponent is exact. It holds what grows, and what depends on u without falling. With no remainder the whole is
    exact.
    """

    def __init__(
        self, scale: Scale, terms: Terms, remainders: Iterable[Remainder] = (), exponent: Terms | None = None
    ) -> None:
        """`terms` are by falling order. Those below a remainder's order join it."""
        self.scale = scale
        self.exponent: Terms = exponent or {}
        parts = list(remainders)
        self.terms = terms
        if any(max(polynomial) > _MAX_DEGREE for polynomial in terms.values()):
            parts += [Remainder(order, norm({j: c})) for order, j, c in each(terms) if j > _MAX_DEGREE]
            self.terms = collected((order, j, c) for order, j, c in each(terms) if j <= _MAX_DEGREE)
        self.remainder: Remainder | None = None
        if parts:
            largest = max(part.order for part in parts)
            parts += [Remainder(order, norm(p)) for order, p in self.terms.items() if order < largest]
            bound = sum((part.bound * scale.supremum(part.order.over(largest)) for part in parts), arb(0))
            if not bound.is_finite():
                raise NotUniform("a remainder has no finite bound")
            self.terms = {order: p for order, p in self.terms.items() if order >= largest}
            self.remainder = Remainder(largest, bound.upper())

    @property
    def _remainders(self) -> list[Remainder]:
        return [self.remainder] if self.remainder else []

    @property
    def is_zero(self) -> bool:
        return not self.terms and not self.remainder

    @property
    def constant(self) -> Value | None:
        """The value, if it plainly depends on neither N nor u."""
        if self.exponent or self.remainder or any(term[:2] != (CONSTANT, 0) for term in each(self.terms)):
            return None
        return self.coefficient(CONSTANT)

    @property
    def leading_order(self) -> Order:
        return next(iter(self.terms), self.remainder.order if self.remainder else CONSTANT)

    def coefficient(self, order: Order) -> Value:
        """At u = 0."""
        return self.terms.get(order, {}).get(0, Value.of(0))

    def scaled_range(self, unit: Order) -> tuple[arb, arb]:
        """Bounds below and above on series/unit."""
        least, most = arb(0), arb(0)
        for order, polynomial in self.terms.items():
            low, high = extent(polynomial)
            if order != unit:
                size = self.scale.supremum(order.over(unit))
                low, high = low.min(0) * size, high.max(0) * size
            least += low
            most += high
        for order, bound in self._remainders:
            radius = bound * self.scale.supremum(order.over(unit))
            least -= radius
            most += radius
        return least.lower(), most.upper()

    @cached_property
    def _size(self) -> Remainder:
        least, most = self.scaled_range(self.leading_order)
        return Remainder(self.leading_order, most.max(-least))

    @cached_property
    def _norms(self) -> dict[Order, arb]:
        return {order: norm(polynomial) for order, polynomial in self.terms.items()}

    def sign(self) -> int | None:
        """The sign at every horizon, if its range shows one."""
        if self.is_zero:
            return 0
        least, most = self.scaled_range(self.leading_order)
        return 1 if least > 0 else -1 if most < 0 else None

    def at(self, N: int, u: Real = 0) -> tuple[Value, Value]:
        """A centre and a radius that enclose the value at one horizon of the scale, whose offset is u."""
        if self.scale.start is None or self.scale.start > N:
            raise ValueError(f"the expansion says nothing about N = {N}")

        def summed(terms: Terms) -> Value:
            return total(value_at(polynomial, u) * order.at(N) for order, polynomial in terms.items())

        factor = summed(self.exponent).exp()
        radius = total(order.at(N) * dyadic(bound) for order, bound in self._remainders)
        return summed(self.terms) * factor, radius * factor
