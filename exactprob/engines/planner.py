"""Choosing an engine, and refusing work that cannot fit before it starts."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from exactprob import budget
from exactprob.arithmetic import wanted_bits
from exactprob.arithmetic.formula import LEAST_BITS
from exactprob.engines import allocator
from exactprob.engines.catalogue import ENGINES, takes
from exactprob.engines.engine import Cost, Engine, Estimator, Masses
from exactprob.errors import InputError, LimitError, Overrun, unknown
from exactprob.model import Block, Problem, Row, Sampling, block_size
from exactprob.model.problem import Kind
from exactprob.prices import START, VALUE, Work, product_work
from exactprob.syntax import read_rational

DEFAULT_MAX_COST = 120
MAX_BYTES = 4e9

_PLANNING = 4 * START
"""About what the estimates themselves take, so that no further one could pay for itself."""
_PLANNING_A_TERM = 20 * START
"""The same for each letter of a problem with letter sums."""
_QUICK_BALLS = 50 * START
_SURVEYED = 200 * START
"""Past this, an engine's closer estimate costs little beside its run."""
_TRIED = 500 * START
"""A trial does any work that is shorter than this, up to four times as much in all."""
_TRIED_LETTERS = 50
"""With more, the estimate of `halves` is too slow for trials, and a wide row of as many draws is hopeless."""
_PATIENCE = 5
_LEAST_PATIENCE = 10_000 * START
"""While another engine might do better, a run may take so many times its estimate, and at least this."""
_USUAL_BITS = 80
_FEW_DIGITS = 4
"""The least precision nearly always settles them."""
_SMALL_N, _LARGE_N = 10, 10**12
_HOPELESS_SECONDS = 1e6
_UNSURVEYED_SECONDS = 1e9


class Admitted(Exception):
    """A trial has come to long work that fits."""


class Inconclusive(Exception):
    """A trial has come to long work within a search, whose later sums may not fit."""


class Planning(NamedTuple):
    """The user's say in how a value is computed, which never changes the value."""

    engine: str | None = None
    max_cost: float = DEFAULT_MAX_COST
    """The most seconds of counted work that the whole request may take."""
    avoid: frozenset[str] = frozenset()
    """Engines that are used only when no other fits."""
    skip: frozenset[str] = frozenset()
    """Engines that are not even asked."""
    per_run: Work = math.inf
    """The most that any one piece of that work is worth."""
    trial: bool = False
    """Whether to raise Admitted or Inconclusive in place of starting any long work."""

    @staticmethod
    def read(engine: str | None, max_cost: object) -> "Planning":
        if engine is not None and engine not in ENGINES:
            raise unknown("engine", str(engine), ENGINES)
        if (seconds := read_rational(max_cost, "the limit of cost")) <= 0:
            raise InputError(f"the limit of cost must be a positive number of seconds, not {seconds}")
        return Planning(engine, float(min(seconds, 10**12)))

    def allows(self, kind: Kind) -> bool:
        """Whether the chosen engine, if there is one, takes such problems."""
        return not self.engine or takes(self.engine, kind)

    @property
    def advises(self) -> bool:
        """Nobody reads the refusal of a trial, or of work that was only worth a little."""
        return not self.trial and self.per_run == math.inf

    def left(self) -> Work:
        """For the next piece of work."""
        return min(self.max_cost - budget.spent(), self.per_run)

    def within(self, seconds: Work) -> "Planning":
        return self._replace(per_run=min(seconds, self.per_run))

    def fits(self, cost: Cost) -> bool:
        return cost.seconds <= self.left() and cost.bytes <= MAX_BYTES

    def refusal(self, cost: Cost, work: str, advice: str) -> LimitError:
        if cost.bytes > MAX_BYTES and cost.seconds < _HOPELESS_SECONDS:
            need = f"{roughly(cost.bytes / 1e9)} GB of memory, past the limit of {MAX_BYTES / 1e9:g} GB"
        else:
            is_cumulative = cost.seconds <= max(self.max_cost, 10 * budget.spent())
            before = f" after {duration(budget.spent())} of other work" if is_cumulative else ""
            need = f"{duration(cost.seconds)}{before}, past the limit of {self.max_cost:g} s"
            if cost.seconds < _HOPELESS_SECONDS:
                advice += f"{', or ' if advice else ''}raise the limit with --max-cost"
        return LimitError(f"{work} would take an estimated {need}{'; ' if advice else ''}{advice}")

    def stoppage(self, overrun: Overrun, work: str) -> LimitError:
        """The refusal of a run that has stopped. Its estimate was wrong, so none is trusted for advice."""
        is_far = overrun.seconds > 2 * self.max_cost
        need = f"needs {duration(overrun.seconds)} or more," if is_far else "would go"
        advice = "; raise the limit with --max-cost" if overrun.seconds < _HOPELESS_SECONDS else ""
        return LimitError(
            f"{work} takes more work than was estimated, and {need} past the limit of {self.max_cost:g} s{advice}"
        )

    def check(self, cost: Cost, work: str, advice: str) -> None:
        """Refuse work that does not fit. `work` names it, and `advice` says what would fit."""
        if not self.fits(cost):
            raise self.refusal(cost, work, advice)

    def admit(self, cost: Cost, work: str, advice: str) -> None:
        """Check work that is about to start."""
        self.check(cost, work, advice)
        self.start(cost)

    def spend(self, cost: Cost, work: str, advice: str) -> None:
        """Admit work that is not made of engines' runs, which are charged as they come, and charge it."""
        self.admit(cost, work, advice)
        budget.charge(cost.seconds)

    def start(self, cost: Cost) -> None:
        """To be called before work that fits."""
        if self.trial and max(cost.seconds, budget.spent() / 4) > _TRIED:
            raise Inconclusive if budget.is_searching() else Admitted


