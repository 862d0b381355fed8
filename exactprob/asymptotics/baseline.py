"""Window masses under one fixed baseline, and the projection P• onto the window, as expansions."""

from __future__ import annotations

from abc import ABC, abstractmethod
from contextlib import suppress
from copy import copy
from functools import cache

from gmpy2 import mpq

from exactprob.arithmetic import Value, product, total
from exactprob.asymptotics.expansion import Expansion
from exactprob.asymptotics.laplace import CentralTail, Laplace, Point, TiltedTail, series_length
from exactprob.asymptotics.lattice import Edge, End, Horizons, Lattice, OutOfScope, Window
from exactprob.asymptotics.masses import Masses
from exactprob.asymptotics.scale import CONSTANT, NotUniform, Scale
from exactprob.asymptotics.tilt import MovingTilt
from exactprob.caching import cached_property
from exactprob.errors import LimitError
from exactprob.laws import ConstraintSet
from exactprob.model import Block, Component, Linear, Slab, block_size
from exactprob.projection import Projection, project

_FEW_SUMS = 4
"""Up to so many sums are added one by one. More are a difference of two tails, whose kernel has a pole."""


class Baseline(ABC):
    """What all the classes of horizons share."""

    lattice: Lattice

    def __init__(self, window: Window, component: Component, projection: Projection) -> None:
        self.window, self.component, self.projection = window, component, projection
        self.tilt = cache(self._new_tilt)

    @staticmethod
    def of(constraint_set: ConstraintSet, window: Window, component: Component) -> Baseline:
        mu = component.weights
        if window.final:
            projection = project(mu, [slab.widened(Value.of(window.final)) for slab in constraint_set.slabs])
        else:
            projection = constraint_set.project(mu)
        mean = sum(mu[x] * g for x, g in window.values.items())
        for end in window.ends:
            if end.side * mean < end.level:
                return Unreachable(window, component, projection, end)
        return Reachable(window, component, projection, mean)

    def _law(self, side: int) -> dict[int, Value]:
        """That of side·g under the projection onto the final window."""
        masses: dict[int, list[Value]] = {}
        for x, g in self.window.values.items():
            masses.setdefault(side * g, []).append(self.projection.law[x])
        return {g: total(each) for g, each in masses.items()}

    @abstractmethod
    def _new_tilt(self, end: End, scale: Scale) -> MovingTilt:
        """P•, as a law of side·g for one end."""

    @abstractmethod
    def density(self, block: Block, scale: Scale) -> Expansion:
        """P•^m/μ^m at the block."""

    @abstractmethod
    def divergence(self, scale: Scale) -> Expansion:
        """D(P•‖μ)."""

    @abstractmethod
    def masses(self, horizons: Horizons, scale: Scale) -> BaselineMasses: ...


class BaselineMasses(Masses):
    """P(E_N | block) = factor·density(block)·(head + correction(block)), where the head is the leading part."""

    def __init__(self, baseline: Baseline, horizons: Horizons, scale: Scale) -> None:
        super().__init__(horizons, scale)
        self.baseline = baseline
        self._correction = cache(self._new_correction)

    @property
    @abstractmethod
    def _factor(self) -> Expansion: ...

    @property
    @abstractmethod
    def _head(self) -> Expansion: ...

    @abstractmethod
    def _new_correction(self, m: int, block_sum: int) -> Expansion: ...

    @cached_property
    def prob(self) -> Expansion:
        return self._factor * (self._head + self._correction(0, 0))

    @cached_property
    def _reciprocal(self) -> Expansion:
        return 1 / (self._head + self._correction(0, 0))

    def ratio(self, block: Block) -> Expansion:
        if not block:
            return Expansion.monomial(self.scale, 1)
        change = self._correction(block_size(block), self.window.sum_of(block)) - self._correction(0, 0)
        return self.baseline.density(block, self.scale) * (1 + change * self._reciprocal)

    def moment(self, letter: int, order: int, block: Block) -> Expansion:
        component = self.baseline.component
        return self.ratio(block) * (component.probability(block) * component.weights[letter] ** order)


