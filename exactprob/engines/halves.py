"""Digits or exact masses for one condition on a letter sum, beside any rows and bounds, by meeting in the middle."""

from collections.abc import Sequence
from functools import lru_cache, partial

from exactprob.arithmetic import Ball, Enclosed, Value
from exactprob.engines.allocator import keep_freed_memory
from exactprob.engines.count_ranges import region_of
from exactprob.engines.engine import SPARE_BITS, Cost, Engine, Masses
from exactprob.engines.planner import inner_planning
from exactprob.engines.window import WindowSums
from exactprob.model import Block, Problem, reduced
from exactprob.model.letter_sums import row_condition
from exactprob.prices import CALL, START
from exactprob.separable.enclosure import TOLERATED_BITS, Shortfall, by_route, enclosed
from exactprob.separable.plans.routes import Planner
from exactprob.separable.question import Question, Route

_FIRST_BITS = 80
_MOST_DRAWS = 1 << 40
"""Past this, the plan's floats lose the differences between counts, and the windows alone are out of reach."""
_MOST_LETTERS = 2000
_CROWD = 100


@lru_cache(4)
def _planner(problem: Problem) -> Planner | None:
    """None if the rows and the bounds plainly hold no type."""
    if not (region := region_of(problem)):
        return None
    ranges = tuple(range(lo, hi + 1) for lo, hi in zip(*region.ranges))
    return Planner(Question(problem.N, problem.sampling, problem.weights, ranges, tuple(region.rows), *problem.sums))


def _linear_mass(problem: Problem | None, bits: int | None) -> Ball:
    """The probability of a problem's rows and bounds, by the other engines."""
    linear = problem and reduced(problem.N, problem.sampling, problem.weights, problem.rows, problem.bounds).problem
    prob = WindowSums(linear, inner_planning()).prob if linear else Value.of(0)
    return prob.formula.ball(bits) if bits else Ball.of(prob.rational())


def _goal(bits: int | None) -> int | None:
    """A request for fewer bits than a Value's first has no margin."""
    return bits and min(bits + TOLERATED_BITS, max(bits, _FIRST_BITS) - SPARE_BITS)


def _unconstrained(problem: Problem) -> bool:
    return not (problem.rows or problem.bounds)


def _affordable(routes: Planner, goal: int, shortfall: Shortfall) -> Route:
    """Each run is charged, since one with more bits may follow."""
    route, effort = routes.route(goal, shortfall)
    work = f"the sum at N = {routes.question.N} (halves) is so near 0 or 1 that its digits"
    inner_planning().spend(Cost(effort.seconds, effort.bytes), work, "try a smaller N")
    return route


def _mass(problem: Problem | None, bits: int | None) -> Enclosed:
    whole = partial(_linear_mass, problem)
    if not (problem and problem.sums and (routes := _planner(problem))):
        mass = whole(bits)
    elif (goal := _goal(bits)) is None:
        mass = by_route(routes.keys, routes.route(None, Shortfall(False))[0], whole)
    else:
        mass = enclosed(routes.keys, partial(_affordable, routes, goal), whole, goal, of_both=_unconstrained(problem))
    return mass.centre if mass.is_exact else mass


def _with_letter_sum(problem: Problem) -> Problem:
    """The widest row of a linear problem becomes its condition. The letters stay as they are."""
    if problem.sums:
        return problem
    widest = max(problem.rows, key=lambda row: max(row.g))
    others = tuple(row for row in problem.rows if row != widest)
    return problem._replace(rows=others, sums=(row_condition(widest, problem.N),))


def _after(problem: Problem, block: Block) -> Problem | None:
    return problem.after(block) if block else problem


def solve(problem: Problem, blocks: Sequence[Block], bits: int | None) -> Masses:
    """The draws after a block are a problem of the same kind."""
    keep_freed_memory()
    problem = _with_letter_sum(problem)
    return Masses({block: _mass(_after(problem, block), bits) for block in blocks}, 1)


def _is_crowded(problem: Problem) -> bool:
    """Whether so many letters have large counts that no table could hold their sums. A plan would itself take long."""
    least = _CROWD * sum(problem.weights) / problem.N
    return sum(weight >= least for weight in problem.weights) >= 2 * _CROWD


def estimate(problem: Problem, blocks: Sequence[Block], bits: int | None) -> Cost | None:
    problem = _with_letter_sum(problem)
    if len(problem.sums) != 1 or len(problem.weights) > _MOST_LETTERS:
        return None
    if problem.N > _MOST_DRAWS or _is_crowded(problem):
        return Cost(1000 * CALL * float(problem.N) ** (len(problem.weights) / 4))
    if not (routes := _planner(problem)):
        return Cost(START)
    _, effort = routes.route(_goal(bits), Shortfall(bits is not None and _unconstrained(problem)))
    return Cost(effort.seconds * len(blocks), effort.bytes)


_EXACTLY = Engine(
    "halves",
    True,
    lambda problem, blocks, bits: estimate(problem, blocks, None) if problem.sums else None,
    lambda problem, blocks, bits: solve(problem, blocks, None),
)
ENGINE = Engine("halves", False, estimate, solve, exactly=_EXACTLY)