def inner_planning() -> Planning:
    """For the further sums that a running engine needs. They have its limit of cost, and any engine."""
    return Planning(max_cost=budget.limit())


def largest_fitting(too_large: int, fits: Callable[[int], bool]) -> int | None:
    """A round N that was seen to fit, within a quarter of one that does not. None if none was found.

    >>> largest_fitting(10**6, lambda N: N <= 5000)
    4800
    """
    low, high, found = 1, too_large, None
    while 4 * high > 5 * low:
        middle = math.isqrt(low * high)
        unit = 10 ** max(len(str(middle)) - 2, 0)
        if (middle := middle // unit * unit) <= low:
            break
        if fits(middle):
            low = found = middle
        else:
            high = middle
    return found


def smaller_horizon(fitting: int | None = None, *, greatest: bool = True) -> str:
    if not fitting:
        return "try a smaller N"
    return f"try a smaller N, {'up to about' if greatest else 'such as'} {fitting}"


def roughly(number: float) -> str:
    """
    >>> roughly(0.01234), roughly(18_564), roughly(3.14e20)
    ('0.012', '19000', '3.1e+20')
    """
    rounded = float(f"{min(number, 1e300):.2g}")
    return f"{rounded:g}"


def duration(seconds: float) -> str:
    """
    >>> duration(0.0123), duration(7200)
    ('0.012 s', '2 hours')
    """
    for unit, length in (("years", 3.15e7), ("days", 86400), ("hours", 3600)):
        if seconds >= 2 * length:
            return f"{roughly(seconds / length)} {unit}"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.2g} s"


class Plan(NamedTuple):
    engine: Engine
    cost: Cost

    def price(self) -> Work:
        """The seconds, with a handicap for balls: exact masses also settle ties, and serve every precision."""
        return self.cost.seconds if self.engine.exact else 1.5 * self.cost.seconds + 10 * START

    @property
    def _is_quick_ball(self) -> bool:
        return not (self.engine.exact or self.engine.exactly) and self.cost.seconds < _QUICK_BALLS

    def is_within(self, enough: Work) -> bool:
        """Whether to look no further. Engines for balls come late, and each of their estimates takes long."""
        return self.price() < enough or (enough > 0 and self._is_quick_ball)


def _estimate(estimator: Estimator, problem: Problem, blocks: Sequence[Block], bits: int | None) -> Cost | None:
    try:
        cost = estimator(problem, blocks, bits)
        return cost and Cost(float(cost.seconds), float(cost.bytes))
    except OverflowError:
        return Cost(math.inf)


def _is_worth_asking(name: str, problem: Problem, planning: Planning, found: Sequence[Plan]) -> bool:
    """An estimate that is a whole plan is made only if the other engines are slow."""

    def are_slower(seconds: Work) -> bool:
        return not any(plan.cost.seconds < seconds and planning.fits(plan.cost) for plan in found)

    if name in planning.skip:
        return False
    if name == "polya-fourier" and not are_slower(_SURVEYED):
        return False
    if name == "halves":
        letters = len(problem.weights)
        if planning.trial and letters > _TRIED_LETTERS:
            return False
        if problem.has_wide_row:
            return min(letters, problem.N) <= _TRIED_LETTERS and are_slower(_SURVEYED * letters)
    return takes(name, problem.kind)