class Unreachable(Baseline):
    """μ misses the `near` end. The tilt is P• itself, whose mean is on the widened end."""

    def __init__(self, window: Window, component: Component, projection: Projection, near: End) -> None:
        super().__init__(window, component, projection)
        if len(projection.support) < len(window.values):
            raise OutOfScope("an expansion in N needs a level strictly inside the range of the constrained mean")
        self.near = near
        self._final_multiplier = projection.multiplier(0) * (near.side / window.unit)
        self.thin = not window.grows and len(window.ends) == 2 and sum(end.level for end in window.ends) == 0
        """Whether the window holds a bounded number of sums, so that the far end matters."""
        self.lattice = Lattice(window, window.ends if self.thin else [near])
        self.laplace = cache(self._new_laplace)
        self._density = cache(self._new_density)

    def _new_tilt(self, end: End, scale: Scale) -> MovingTilt:
        shift = -self.window.widening(scale) * Expansion.horizon(scale, -1)
        if len(self.window.ends) == 2 and self.window.width(scale).sign() not in (0, 1):
            raise NotUniform("the window is not proved to hold a law")
        tilt = MovingTilt(self._law(end.side), end.level, shift, series_length(scale) + 1)
        if (tilt.eta + self._final_multiplier).sign() != 1:
            raise NotUniform("the window is not proved to miss the baseline's mean")
        return tilt

    def multiplier(self, scale: Scale) -> Expansion:
        """That of P•, which is positive."""
        return self.tilt(self.near, scale).eta + self._final_multiplier

    def decay(self, scale: Scale, steps: Expansion | int) -> Expansion:
        """exp(-λ·steps), for P•'s multiplier λ."""
        return (self.multiplier(scale) * -steps).exp()

    def _new_laplace(self, scale: Scale, *, tail: bool) -> Laplace:
        kernel = TiltedTail(self.decay(scale, 1)) if tail else Point()
        return Laplace(self.tilt(self.near, scale), kernel, Expansion.zero(scale))

    def _new_density(self, block: Block, scale: Scale) -> Expansion:
        tilt = self.tilt(self.near, scale)
        block_sum = self.near.side * self.window.sum_of(block)
        final = product((self.projection.law[x] / self.component.weights[x]) ** count for x, count in block)
        return (tilt.eta * block_sum - tilt.log_normaliser * block_size(block)).exp() * final

    def density(self, block: Block, scale: Scale) -> Expansion:
        return self._density(block, scale)

    def divergence(self, scale: Scale) -> Expansion:
        tilt = self.tilt(self.near, scale)
        return tilt.divergence + tilt.shift * self._final_multiplier + self.projection.divergence

    def masses(self, horizons: Horizons, scale: Scale) -> BaselineMasses:
        return _TiltedMasses(self, horizons, scale)


class _TiltedMasses(BaselineMasses):
    baseline: Unreachable

    @cached_property
    def _pieces(self) -> list[tuple[Expansion, Laplace, int]]:
        """The window as a combination of single sums or of tails, each so many steps past the near edge."""
        baseline, scale = self.baseline, self.scale
        if not baseline.thin:
            return [(baseline.decay(scale, 0), baseline.laplace(scale, tail=True), 0)]
        assert self.count is not None
        count = int(self.count.coefficient(CONSTANT).rational())
        if count <= _FEW_SUMS:
            return [(baseline.decay(scale, j), baseline.laplace(scale, tail=False), j) for j in range(count)]
        tail = baseline.laplace(scale, tail=True)
        return [(baseline.decay(scale, 0), tail, 0), (-baseline.decay(scale, count), tail, count)]

    @cached_property
    def _far_tail(self) -> Expansion:
        """Chernoff's bound on what lies past a far edge that recedes."""
        if self.baseline.thin or self.count is None:
            return Expansion.zero(self.scale)
        return self.baseline.decay(self.scale, self.count).bound()

    @property
    def _slack(self) -> Expansion:
        return self.edges[self.baseline.near].slack

    @cached_property
    def _factor(self) -> Expansion:
        exponent = -self.baseline.divergence(self.scale) * Expansion.horizon(self.scale)
        return exponent.exp() * self.baseline.decay(self.scale, self._slack)

    @cached_property
    def _head(self) -> Expansion:
        return Expansion.total(self.scale, (weight * laplace.head for weight, laplace, _ in self._pieces))

    def _new_correction(self, m: int, block_sum: int) -> Expansion:
        near = self.baseline.near
        mean = self.baseline.tilt(near, self.scale).shift + near.level
        y = near.side * block_sum - self._slack - mean * m
        corrections = (weight * laplace.correction(m, y - steps) for weight, laplace, steps in self._pieces)
        return Expansion.total(self.scale, corrections) + self._far_tail


