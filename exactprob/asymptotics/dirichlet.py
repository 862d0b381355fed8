"""Window masses under a Dirichlet prior with whole shapes, which are exact quasi-polynomials in N and the edges.

With shapes a_g for the values g, the sums of n draws have the weights [t^n] ∏ (1 - t·z^g)^(-a_g), which add up to
C(n + A - 1, A - 1). docs/methods/asymptotics.md takes their partial fractions.
"""

from __future__ import annotations

from collections import Counter
from functools import cache, lru_cache
from itertools import pairwise
from math import lcm
from typing import TypeAlias

from flint import fmpq_mpoly, fmpq_mpoly_ctx
from gmpy2 import mpq

from exactprob.arithmetic import Value, rational, to_fmpq
from exactprob.asymptotics.expansion import Expansion
from exactprob.asymptotics.lattice import End, Horizons, Lattice, OutOfScope, Window
from exactprob.asymptotics.masses import Masses
from exactprob.asymptotics.scale import NotUniform, Order, Scale
from exactprob.asymptotics.terms import collected
from exactprob.caching import cached_property
from exactprob.errors import LimitError
from exactprob.laws import extended
from exactprob.model import Block, Component, block_size
from exactprob.series.partial_fractions import Pole, coefficient

MAX_TOTAL_SHAPE = 40

Shapes: TypeAlias = tuple[tuple[int, int], ...]
"""Pairs of a value and the total shape of its letters."""

_RING = fmpq_mpoly_ctx.get(("n", "k"))
_FIRST, _SECOND = _RING.gens()


def _binomial(top: fmpq_mpoly, count: int) -> fmpq_mpoly:
    result = _RING.constant(1)
    for j in range(count):
        result = result * (top - j) / (j + 1)
    return result


def _period(values: list[int]) -> int:
    return lcm(*(abs(g - h) for g in values for h in values if g != h))


@lru_cache(maxsize=4096)
def _pole_term(shapes: Shapes, value: int, residue: int) -> fmpq_mpoly:
    """What one value adds to the weight of the sums up to value·n + k, for k >= 0 of this residue."""
    period = _period([g for g, _ in shapes])
    pole = Pole(dict(shapes), value)
    result = _RING.constant(0)
    for j, numerator in enumerate(pole.numerators()):
        denominator = pole.D + Counter(dict.fromkeys(pole.D, j)) + Counter([1])
        # Newton's interpolation is exact, as the degree is below the total shape.
        nodes = (residue + period * i for i in range(sum(a for _, a in shapes)))
        differences = [pole.sign * coefficient(numerator, denominator, k - pole.shift) for k in nodes]
        polynomial = _RING.constant(0)
        for i in range(len(differences)):
            polynomial += _binomial((_SECOND - residue) / period, i) * differences[0]
            differences = [b - a for a, b in pairwise(differences)]
        result += polynomial * _binomial(_FIRST + pole.order - 1 - j, pole.order - 1 - j)
    return result


class Dirichlet:
    """What all the classes of horizons share."""

    def __init__(self, window: Window, component: Component) -> None:
        self.window, self.component = window, component
        self._cells: dict[int, mpq] = {}
        for x, g in window.values.items():
            self._cells[g] = self._cells.get(g, mpq(0)) + component.weights[x]
        if any(shape.denominator != 1 for shape in self._cells.values()):
            raise OutOfScope("an expansion in N needs a whole shape for each value of the constraint")
        self.lattice = Lattice(window, window.ends, _period(list(self._cells)))

    def shapes(self, raised: Block) -> Shapes:
        shapes = {g: int(shape) for g, shape in self._cells.items()}
        for x, count in raised:
            shapes[self.window.values[x]] += count
        return tuple(shapes.items())

    def masses(self, horizons: Horizons, scale: Scale) -> Masses:
        return _DirichletMasses(self, horizons, scale)


class _DirichletMasses(Masses):
    def __init__(self, prior: Dirichlet, horizons: Horizons, scale: Scale) -> None:
        super().__init__(horizons, scale)
        self.prior = prior
        self._given = cache(self._new_given)

    def _expanded(self, polynomial: fmpq_mpoly, excess: Expansion) -> Expansion:
        """A polynomial in N and the excess, by Horner's rule in the excess."""
        rows: dict[int, list[tuple[Order, int, Value]]] = {}
        for (i, j), c in polynomial.terms():
            rows.setdefault(int(j), []).append((Order(mpq(int(i))), 0, Value.of(rational(c))))
        result = Expansion.zero(self.scale)
        for j in range(max(rows, default=0), -1, -1):
            result = result * excess + Expansion(self.scale, collected(rows.get(j, [])))
        return result

    def _missing(self, end: End, shapes: Shapes, m: int, block_sum: int) -> Expansion:
        """The weight of the other draws' sums that fall short of an end."""
        edge, lattice = self.edges[end], self.horizons.lattice
        assert edge.residue is not None
        oriented = tuple(sorted((end.side * g, a) for g, a in shapes))
        N = Expansion.horizon(self.scale)
        excess = edge.least - N * end.level
        polynomial = _RING.constant(0)
        for value, _ in oriented:
            # The sums up to least - 1 - side·block_sum fall short, and k is that less value·(N - m).
            shift = value * m - 1 - end.side * block_sum
            sign = (N * (end.level - value) + excess + shift + mpq(1, 2)).sign()
            if sign is None:
                raise NotUniform("an edge of the window is not proved to stay on one side of a letter's value")
            if sign > 0:
                residue = (edge.residue + shift - value * self.horizons.residue) % lattice.period
                k = _FIRST * to_fmpq(end.level - value) + _SECOND + shift
                polynomial += _pole_term(oriented, value, residue).compose(_FIRST - m, k)
        return self._expanded(polynomial, excess)

    def _new_given(self, raised: Block, drawn: Block) -> Expansion:
        """P(E_N | drawn), once the shapes are raised by these counts, which include the draws."""
        shapes, m = self.prior.shapes(raised), block_size(drawn)
        total_shape = sum(a for _, a in shapes)
        if total_shape > MAX_TOTAL_SHAPE:
            raise LimitError(f"the shapes and the block are past the limit of {MAX_TOTAL_SHAPE} for an expansion in N")
        zero = Expansion.zero(self.scale)
        if (Expansion.horizon(self.scale) - m).sign() != 1:
            raise NotUniform(f"a block of {m} draws does not fit in every horizon")
        whole = self._expanded(_binomial(_FIRST - m + total_shape - 1, total_shape - 1), zero)
        missing = sum((self._missing(end, shapes, m, self.window.sum_of(drawn)) for end in self.edges), zero)
        return (whole - missing) / whole

    @property
    def empty(self) -> bool:
        if super().empty:
            return True
        if (sign := self.prob.sign()) is None:
            raise NotUniform("the window is not proved to hold a type at every horizon, or at none")
        return sign == 0

    @property
    def prob(self) -> Expansion:
        return self._given((), ())

    @cached_property
    def _reciprocal(self) -> Expansion:
        return 1 / self.prob

    def ratio(self, block: Block) -> Expansion:
        return self._given(block, block) * self._reciprocal

    def moment(self, letter: int, order: int, block: Block) -> Expansion:
        raised = extended(block, letter, order)
        if not (chance := self.prior.component.probability(raised)):
            return Expansion.zero(self.scale)
        return self._given(raised, block) * self._reciprocal * chance