def _plans_by(
    engine: Engine, problem: Problem, blocks: Sequence[Block], bits: int | None, planning: Planning
) -> Iterator[Plan]:
    """An engine that is forced gives digits by its balls, whatever its exact form would cost."""
    forms = [engine] if engine.exact or bits else []
    if engine.exactly and not (bits and planning.engine):
        forms.append(engine.exactly)
    for form in forms:
        if cost := _estimate(form.cost, problem, blocks, bits):
            yield Plan(form, cost)


def plans(
    problem: Problem, blocks: Sequence[Block], bits: int | None, planning: Planning, enough: Work = 0
) -> list[Plan]:
    """The engines that apply, the preferred one first. The search ends at a plan that is within `enough`."""
    found: list[Plan] = []
    names = [planning.engine] if planning.engine else ENGINES
    asked = (ENGINES[name] for name in names if _is_worth_asking(name, problem, planning, found))
    for plan in chain.from_iterable(_plans_by(engine, problem, blocks, bits, planning) for engine in asked):
        found.append(plan)
        if plan.is_within(enough) and planning.fits(plan.cost) and plan.engine.name not in planning.avoid:
            break

    def preference(plan: Plan) -> tuple[bool, bool, float]:
        return not planning.fits(plan.cost), plan.engine.name in planning.avoid, plan.price()

    found.sort(key=preference)
    if found:
        engine, cost = found[0]
        if engine.closer_cost and _SURVEYED < cost.seconds < _UNSURVEYED_SECONDS:
            found[0] = Plan(engine, _estimate(engine.closer_cost, problem, blocks, bits) or cost)
    return sorted(found, key=preference)


def _enough(problem: Problem) -> Work:
    return _PLANNING + (_PLANNING_A_TERM * len(problem.weights) if problem.sums else 0)


def admitted(problem: Problem, blocks: Sequence[Block], bits: int | None, planning: Planning) -> list[Plan]:
    """The plans that fit, the preferred one first. If there is none, the refusal says what would fit."""
    candidates = plans(problem, blocks, bits, planning, _enough(problem))
    if fitting := [plan for plan in candidates if planning.fits(plan.cost)]:
        return fitting
    if not candidates and not planning.engine:
        work = "sum" if bits else "exact sum"
        reason = f"no engine gives the {work} for this event at N = {problem.N}"
        raise LimitError("; ".join(filter(None, [reason, smaller_advice(problem, blocks, bits, planning)])))
    if not candidates:
        if planning.engine and not (bits or (forced := ENGINES[planning.engine]).exact or forced.exactly):
            raise LimitError(f"the engine {planning.engine} gives digits, and no exact values")
        others = ", ".join(dict.fromkeys(plan.engine.name for plan in plans(problem, blocks, bits, Planning())))
        raise InputError(f"the engine {planning.engine} does not apply to this model; choose from {others}")
    engine, cost = min(candidates, key=lambda plan: plan.cost.seconds)
    advice = _advice(problem, blocks, bits, planning) if planning.advises else ""
    raise planning.refusal(cost, f"the {'sum' if bits else 'exact sum'} at N = {problem.N} ({engine.name})", advice)


def _fits(problem: Problem, blocks: Sequence[Block], bits: int | None, planning: Planning) -> bool:
    found = plans(problem, blocks, bits, planning._replace(trial=True), planning.left())
    return any(planning.fits(plan.cost) for plan in found)


def _work_at_any_level(problem: Problem, N: int, bits: int | None) -> Work:
    """At most about that of its letter sums at a small N. One condition needs the types of only half of the letters."""
    from exactprob.engines.alike import Alike

    N, letters = min(N, 2**64), len(problem.weights)
    listed = (letters + 1) // 2 if len(problem.sums) == 1 and not problem.rows else letters
    entries = math.inf if problem.copies else min(math.comb(N + listed, min(N, listed, 64)), 2**64)
    if Alike.of(problem):
        partitions = 13 ** min(math.isqrt(N), 64)
        entries = min(entries, partitions)
    return entries * (2 * VALUE + (0 if bits else 8 * product_work(N * N.bit_length())))


