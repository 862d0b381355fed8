"""How many bits to ask of the engines where each further bit can double the work, as it does for real rows."""

from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress

from exactprob.arithmetic import wanted_bits
from exactprob.engines.engine import Cost, Masses
from exactprob.engines.planner import Plan, Planning, plans, smaller_advice, solve
from exactprob.errors import LimitError, OutOfReach
from exactprob.model import Block, Problem
from exactprob.prices import START, Work

_CHEAP: Work = 2500 * START
_SHORT: Work = 4 * _CHEAP
_FOR_A_SIGN = 6
_SPARE_BITS = 3
"""With so many bits beyond the digits, about nine roundings in ten are decided."""
_RUNG_BITS = 2


class Ladder:
    """The accuracies at which one window is summed: in full where that is cheap, and else only as far as is needed."""

    def __init__(self, planning: Planning) -> None:
        self.planning = planning
        self._bits = self._accuracy = 0
        self._costs: dict[tuple[Problem, tuple[Block, ...], int], Cost | None] = {}

    def solve(self, problem: Problem, blocks: Sequence[Block], bits: int) -> tuple[Plan, Masses]:
        """A run for a Value that asks for so many bits. Raises OutOfReach if the next rung does not fit."""
        needed = min(self._needed(problem, blocks, bits), bits)
        if not (cost := self._cost(problem, blocks, needed)):
            return solve(problem, blocks, bits, self.planning)
        if not self.planning.fits(cost):
            raise self._refusal(problem, blocks, cost, needed)
        # More bits are tried only where they cost little, and with no turn to a dearer engine.
        thrifty = self.planning.within(max(2 * cost.seconds, _CHEAP))
        for accuracy in bits, 2 * needed, needed + _SPARE_BITS:
            if needed < accuracy <= bits and (more := self._cost(problem, blocks, accuracy)) and thrifty.fits(more):
                with suppress(LimitError):
                    return self._run(problem, blocks, bits, accuracy, thrifty)
        try:
            return self._run(problem, blocks, bits, needed, self.planning)
        except LimitError as refusal:
            raise OutOfReach(str(refusal)) from None

    def _run(
        self, problem: Problem, blocks: Sequence[Block], bits: int, accuracy: int, planning: Planning
    ) -> tuple[Plan, Masses]:
        answer = solve(problem, blocks, accuracy, planning)
        self._bits, self._accuracy = max(bits, self._bits), accuracy
        return answer

    def _needed(self, problem: Problem, blocks: Sequence[Block], bits: int) -> int:
        """Before any long work comes a rough run. That settles a probability near 1, or a tiny one's logarithm."""
        if bits <= self._bits:
            return self._accuracy
        needed = max(wanted_bits() + _SPARE_BITS, self._accuracy + _RUNG_BITS, _FOR_A_SIGN)
        if self._bits or not (cost := self._cost(problem, blocks, needed)):
            return needed
        if cost.seconds <= _SHORT and self.planning.fits(cost):
            return needed
        rough = self._cost(problem, blocks, _FOR_A_SIGN)
        return _FOR_A_SIGN if rough and rough.seconds <= min(_SHORT, self.planning.left()) else needed

    def _cost(self, problem: Problem, blocks: Sequence[Block], bits: int) -> Cost | None:
        if (key := (problem, tuple(blocks), bits)) not in self._costs:
            found = plans(problem, blocks, bits, self.planning, _CHEAP)
            self._costs[key] = found[0].cost if found else None
        return self._costs[key]

    def _most_digits(self, problem: Problem, blocks: Sequence[Block], too_many_bits: int) -> int:
        """Often not even one fits, so that is asked first."""

        def is_too_dear(digits: int) -> bool:
            cost = self._cost(problem, blocks, _bits_for(digits))
            return not (cost and self.planning.fits(cost))

        fewer = range(1, (too_many_bits - _SPARE_BITS - 1) * 3 // 10 + 1)
        return bisect_left(fewer, True, key=is_too_dear) if fewer and not is_too_dear(1) else 0

    def _refusal(self, problem: Problem, blocks: Sequence[Block], cost: Cost, bits: int) -> OutOfReach:
        too_many = min(bits, wanted_bits() + _SPARE_BITS) if wanted_bits() else bits
        if not self.planning.advises:
            advice = ""
        elif digits := self._most_digits(problem, blocks, too_many):
            advice = f"about {digits} digit{' fits' if digits == 1 else 's fit'}, so ask for fewer with --digits"
        else:
            advice = smaller_advice(problem, blocks, bits, self.planning)
        work = f"the sum of real values at N = {problem.N}, to these digits,"
        return OutOfReach(str(self.planning.refusal(cost, work, advice)))


def _bits_for(digits: int) -> int:
    return -(-10 * digits // 3) + _SPARE_BITS
