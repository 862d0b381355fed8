"""The masses of one problem's window, as Values that run an engine when they are first needed."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from flint import arb
from gmpy2 import mpq

from exactprob.arithmetic import Ball, Enclosed, Value, size, to_arb
from exactprob.model import Block, Problem
from exactprob.sums.engine import Masses
from exactprob.sums.feasibility import holds_a_type
from exactprob.sums.planner import Plan, Planning, solve

_REDUCED_BITS = 1 << 13
"""Up to this size, a ratio of exact masses is reduced even when only its digits are asked for."""

_KEPT_BLOCKS = 100_000


class _Run(NamedTuple):
    bits: int | None
    answer: Masses


class WindowSums:
    """P(window), and how each block changes it. Each is one Value, however often it is asked for."""

    def __init__(self, problem: Problem, planning: Planning, plans: list[Plan] | None = None) -> None:
        self.problem, self.planning = problem, planning
        self.plans = [] if plans is None else plans
        """The engines that have run."""
        self._runs: dict[Block, _Run] = {}
        self._ratios: dict[Block, Value] = {(): Value.of(1)}

    @property
    def certain(self) -> bool:
        return not (self.problem.rows or self.problem.bounds)

    @cached_property
    def _feasible(self) -> bool | None:
        return self.certain or holds_a_type(self.problem)

    @cached_property
    def empty(self) -> bool:
        """Whether the window has probability 0, decided exactly."""
        return not (self.prob if self._feasible is None else self._feasible)

    @cached_property
    def prob(self) -> Value:
        if self.certain or self._feasible is False:
            return Value.of(int(self.certain))

        def enclose(bits: int) -> Ball:
            masses, scale = self._answer((), [], bits)
            mass = Ball.of(masses[()])
            return mass if mass.sign() == 0 else mass * Value.of(scale).formula.ball(bits)

        def exact() -> Value:
            masses, scale = self._answer((), [], None)
            return Value.of(scale) * masses[()] if masses[()] else Value.of(0)

        return Value.certified(enclose, exact)

    def ratios(self, blocks: Sequence[Block]) -> list[Value]:
        """P(window | block) / P(window) for each block, all from one run. Requires a window that is not empty."""
        if len(self._ratios) > _KEPT_BLOCKS:
            self._runs, self._ratios = {}, {(): Value.of(1)}
        batch = [block for block in dict.fromkeys(blocks) if block not in self._ratios]
        for block in batch:
            self._ratios[block] = self._ratios[()] if self.certain else self._ratio(block, batch)
        return [self._ratios[block] for block in blocks]

    def _ratio(self, block: Block, batch: list[Block]) -> Value:
        def enclose(bits: int) -> Enclosed:
            masses = self._answer(block, batch, bits).masses
            top, bottom = masses[block], masses[()]
            if not isinstance(top, arb | Ball) and not isinstance(bottom, arb | Ball):
                small = not top or size(top) + size(bottom) <= _REDUCED_BITS
                return mpq(top) / bottom if small else to_arb(top) / to_arb(bottom)
            if Ball.of(top).sign() is None and self._rules_out(block):
                return 0
            return Ball.of(top) / Ball.of(bottom) if Ball.of(top).sign() != 0 else 0

        def exact() -> mpq:
            masses = self._answer(block, batch, None).masses
            return mpq(masses[block]) / masses[()]

        return Value.certified(enclose, exact)

    def _rules_out(self, block: Block) -> bool:
        """Whether it is proved that no type of the window holds the block."""
        rest = self.problem.after(block)
        return rest is None or WindowSums(rest, self.planning)._feasible is False

    def _answer(self, block: Block, batch: list[Block], bits: int | None) -> Masses:
        """A run that has the block at this precision: an earlier one, or a new one for the whole batch."""

        def serves(run: _Run | None) -> bool:
            return run is not None and (run.bits is None or (bits is not None and run.bits >= bits))

        if not serves(self._runs.get(block)):
            blocks = [(), *(each for each in batch if not serves(self._runs.get(each)))]
            plan, answer = solve(self.problem, blocks, bits, self.planning)
            self.plans.append(plan)
            run = _Run(None if plan.engine.exact else bits, answer)
            self._runs |= {each: run for each in answer.masses if not serves(self._runs.get(each)) or run.bits is None}
        return self._runs[block].answer