def smaller_advice(problem: Problem, blocks: Sequence[Block], bits: int | None, planning: Planning) -> str:
    """The advice to try a smaller N, or nothing if none is seen to fit. Only the ends of rows scale with N."""
    least = max(1, *map(block_size, blocks))
    if problem.kind == Kind.LINEAR:
        small = max(min(problem.N // 2, _SMALL_N), least)
        return smaller_horizon() if small < problem.N and _fits(_scaled(problem, small), blocks, bits, planning) else ""
    each_block = min(planning.left(), DEFAULT_MAX_COST) / len(blocks)
    safe = largest_fitting(problem.N, lambda N: _work_at_any_level(problem, N, bits) <= each_block)
    if not safe or safe < least or planning.engine:
        return ""
    return smaller_horizon() if budget.is_searching() else smaller_horizon(safe, greatest=False)


def _advice(problem: Problem, blocks: Sequence[Block], bits: int | None, planning: Planning) -> str:
    """The changes to a refused sum that the planner would admit."""
    changes, any_engine = [], planning._replace(engine=None)
    if planning.engine and _fits(problem, blocks, bits, any_engine):
        changes.append("leave the engine to the planner")
    elif not bits and _fits(problem, blocks, _USUAL_BITS, any_engine):
        changes.append("ask for digits instead of --exact")
    elif bits and wanted_bits() > _FEW_DIGITS * 10 / 3 and _fits(problem, blocks, LEAST_BITS, planning):
        changes.append(f"ask for {_FEW_DIGITS} digits")
    if smaller := smaller_advice(problem, blocks, bits, planning):
        changes.append(smaller)
    if bits and problem.kind == Kind.LINEAR and problem.N < _LARGE_N and not budget.is_searching():
        most = sum(problem.weights) / 2 if problem.sampling == Sampling.URN else math.inf
        larger = (10 ** (len(str(problem.N)) + more) for more in (2, 6))
        if large := next((N for N in larger if most >= N and _fits(_scaled(problem, N), blocks, bits, planning)), None):
            changes.append(f"try a larger N with the same means, such as 10^{len(str(large)) - 1}")
    return ", ".join(changes)


def _scaled(problem: Problem, N: int) -> Problem:
    """The window of the same means at another horizon."""

    def ends(lo: int, hi: int) -> tuple[int, int]:
        return lo * N // problem.N, hi * N // problem.N

    rows = tuple(Row(g, *ends(lo, hi)) for g, lo, hi in problem.rows)
    return problem._replace(N=N, rows=rows, bounds=tuple(ends(lo, hi) for lo, hi in problem.bounds))


def _attempts(
    problem: Problem, blocks: Sequence[Block], bits: int | None, planning: Planning
) -> Iterator[tuple[Plan, Planning]]:
    """The runs to try in turn, each with its limit. One that passes its estimate goes on until a rival looks better."""
    fitting = admitted(problem, blocks, bits, planning)
    if not planning.engine and fitting[0].is_within(_enough(problem)):
        yield fitting[0], planning.within(_LEAST_PATIENCE)
        fitting = [plan for plan in plans(problem, blocks, bits, planning) if planning.fits(plan.cost)]
    for plan, rival in pairwise(fitting):
        patience = max(_PATIENCE * plan.cost.seconds, _LEAST_PATIENCE, rival.cost.seconds)
        room = max(planning.left() - rival.cost.seconds, _PATIENCE * plan.cost.seconds)
        yield plan, planning.within(min(patience, room))
    # If the last rival fails too, or no longer fits, the first choice gets all that is left.
    for plan in dict.fromkeys(fitting[-1:] + fitting[:1]):
        yield plan, planning


@budget.as_request
def solve(problem: Problem, blocks: Sequence[Block], bits: int | None, planning: Planning) -> tuple[Plan, Masses]:
    """The masses by the cheapest engine that fits: exact where `bits` is None, and otherwise exact or as balls."""
    if planning.trial:
        planning = planning.within(planning.left() / 2)  # A like sum may follow, as it does in a ratio.
    for plan, limited in _attempts(problem, blocks, bits, planning):
        if not planning.fits(plan.cost):
            continue
        planning.start(plan.cost)
        if plan.cost.seconds > allocator.WORTH_KEEPING:
            allocator.keep_freed_memory()
        try:
            with budget.run(plan.cost.seconds, limited.left()):
                return plan, plan.engine.solve(problem, blocks, bits)
        except Overrun as overrun:
            refusal = planning.stoppage(overrun, f"the sum at N = {problem.N} ({plan.engine.name})")
        except LimitError as reason:
            refusal = reason
    raise refusal
