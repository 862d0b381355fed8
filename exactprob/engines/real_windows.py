"""What `rounding` and `smoothing` share: conditions on sums of real values, as disjoint windows of real rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from math import prod
from typing import NamedTuple, TypeAlias

from flint import arb

from exactprob.arithmetic import Ball, precision, to_arb
from exactprob.caching import cached_property
from exactprob.engines.emptiness import may_meet
from exactprob.engines.engine import Cost, Engine, Masses
from exactprob.geometry import Span
from exactprob.inversion.plans.real_rows import Outlook, finely_rounded, related, working_precision
from exactprob.inversion.real_rows import BallRow, RealRow, values_of
from exactprob.inversion.tails import Marginal
from exactprob.model import Block, Problem, Sampling, block_size

_MOST_WINDOWS = 64


def _is_likely(problem: Problem) -> bool:
    """Whether the window is one condition that holds well around the mean. Its complement then keeps more digits."""
    if problem.sampling != Sampling.FIXED or problem.rows or problem.bounds or len(problem.sums) > 1:
        return False
    for row in RealRow.each_of(problem.sums[0]):
        values, lo, hi = row.in_balls(problem.N)
        draw = Marginal([to_arb(weight) for weight in problem.weights], values)
        margin = (problem.N * draw.variance.abs_upper()).sqrt()
        if lo + margin < problem.N * draw.mean < hi - margin:
            return True
    return False


@dataclass(frozen=True)
class RealWindow:
    """A problem without its conditions, and a real row in place of each."""

    problem: Problem
    rows: list[BallRow]
    blocks: Sequence[Block]
    bits: int
    spans: list[Span]
    """The relations among each row's values."""

    @property
    def phases(self) -> int:
        """The fewest of the letters' phases that move freely in a row."""
        return min(len(span.pivots) for span in self.spans) - 1

    @property
    def longest(self) -> int:
        return max(map(block_size, self.blocks))

    @cached_property
    def outlook(self) -> Outlook:
        return Outlook.of(self.problem, self.rows, self.bits, self.longest)


@lru_cache(4)
def _windows(problem: Problem, blocks: tuple[Block, ...], bits: int) -> tuple[list[RealWindow], bool] | None:
    """The windows that may hold a type, and whether they make up the complement. None if one is a mere equation."""
    if prod(len(each.intervals()) for each in problem.sums) > _MOST_WINDOWS:
        return None
    complement = _is_likely(problem)
    conditions = [problem.sums[0].complement()] if complement else problem.sums
    choices = [[row.in_balls(problem.N) for row in RealRow.each_of(condition)] for condition in conditions]
    possible = [[row for row in rows if _is_in_range(row, problem.N)] for rows in choices]
    if not all(row.lo < row.hi for rows in possible for row in rows):
        return None
    linear = problem._replace(sums=())
    spans = [related(values_of(condition)) for condition in conditions]
    meetings = (rows for rows in product(*possible) if _are_compatible(linear, rows))
    return [RealWindow(linear, list(rows), blocks, bits, spans) for rows in meetings], complement


def _are_compatible(problem: Problem, rows: Sequence[BallRow]) -> bool:
    """False only if no type meets all of the constraints. Rows that exclude each other have no tilt to plan by."""
    alone = len(rows) == 1 and not (problem.rows or problem.bounds)
    return alone or may_meet(problem, finely_rounded(problem, rows))


def _is_in_range(row: BallRow, N: int) -> bool:
    return not (all(row.lo > N * value for value in row.values) or all(row.hi < N * value for value in row.values))


Estimator: TypeAlias = Callable[[RealWindow], Cost | None]


class Method(NamedTuple):
    """A way to the masses of one window. Both functions run at a working precision that is high enough."""

    cost: Estimator
    masses: Callable[[RealWindow], Sequence[Ball | arb]]

    def engine(self, name: str) -> Engine:
        return Engine(name, False, self.estimate, self.solve)

    def estimate(self, problem: Problem, blocks: Sequence[Block], bits: int | None) -> Cost | None:
        if not (bits and problem.has_only_real_rows):
            return None
        with precision(working_precision(problem.N, bits)):
            if (found := _windows(problem, tuple(blocks), bits)) is None:
                return None
            costs = [self.cost(window) for window in found[0]]
        return Cost.total([cost for cost in costs if cost]) if all(costs) else None

    def solve(self, problem: Problem, blocks: Sequence[Block], bits: int | None) -> Masses:
        assert bits
        with precision(working_precision(problem.N, bits)):
            found = _windows(problem, tuple(blocks), bits)
            assert found
            windows, complement = found
            masses = [Ball.of(0)] * len(blocks)
            for window in windows:
                masses = [so_far + Ball.of(mass) for so_far, mass in zip(masses, self.masses(window))]
            return Masses({block: Ball.of(1) - mass if complement else mass for block, mass in zip(blocks, masses)}, 1)