class Reachable(Baseline):
    """μ lies in the window, so P• is μ. An end is `close` if it stays within O(√N) of the mean of the sum."""

    def __init__(self, window: Window, component: Component, projection: Projection, mean: mpq) -> None:
        super().__init__(window, component, projection)
        self.mean = mean
        self.touched = [end for end in window.ends if end.side * mean == end.level]
        widening = window.widening(Scale(None))
        if self.touched and widening.sign() not in (0, 1):
            raise OutOfScope("the baseline lies on an edge that the window approaches from inside")
        narrow = (widening * Expansion.horizon(Scale(None), mpq(-1, 2))).leading_order <= CONSTANT
        self.close = self.touched if narrow else []
        self.lattice = Lattice(window, self.close)
        self.laplace = cache(self._new_laplace)
        self.miss = cache(self._new_miss)

    def _new_miss(self, end: End, scale: Scale) -> Expansion:
        """The chance of missing a fixed end, as the opposite tail. A fractional level leaves its slack open."""
        values = self.window.values
        least = min(end.side * g for g in values.values())
        if end.level < least or (end.level == least and not end.strict):
            return Expansion.zero(scale)
        opposite = End(-end.side, -end.level, not end.strict)
        window = copy(self.window)
        window.ends = [opposite]
        mu = self.component.weights
        slab = Slab(Linear(tuple(values.get(x, 0) / window.unit for x in range(len(mu)))), None, None, "")
        level = Value.of(end.side * end.level / window.unit)
        projection = project(mu, [slab.bounded(">=" if opposite.side > 0 else "<=", level)])
        tail = Unreachable(window, self.component, projection, opposite)
        lattice = tail.lattice if tail.lattice.modulus == 1 else Lattice(window, [])
        return tail.masses(Horizons(lattice, 0), scale).prob

    def _new_tilt(self, end: End, scale: Scale) -> MovingTilt:
        return MovingTilt(self._law(end.side), end.level, Expansion.zero(scale), series_length(scale) + 1)

    def _new_laplace(self, end: End, scale: Scale) -> Laplace:
        x = -self.window.widening(scale) * Expansion.horizon(scale, mpq(-1, 2))
        return Laplace(self.tilt(end, scale), CentralTail(), x)

    def density(self, block: Block, scale: Scale) -> Expansion:
        return self.divergence(scale) + 1

    def divergence(self, scale: Scale) -> Expansion:
        widening = self.window.widening(scale)
        for end in self.window.ends:
            if (Expansion.horizon(scale) * (end.side * self.mean - end.level) + widening).sign() not in (0, 1):
                raise NotUniform("the window is not proved to hold the baseline's mean")
        return Expansion.zero(scale)

    def masses(self, horizons: Horizons, scale: Scale) -> BaselineMasses:
        return _CentralMasses(self, horizons, scale)


class _CentralMasses(BaselineMasses):
    """The window's probability is 1 less, for each end, the probability of missing it."""

    baseline: Reachable

    @property
    def _factor(self) -> Expansion:
        return Expansion.monomial(self.scale, 1)

    @cached_property
    def _head(self) -> Expansion:
        misses = (1 - self.baseline.laplace(end, self.scale).head for end in self.baseline.close)
        return 1 - Expansion.total(self.scale, misses)

    @cached_property
    def prob(self) -> Expansion:
        """Where the ends are fixed and μ is strictly between them, 1 - prob keeps its exponential size."""
        if not self.baseline.touched and self.window.widening(self.scale).is_zero:
            with suppress(OutOfScope, NotUniform, LimitError):
                misses = (self.baseline.miss(end, self.scale) for end in self.window.ends)
                return 1 - Expansion.total(self.scale, misses)
        if not self.baseline.close:
            with suppress(NotUniform):
                return 1 - self._distant_misses(0, 0)
        return self._head + self._correction(0, 0)

    def ratio(self, block: Block) -> Expansion:
        """Where every end is distant, its difference from 1 keeps an exponential bound."""
        if not self.baseline.close:
            with suppress(NotUniform):
                change = self._distant_misses(block_size(block), self.window.sum_of(block)) - self._distant_misses(0, 0)
                return self.baseline.density(block, self.scale) + change * self._reciprocal
        return super().ratio(block)

    def _distant_misses(self, m: int, block_sum: int) -> Expansion:
        return Expansion.total(self.scale, (self._distant_miss(end, m, block_sum) for end in self.edges))

    def _distant_miss(self, end: End, m: int, block_sum: int) -> Expansion:
        """Hoeffding's bound. The other draws miss the end only if their sum is `gap` or more below its mean."""
        N = Expansion.horizon(self.scale)
        gap = (N - m) * (end.side * self.baseline.mean) + end.side * block_sum - N * end.level
        gap += self.window.widening(self.scale)
        if gap.sign() != 1 or (N - m).sign() != 1:
            raise NotUniform("an edge of the window is not proved to be far from the baseline's mean")
        return (gap * gap / N * mpq(-2, max(self.window.values.values()) ** 2)).exp().bound()

    def _end_correction(self, end: End, edge: Edge, m: int, block_sum: int) -> Expansion:
        if end not in self.baseline.close:
            return self._distant_miss(end, m, block_sum).without_exponent()
        y = end.side * block_sum - edge.slack - m * end.level
        return self.baseline.laplace(end, self.scale).correction(m, y)

    def _new_correction(self, m: int, block_sum: int) -> Expansion:
        corrections = (self._end_correction(end, edge, m, block_sum) for end, edge in self.edges.items())
        return Expansion.total(self.scale, corrections)
