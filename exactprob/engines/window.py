"""The masses of one problem's window, as Values that run an engine when they are first needed."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

from flint import arb
from gmpy2 import gcd, mpq, mpz

from exactprob.arithmetic import Ball, Enclosed, Rational, Value, coprime, is_rational, size, to_arb, wanted_bits
from exactprob.caching import cached_property
from exactprob.engines.count_ranges import capacities
from exactprob.engines.emptiness import holds_a_type
from exactprob.engines.engine import Masses
from exactprob.engines.planner import Plan, Planning, admitted, solve
from exactprob.engines.real_weights import ExactSum, Nearby
from exactprob.engines.scales import writing_cost
from exactprob.model import Block, Problem, Sampling, block_size, extreme_sums

if TYPE_CHECKING:
    from exactprob.engines.ladder import Ladder

_REDUCED_BITS = 1 << 13
"""Up to this size, a ratio of exact masses is reduced even when only its digits are asked for."""

_FEW_BLOCKS = 16
_KEPT_BLOCKS = 100_000
_SHORT_SPAN = 1000

_QUICKLY_WRITTEN = 10_000
"""Up to this N, no exact probability costs much more than its sum."""


def _fractions(masses: Mapping[Block, Rational], whole: Rational) -> dict[Block, mpq]:
    """Each mass over a positive whole, for the price of one large gcd. One each could cost more than the sum did.

    With T the whole's numerator, gcd(p, T) divides G = gcd(Π p mod T, T), which is usually small.

    >>> _fractions({((0, 1),): 10**3000, ((1, 1),): 0, ((2, 1),): 15 * 10**2999}, 6 * 10**3000)
    {((0, 1),): mpq(1,6), ((1, 1),): mpq(0,1), ((2, 1),): mpq(1,4)}
    """
    total = whole.numerator
    tops = [mass.numerator for mass in masses.values() if mass]
    if len(tops) < 2 or size(total) <= _REDUCED_BITS:
        return {block: mpq(mass) / whole for block, mass in masses.items()}
    shared = gcd(reduce(lambda so_far, top: so_far * top % total, tops, mpz(1)), total)

    def fraction(mass: Rational) -> mpq:
        common = gcd(mass.numerator, shared if mass else total)
        return coprime(mass.numerator // common, total // common) * mpq(whole.denominator, mass.denominator)

    return {block: fraction(mass) for block, mass in masses.items()}


def _has_cheap_bits(problem: Problem) -> bool:
    """Whether more bits cost less than a second run would."""
    if len(problem.rows) != 1 or max(problem.rows[0].g) > _SHORT_SPAN:
        return False
    return problem.sampling == Sampling.FIXED or len(problem.weights) == 2


class _Run(NamedTuple):
    bits: int | None
    answer: Masses


class WindowSums:
    """P(window), and how each block changes it. Each is one Value, however often it is asked for.

    The problem's weights may be real. Engines are given only rational ones.
    """

    def __init__(self, problem: Problem, planning: Planning, plans: list[Plan] | None = None) -> None:
        self.problem, self.planning = problem, planning
        self.plans = [] if plans is None else plans
        """The engines that have run."""
        self._real = not is_rational(problem.weights)
        self._runs: dict[Block, _Run] = {}
        self._ratios: dict[Block, Value] = {(): Value.of(1)}
        self._fractions: dict[Block, mpq] = {}

    @cached_property
    def certain(self) -> bool:
        """Whether every type that the prior allows is plainly in the window. Only an urn can make a row idle."""
        N, sampling, weights, rows, bounds, sums, copies = problem = self.problem
        if sums or copies:
            return False
        if sampling != Sampling.URN:
            return not (rows or bounds)
        undrawn = sum(weights) - N
        return all(lo <= max(w - undrawn, 0) and min(w, N) <= hi for w, (lo, hi) in zip(weights, bounds)) and all(
            lo <= extreme <= hi for g, lo, hi in rows for extreme in extreme_sums(N, g, capacities(problem))
        )

    @cached_property
    def _feasible(self) -> bool | None:
        return self.certain or holds_a_type(Nearby.of(self.problem, 16).problem if self._real else self.problem)

    @cached_property
    def _ladder(self) -> "Ladder":
        from exactprob.engines.ladder import Ladder

        return Ladder(self.planning)

    @cached_property
    def _exact_sum(self) -> ExactSum:
        return ExactSum(self.problem)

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
            if self._real:
                return self._exact_sum.probability()
            if not (self._feasible or self._answer((), [], None).masses[()]):
                return Value.of(0)
            if (N := self.problem.N) > _QUICKLY_WRITTEN:
                admitted(self.problem, [()], None, self.planning)  # A refusal of the sum itself says more.
                work = f"writing out the exact probability at N = {N}"
                self.planning.spend(writing_cost(self.problem), work, "ask for digits instead of --exact")
            masses, scale = self._answer((), [], None)
            return Value.of(scale) * masses[()]

        return Value.certified(enclose, exact)

    def ratios(self, blocks: Sequence[Block]) -> list[Value]:
        """P(window | block) / P(window) for each block, all from one run. Requires a window that is not empty."""
        if len(self._ratios) > _KEPT_BLOCKS:
            self._runs, self._fractions, self._ratios = {}, {}, {(): Value.of(1)}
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

        def exact() -> mpq | Value:
            if self._real:
                return self._exact_sum.ratio(block)
            masses = self._answer(block, batch, None).masses
            if block not in self._fractions:
                # The rest of a short law is likely to be asked for next.
                short = masses if len(masses) <= _FEW_BLOCKS else ()
                wanted = {*batch, *(each for each in short if block_size(each) == block_size(block))}
                self._fractions |= _fractions({each: masses[each] for each in wanted if each in masses}, masses[()])
            return self._fractions[block]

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
            if bits and bits > 64 and not wanted_bits() and _has_cheap_bits(self.problem):
                bits = max(bits, 128)  # a verdict's digits will follow
            blocks = [(), *(each for each in batch if not serves(self._runs.get(each)))]
            run = self._run(blocks, bits)
            improved = [each for each in run.answer.masses if run.bits is None or not serves(self._runs.get(each))]
            self._runs |= dict.fromkeys(improved, run)
        return self._runs[block].answer

    def _run(self, blocks: list[Block], bits: int | None) -> _Run:
        nearby = Nearby.of(self.problem, bits) if bits and self._real else None
        problem = nearby.problem if nearby else self.problem
        if bits and problem.has_only_real_rows:
            plan, answer = self._ladder.solve(problem, blocks, bits)
        else:
            plan, answer = solve(problem, blocks, bits, self.planning)
        self.plans.append(plan)
        if bits and nearby:
            return _Run(bits, nearby.masses(answer, bits))
        return _Run(None if plan.engine.exact else bits, answer)
