"""Sums of real values under any prior, between the masses of two windows of integer rows."""

import math
from collections.abc import Sequence

from flint import arb

from exactprob.arithmetic import Ball, Value, working_bits
from exactprob.engines.emptiness import holds_a_type
from exactprob.engines.engine import Cost
from exactprob.engines.planner import Planning, inner_planning, plans, solve
from exactprob.engines.real_windows import Method, RealWindow
from exactprob.geometry import Row
from exactprob.inversion.plans.real_rows import Outlook, scales, side_peaks
from exactprob.inversion.real_rows import Bracket, bracket
from exactprob.model import Block, Reduction, Sampling, reduced
from exactprob.prices import START, ball_work

_GUARD_BITS = 5
_NODE_PRODUCTS = 100
_PLANNED_LETTERS = 40
"""Each of the two sums is planned, and finds its peaks in a lattice of up to so many values, as long as the bits."""


def _bracket(window: RealWindow, outlook: Outlook) -> Bracket:
    problem = window.problem
    tilt = outlook.tilt if problem.sampling == Sampling.FIXED else None
    fine = scales(problem, outlook, window.spans, window.bits, window.longest)
    return bracket(problem.N, window.rows, fine, tilt, window.longest, outlook.nats)


def _reduced(window: RealWindow, rows: Sequence[Row]) -> Reduction:
    N, sampling, weights, own, bounds, *_ = window.problem
    return reduced(N, sampling, weights, [*own, *rows], bounds)


def _merged(reduction: Reduction, blocks: Sequence[Block]) -> list[Block]:
    return list(dict.fromkeys(map(reduction.block, blocks)))


def _planning(window: RealWindow, planning: Planning) -> Planning:
    """For one real row, `halves` is asked about the values themselves, and its estimates take long."""
    return planning._replace(skip=frozenset({"halves"})) if len(window.rows) == 1 else planning


def _cost(window: RealWindow) -> Cost | None:
    outlook = window.outlook
    rows = _bracket(window, outlook).outer
    outer = _reduced(window, rows)
    if not (outer.problem and outer.problem.all_rows()):
        return Cost(START)
    found = plans(
        outer.problem,
        _merged(outer, window.blocks),
        window.bits + _GUARD_BITS,
        _planning(window, Planning(max_cost=math.inf)),
    )
    if not found:
        return None
    engine, (seconds, memory) = found[0]
    if not engine.exact:
        nodes = side_peaks(window.problem.N, outlook, max(max(row.g) for row in rows), window.phases)
        seconds += nodes * _NODE_PRODUCTS * ball_work(working_bits())
    planning = (50 + min(len(window.problem.weights), _PLANNED_LETTERS) * window.bits / 2) * START
    return Cost(2 * seconds + planning, memory)


def _rounded_masses(window: RealWindow, rows: Sequence[Row]) -> list[Ball]:
    reduction = _reduced(window, rows)
    if not (problem := reduction.problem) or holds_a_type(problem) is False:
        return [Ball.of(0)] * len(window.blocks)
    if not problem.all_rows():
        return [Ball.of(1)] * len(window.blocks)
    _, (masses, scale) = solve(
        problem, _merged(reduction, window.blocks), window.bits + _GUARD_BITS, _planning(window, inner_planning())
    )
    factor = Value.of(scale).formula.ball(working_bits())
    return [Ball.of(masses[reduction.block(block)]) * factor for block in window.blocks]


def _masses(window: RealWindow) -> list[Ball]:
    outlook = window.outlook
    inner, outer, escape = _bracket(window, outlook)
    lower, upper = _rounded_masses(window, inner), _rounded_masses(window, outer)
    errors = [Ball.of(outlook.tilt.ceiling(block) * arb(0, escape.abs_upper())) for block in window.blocks]
    return [low.hull(high) + error for low, high, error in zip(lower, upper, errors)]


ENGINE = Method(_cost, _masses).engine("rounding")
