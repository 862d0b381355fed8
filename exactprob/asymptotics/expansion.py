"""The arithmetic of expansions in N, which proves each remainder for all the horizons of a scale at once.

docs/methods/asymptotics.md proves each bound.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from flint import arb
from gmpy2 import mpq

from exactprob.arithmetic import Real, Value, dyadic, to_arb
from exactprob.asymptotics import elementary
from exactprob.asymptotics.bounded_series import BoundedSeries, Remainder
from exactprob.asymptotics.quotients import Quotient
from exactprob.asymptotics.scale import BITS, CONSTANT, LOG, LOGLOG, NotUniform, Order, Scale
from exactprob.asymptotics.terms import Term, Terms, collected, each, extent, norm, trimmed
from exactprob.caching import cached_property
from exactprob.errors import LimitError, NotExact

_MAX_TAYLOR_TERMS = 20
_FLAT_TAYLOR_TERMS = 12
"""The terms of a Taylor series in a quantity that falls more slowly than any power of N, or not at all."""
_LEAST_KEPT = 6
"""A product keeps so many orders, however far below the first they are."""
_SLIGHTLY_MORE = Order(loglog=mpq(1, 10**9))
MAX_DECAY = 1000
"""What falls faster than every power of N is bounded by a power up to this one."""


class Expansion(BoundedSeries):
    """A series with the arithmetic of a formula's balls and forms. It raises NotUniform where a step is not proved.

    >>> N = Expansion.horizon(Scale(100))
    >>> gap = mpq(1, 5) - N / (N * 5 + 15)
    >>> gap.leading_order.power, gap.sign(), (gap * N - 1).sign()
    (mpq(-1,1), 1, -1)
    """

    _summands: tuple[Expansion, ...] = ()
    """An exact part and an exponentially small one that it is the sum of, kept in case the first cancels."""

    @staticmethod
    def monomial(scale: Scale, c: Real, order: Order = CONSTANT, degree: int = 0) -> Expansion:
        """c·order·u^degree."""
        return Expansion(scale, trimmed(collected([(order, degree, Value.of(c))])))

    @staticmethod
    def zero(scale: Scale) -> Expansion:
        return Expansion(scale, {})

    @staticmethod
    def total(scale: Scale, summands: Iterable[Expansion]) -> Expansion:
        return sum(summands, Expansion.zero(scale))

    @staticmethod
    def horizon(scale: Scale, power: mpq | int = 1) -> Expansion:
        """A power of N."""
        return Expansion.monomial(scale, 1, Order(mpq(power)))

    @staticmethod
    def at_most(scale: Scale, bound: arb, order: Order = CONSTANT) -> Expansion:
        """Something of which only a bound on its absolute value is known."""
        return Expansion(scale, {}, [Remainder(order, bound)])

    def _of(self, other: Expansion | Real) -> Expansion:
        if not isinstance(other, Expansion):
            return Expansion.monomial(self.scale, other)
        if other.scale != self.scale:
            raise ValueError("expansions on different scales do not combine")
        return other

    @cached_property
    def series(self) -> Expansion:
        """The factor beside the exponential."""
        return Expansion(self.scale, self.terms, self._remainders) if self.exponent else self

    def range(self) -> tuple[arb, arb]:
        """Bounds below and above on its value."""
        return self.without_exponent().scaled_range(CONSTANT)

    def magnitude(self) -> arb:
        """A bound on its absolute value."""
        least, most = self.range()
        return most.max(-least).upper()

    def bound(self) -> Expansion:
        """Anything that is no larger in absolute value."""
        return self if self.is_zero else Expansion(self.scale, {}, [self._size], self.exponent)

    def through(self, last: Order) -> Expansion:
        """The same, with the terms below an order in its remainder."""
        kept = {order: p for order, p in self.terms.items() if order >= last}
        dropped = trimmed({order: p for order, p in self.terms.items() if order < last})
        rest = [Remainder(order, norm(p)) for order, p in dropped.items()]
        return Expansion(self.scale, kept, rest + self._remainders, self.exponent)

    def big_o(self) -> Expansion:
        """Any bounded multiple of it, as a little o of a slightly higher order. Requires a scale with no start."""
        assert self.scale.start is None
        if self.is_zero:
            return self
        order, size = self._size
        remainder = Remainder(order if size.is_zero() else order.times(_SLIGHTLY_MORE), arb(0))
        return Expansion(self.scale, {}, [remainder], self.exponent)

    @cached_property
    def _quotient(self) -> Quotient | None:
        """The rational function that it stands for, if one is known. `_as_quotient` sets it beside a remainder."""
        return None if self.exponent or self.remainder else Quotient.of(self.terms)

    def _as_quotient(self, operation: Callable[..., Quotient | None], *operands: Expansion) -> Expansion:
        """This result of an operation, which remembers its rational function, and is exact if that is a polynomial."""
        if self.exponent or not self.remainder:
            return self
        truncated_first = sorted(operands, key=lambda operand: not operand.remainder)
        if not all(operand._quotient for operand in truncated_first):
            return self
        self._quotient = operation(*(operand._quotient for operand in operands))
        terms = self._quotient.polynomial() if self._quotient else None
        return self if terms is None else Expansion(self.scale, terms)

    def __neg__(self) -> Expansion:
        return self * -1

    def __add__(self, other: Expansion | Real) -> Expansion:
        other = self._of(other)
        if self.is_zero or other.is_zero:
            return other if self.is_zero else self
        if self._summands or other._summands:
            summands = [*(self._summands or [self]), *(other._summands or [other])]
            plain = sum((summand for summand in summands if not summand.exponent), self._of(0))
            with suppress(NotUniform):
                return plain + sum((summand for summand in summands if summand.exponent), self._of(0))
        if gap := trimmed(collected(each(other.exponent) + each(self.exponent, -1))):
            return self._add_unlike(other, gap)
        terms = collected(each(self.terms) + each(other.terms))
        result = Expansion(self.scale, trimmed(terms), self._remainders + other._remainders, self.exponent)
        return result._as_quotient(Quotient.plus, self, other)

    def _add_unlike(self, other: Expansion, gap: Terms) -> Expansion:
        """The sum, where the other's exponent exceeds this one's by `gap`. The larger summand keeps its own."""
        order = next(iter(gap))
        other_leads = other.leading_order > self.leading_order if order == CONSTANT else extent(gap[order])[0] > 0
        if other_leads:
            return other._add_unlike(self, collected(each(gap, -1)))
        both = self.series + Expansion(self.scale, other.terms, other._remainders, gap).without_exponent()
        result = Expansion(self.scale, both.terms, both._remainders, self.exponent)
        if not self.exponent and not self.remainder:
            result._summands = self, other
        return result

    def without_exponent(self) -> Expansion:
        """A bounded exponent gives a Taylor series. One below -c·log N gives the bound N^-c."""
        if not self.exponent:
            return self
        exponent = Expansion(self.scale, self.exponent)
        order = exponent.leading_order
        if order == CONSTANT:
            return self.series * exponent._small_exp()
        most = exponent.scaled_range(order)[1]
        if order < LOG or not most < 0:
            raise NotUniform("of two exponential factors, neither is proved to be the smaller by a power of N")
        ratio = self.scale.supremum(LOG.over(order))
        decay = arb(MAX_DECAY) if ratio.is_zero() else (-most / ratio).min(MAX_DECAY)
        power = mpq(math.ceil(dyadic(decay.lower()) * 16) - 1, 16)
        return self.series.bound() * Expansion.horizon(self.scale, -power)

    def __sub__(self, other: Expansion | Real) -> Expansion:
        return self + -self._of(other)

    def __rsub__(self, other: Real) -> Expansion:
        return -self + other

    def __mul__(self, other: Expansion | Real) -> Expansion:
        other = self._of(other)
        if self.is_zero or other.is_zero:
            return self._of(0)
        for factor, multiplier in ((self, other), (other, self)):
            if factor._summands and multiplier.constant is not None:
                return sum((summand * multiplier for summand in factor._summands), self._of(0))
        remainders = [
            Remainder(first.order.times(second._size.order), first.bound * second._size.bound)
            for factor, second in ((self, other), (other, self))
            for first in factor._remainders
        ]
        cutoff = self.scale.cutoff(self.leading_order.times(other.leading_order))
        if not remainders or max(r.order for r in remainders) < cutoff:
            orders = {first.times(second) for first in self.terms for second in other.terms}
            cutoff = min([cutoff, *sorted(orders)[-_LEAST_KEPT:]])
        cutoff = max([cutoff, *(r.order for r in remainders)])
        products: list[Term] = []
        dropped = []
        for first, p in self.terms.items():
            for second, q in other.terms.items():
                order = first.times(second)
                if order >= cutoff:
                    products += [(order, i + j, a * b) for i, a in p.items() for j, b in q.items()]
                else:
                    dropped.append(Remainder(order, self._norms[first] * other._norms[second]))
        if dropped:
            remainders += [Remainder(cutoff, arb(0)), *dropped]
        exponent = trimmed(collected(each(self.exponent) + each(other.exponent)))
        return Expansion(self.scale, collected(products), remainders, exponent)._as_quotient(
            Quotient.times, self, other
        )

    __radd__ = __add__
    __rmul__ = __mul__

    def __truediv__(self, other: Expansion | Real) -> Expansion:
        return self * self._of(other).power(mpq(-1))

    def __rtruediv__(self, other: Real) -> Expansion:
        return self.power(mpq(-1)) * other

    @property
    def taylor_terms(self) -> int:
        """How many terms a Taylor series in this small quantity needs, for the depth of the scale."""
        if self.is_zero:
            return 1
        decay = -self.leading_order.power
        return min(int(self.scale.depth / decay) + 2, _MAX_TAYLOR_TERMS) if decay > 0 else _FLAT_TAYLOR_TERMS

    def substituted(self, coefficients: Sequence[Real], bound: arb) -> Expansion:
        """f of it, where |f(x) - Σ coefficients[j]·x^j| <= bound·|x|^n on its range, and there are n coefficients."""
        result = Expansion.at_most(self.scale, bound)
        for c in reversed(coefficients):
            result = result * self + c
        return result

    def _factored(self) -> tuple[Order, Value, Expansion]:
        """The order, c and v > -1 for which the series is c·order·(1 + v)."""
        order = self.leading_order
        c = self.coefficient(order)
        if not self.sign() or c.ball(BITS).contains(0):
            raise NotUniform("a divisor, or what stands under a root or a logarithm, is not proved to keep one sign")
        rest = collected(term for term in each(self.terms) if term[:2] != (order, 0))
        v = Expansion(self.scale, rest, self._remainders) * Expansion.monomial(self.scale, 1 / c, CONSTANT.over(order))
        if not v.range()[0] > -1:
            raise NotUniform("a leading term is not proved to outweigh the rest")
        return order, c, v

    def power(self, q: mpq) -> Expansion:
        if (c := self.constant) is not None:
            return self._of(c**q)
        if q == 0:
            return self._of(1)
        if q < -1 and q.denominator == 1 and self._quotient:
            return self.power(-q).power(mpq(-1))
        if q > 0 and q.denominator == 1:
            half = self.power(mpq(q // 2))
            return half * half * self if q % 2 else half * half
        if q > 0 and self.scale.start is None and self.sign() is None:
            # A limit is taken along the horizons where the root is defined.
            order, size = self._size
            bound = size if size.is_zero() else size ** to_arb(q)
            return Expansion(self.scale, {}, [Remainder(order.raised(q), bound)], collected(each(self.exponent, q)))
        order, c, v = self._factored()
        if q.denominator > 1 and c < 0:
            raise NotUniform("a root is taken of a negative number")
        series = v.substituted(*elementary.power(q, v.taylor_terms, *v.range()))
        exponent = collected(each(self.exponent, q))
        result = Expansion(self.scale, collected([(order.raised(q), 0, c**q)]), (), exponent) * series
        return result._as_quotient(Quotient.reciprocal, self) if q == -1 else result

    def sqrt(self) -> Expansion:
        return self.power(mpq(1, 2))

    def log(self) -> Expansion:
        if (c := self.constant) is not None:
            return self._of(c.log())
        order, c, v = self._factored()
        if c < 0:
            raise NotUniform("a logarithm is taken of a negative number")
        if order.loglog:
            raise NotUniform("logarithms are nested more than twice")
        series = v.substituted(*elementary.log(v.taylor_terms, v.range()[0]))
        logs = [(LOG, 0, Value.of(order.power)), (LOGLOG, 0, Value.of(order.log)), (CONSTANT, 0, c.log())]
        return Expansion(self.scale, trimmed(collected(each(self.exponent) + logs))) + series

    def entropy_excess(self) -> Expansion:
        """(1 + v)·log(1 + v) - v. Where v tends to 0 it is a Taylor series, in which no terms have to cancel."""
        v = self.without_exponent()
        if v.leading_order >= CONSTANT or not (least := v.range()[0]) > -1:
            return (v + 1) * (v + 1).log() - v
        return v.substituted(*elementary.entropy_excess(v.taylor_terms + 2, least))

    def _small_exp(self) -> Expansion:
        return self.substituted(*elementary.exp(self.taylor_terms, self.range()[1]))

    def exp(self) -> Expansion:
        plain = self.without_exponent()
        if plain.remainder and plain.remainder.order > CONSTANT and plain.sign() == -1:
            _, most = plain.scaled_range(plain.leading_order)
            above = collected([(plain.leading_order, 0, Value.of(dyadic(most) * 15 / 16))])
            return Expansion(self.scale, {}, [Remainder(CONSTANT, arb(1))], above)
        small = Expansion(self.scale, {o: p for o, p in plain.terms.items() if o < CONSTANT}, plain._remainders)
        factor = Value.of(1)
        powers = dict.fromkeys((LOG, LOGLOG), mpq(0))
        exponent = []
        for order, j, c in each(plain.terms):
            if (order, j) == (CONSTANT, 0):
                factor = c.exp()
            elif order in powers and j == 0 and (q := _rational(c)) is not None:
                powers[order] = q
            elif order >= CONSTANT:
                exponent.append((order, j, c))
        leading = collected([(Order(powers[LOG], powers[LOGLOG]), 0, factor)])
        return Expansion(self.scale, leading, (), trimmed(collected(exponent))) * small._small_exp()

    def erf(self) -> Expansion:
        plain = self.without_exponent()
        if plain.leading_order > CONSTANT:
            if not (side := plain.sign()):
                return Expansion.at_most(self.scale, arb(1))
            # 1 - erf|x| is at most exp(-x²), and so at most 1/x².
            square = plain * plain
            return ((-square).exp() if square.leading_order > LOG else 1 / square).bound() + side
        centre = plain.coefficient(CONSTANT)
        v = plain - centre
        return v.substituted(*elementary.erf(centre, v.taylor_terms))

    def positive_part(self) -> Expansion:
        """max(x, 0). Where the sign is not proved, it is 0 or x itself up to the nearer end of the range."""
        if (sign := self.sign()) is not None:
            return self if sign > 0 else self._of(0)
        order = self.leading_order
        least, most = self.scaled_range(order)
        if most < -least:
            return Expansion(self.scale, {}, [Remainder(order, most)], self.exponent)
        return Expansion(self.scale, self.terms, [Remainder(order, -least), *self._remainders], self.exponent)

    def maximum(self, other: Expansion) -> Expansion:
        gap = self - other
        if (sign := gap.sign()) is not None:
            return self if sign > 0 else other
        return other + gap.positive_part()

    def __abs__(self) -> Expansion:
        return self.maximum(-self)


def _rational(c: Value) -> mpq | None:
    with suppress(NotExact, LimitError):
        return c.rational()
    return None
