"""Distances between the block law and product laws, under one fixed baseline.

Each of those laws is μ^m times a density that depends on a block only through its sums of the constraints' g.
So a distance is a sum over the values of those sums, and never over sequences.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from operator import mul
from typing import TYPE_CHECKING

from exactprob.arithmetic import Value, total
from exactprob.caching import cached_property
from exactprob.engines import roughly
from exactprob.laws.block_classes import BlockClasses
from exactprob.laws.conditioned import ConditionedLaw
from exactprob.laws.law import described
from exactprob.laws.measures import TOTAL_VARIATION, Balls, Measure

if TYPE_CHECKING:
    from exactprob.laws.block_sums import BlockSums
    from exactprob.projection import Projection

_WHAT = "a distance to a projection"


class _Law(Enum):
    BLOCK = auto()
    BULLET = auto()
    STAR = auto()


class Distances:
    """The three distances of the paper's Table 2, for blocks of m draws, in one measure."""

    def __init__(self, conditioned: ConditionedLaw, m: int, measure: Measure) -> None:
        self.conditioned, self.m, self.measure = conditioned, m, measure
        conditioned.check_block_size(m)

    @staticmethod
    def of(conditioned: ConditionedLaw, m: int, what: str, measure: Measure = TOTAL_VARIATION) -> Distances:
        """The law's own distances, so that each is one Value. `what` names the query in a refusal."""
        conditioned.setting.baseline(what)
        return conditioned.derived(Distances, m, measure)

    def _classes(self) -> BlockClasses:
        return self.conditioned.constraint_set.block_classes(self.m, _WHAT)

    def _projection(self, law: _Law) -> Projection:
        if law is _Law.STAR:
            return self.conditioned.constraint_set.projection(_WHAT)
        return self.conditioned.window_projection(_WHAT)

    def _density(self, law: _Law, classes: BlockClasses) -> list[Value]:
        if law is _Law.BLOCK:
            return self.conditioned.densities(list(classes.blocks.values()))
        return classes.star if law is _Law.STAR else classes.density(self._projection(law))

    def _defined(self, first: _Law, second: _Law) -> Value:
        """The definition, in Value arithmetic alone."""
        classes = self._classes()
        work = f"a distance over up to about {roughly(classes.count)} sums of a block"
        self.conditioned.planning.spend(classes.cost, work, "try a smaller m")

        def describe(place: int) -> str:
            return described(list(classes.blocks.values())[place], self.conditioned.setting.alphabet)

        terms = self.measure.terms(self._density(first, classes), self._density(second, classes), describe)
        masses, denominator = classes.law
        return total(map(mul, terms, masses)) / denominator

    @cached_property
    def _sums(self) -> BlockSums | None:
        """The laws of the block's sum, where those cost less than the definition, and the engine is left open."""
        law, planning = self.conditioned, self.conditioned.planning
        if not isinstance(law, ConditionedLaw) or planning.engine or planning.avoid:
            return None
        from exactprob.laws.block_sums import BlockSums

        classes, sums = self._classes(), BlockSums.of(law, self.m)
        return sums if sums and sums.cost.seconds < classes.cost.seconds and planning.fits(sums.cost) else None

    def _between(self, first: _Law, second: _Law) -> Value:
        if (sums := self._sums) is None:
            return self._defined(first, second)
        mu = self.conditioned.setting.baseline(_WHAT)

        def in_balls(law: _Law) -> Callable[[int], Balls]:
            if law is _Law.BLOCK:
                return partial(sums.given_window, self.conditioned.plans)
            return partial(sums.projected, self._projection(law), mu)

        return self.measure.quickly(in_balls(first), in_balls(second), partial(self._defined, first, second))

    @cached_property
    def split(self) -> Value:
        """From the block law to P•^m."""
        return self._between(_Law.BLOCK, _Law.BULLET) if self.conditioned.epsilon else self.total

    @cached_property
    def window(self) -> Value:
        """From P•^m to P★^m."""
        self._projection(_Law.STAR)
        return self._between(_Law.BULLET, _Law.STAR) if self.conditioned.epsilon else Value.of(0)

    @cached_property
    def total(self) -> Value:
        """From the block law to P★^m."""
        return self._between(_Law.BLOCK, _Law.STAR)
