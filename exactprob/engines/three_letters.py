"""Digits for three letters under any prior, with any rows and any convex or concave sums, by one sum of tails."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from flint import arb

from exactprob.arithmetic import Ball, precision
from exactprob.engines import fourier, polya_tails
from exactprob.engines.engine import Cost, Engine, Masses
from exactprob.engines.scales import two_letters, type_probability
from exactprob.engines.tail_sums import FAR, LOST_BITS, Sections, log_concave, period_of, summed
from exactprob.inversion.accuracy import nats_for
from exactprob.inversion.meter import Meter
from exactprob.model import Block, Problem, Sampling, block_size
from exactprob.model.lines import bowl_bits, first
from exactprob.prices import CALL, START, Work, ball_work

_SAMPLES = 12
_STRIDING_GAIN = 12
"""How many times quicker a section is in a stride."""
_CORNER_PERIODS = 100
"""Turning the corners of a window, and multiplying out strides, cost as much as walking so many periods."""
_UNSURVEYED = 1000
"""Up to this N, every section may as well be counted."""
_SETUP: Work = 300 * START
_NEARLY_CERTAIN = 12
"""Nats below the likeliest type, from which the outside is summed in place of the window."""
_AFFORDABLE: Work = 100_000 * START
"""The outside is summed if it costs no more than this, or than a few times the window."""


def _walked_share(problem: Problem, sections: float) -> float:
    """The work for so many sections, over that of a step for each."""
    period = period_of(problem)
    return min(1 / _STRIDING_GAIN + _CORNER_PERIODS * period / max(sections, 1), 1) if period else 1


def _arranged(problem: Problem) -> list[int]:
    """The letters, led by one that allows strides, whose edges move least, and then whose count varies least."""

    def order(x: int) -> list[int]:
        return [x, *(y for y in range(3) if y != x)]

    def merit(x: int) -> tuple[float, float]:
        turned = problem._replace(rows=tuple(row.on(order(x)) for row in problem.rows))
        moves = sum((abs(a - b) + abs(a - c)) / abs(b - c) for (a, b, c), _, _ in turned.rows if b != c)
        own, *others = (problem.weights[y] for y in order(x))
        return (moves + 1) * _walked_share(turned, problem.N), own * sum(others)

    return order(min(range(3), key=merit))


def _after(problem: Problem, block: Block, order: Sequence[int]) -> Problem:
    """What the other draws must do, on the same three letters in this order."""
    drawn = [dict(block).get(x, 0) for x in range(3)]
    sums = (condition.after(block) for condition in problem.sums)
    return Problem(
        problem.N - block_size(block),
        problem.sampling,
        tuple(problem.weights[x] + problem.step * drawn[x] for x in order),
        tuple(row.on(order, drawn) for row in problem.rows),
        tuple((problem.bounds[x][0] - drawn[x], problem.bounds[x][1] - drawn[x]) for x in order if problem.bounds),
        tuple(condition.on(order) for condition in sums),
    )


def _centre(problem: Problem) -> int:
    return int(problem.N * problem.weights[0] / sum(problem.weights))


def _log_chance(problem: Problem, counts: Sequence[int]) -> float:
    return float(type_probability(problem, counts).ball(32).log())


def _work(problem: Problem, sections: float, cut: float, moves: float, bits: int) -> Work:
    """For so many sections, of which some are cut by an edge, and so many moves of those edges."""
    search = 40 * CALL * sum(len(condition.cuts) for condition in problem.sums) + 4 * CALL * len(problem.rows)
    walk = sections * (4 * CALL + 3 * ball_work(bits)) + cut * search + moves * 4 * ball_work(bits)
    return _SETUP + walk * _walked_share(problem, sections)


class _Survey(NamedTuple):
    log_mass: float
    """That of the likeliest type that was seen."""
    work: Work


def _survey(problem: Problem, bits: int, *, outside: bool) -> _Survey:
    """Some sections show about how large the mass is, and so how far the walks go."""
    N, (a, b, c) = problem.N, problem.weights
    sections = Sections(problem, outside=outside)
    lo, hi = sections.extent()
    if lo > hi:
        return _Survey(-math.inf, _SETUP)
    start = min(max(_centre(problem), lo), hi)
    gaps = [0, *(way * 4**power for way in (1, -1) for power in range(N.bit_length() // 4, N.bit_length() // 2 + 1))]
    spaced = (lo + (hi - lo) * i // _SAMPLES for i in range(_SAMPLES + 1))
    log_mass = -math.inf
    for i in {*spaced, *(start + gap for gap in gaps if lo <= start + gap <= hi)}:
        for least, most in sections.at(i):
            j = min(max(int((N - i) * b / (b + c or 1)), least), most)
            log_mass = max(log_mass, _log_chance(problem, (i, j, N - i - j)))
    if log_concave(problem):
        marginal, floor = two_letters(problem.sampling, a, b + c, N), log_mass - nats_for(bits)
        lo = first(lambda i: _log_chance(marginal, (i, N - i)) >= floor, lo, start - 1)
        hi = first(lambda i: _log_chance(marginal, (i, N - i)) < floor, start + 1, hi) - 1
    edges = []
    for i in (lo + (hi - lo) * i // _SAMPLES for i in range(_SAMPLES + 1)):
        least, most = sections.possible(i)
        edges.append([j for start, end in sections.at(i) for j in (start, end + 1) if least < j <= most])
    cut = (hi - lo + 1) * (sum(map(bool, edges)) + 1) / (_SAMPLES + 1)
    travel = sum(abs(x - y) for some, others in pairwise(edges) for x, y in zip(some, others))
    moves = min(2 * travel, FAR * cut) + 3 * cut
    restarts = 8 + min(cut, -4 * log_mass / LOST_BITS if log_mass > -math.inf else 0)
    return _Survey(log_mass, _work(problem, hi - lo + 1, cut, moves, bits) + restarts * 20 * START)


@lru_cache(4)
def _plan(problem: Problem, bits: int) -> tuple[bool, Work]:
    """Whether to sum the outside, which keeps the digits of 1 - P(window), and the work."""
    with precision(bowl_bits(problem.N)):
        inside = _survey(problem, bits, outside=False)
        outside = _survey(problem, bits, outside=True)
    rare = outside.log_mass < inside.log_mass - _NEARLY_CERTAIN
    if rare and outside.work < max(4 * inside.work, _AFFORDABLE):
        return True, outside.work
    return False, inside.work


def _cost(problem: Problem, blocks: Sequence[Block], bits: int | None, *, surveyed: bool = False) -> Cost | None:
    if not bits or len(problem.weights) != 3 or not all(condition.curvature for condition in problem.sums):
        return None
    N, arranged = problem.N, _after(problem, (), _arranged(problem))
    if surveyed or (problem.sums and N > _UNSURVEYED):
        _, work = _plan(arranged, bits)
    elif period_of(arranged):
        work = _work(arranged, N, N / 2, N, bits)
    else:
        work = _work(arranged, N, N, 3 * N * (1 + len(problem.rows)), bits)
    return Cost(work * len(blocks))


def _closer_cost(problem: Problem, blocks: Sequence[Block], bits: int | None) -> Cost | None:
    return _cost(problem, blocks, bits, surveyed=True)


def _mass(problem: Problem, bits: int) -> Ball:
    outside, _ = _plan(problem, bits)
    tail_bits = bits + LOST_BITS + problem.N.bit_length() + 8
    engine = fourier.ENGINE if problem.sampling == Sampling.FIXED else polya_tails.ENGINE

    def tail(window: Problem) -> Ball:
        return Ball.of(engine.solve(window, [()], tail_bits).masses[()])

    with precision(tail_bits + bowl_bits(problem.N)):
        mass: arb = summed(problem, _centre(problem), bits, tail, Meter(), outside=outside)
        return Ball.of(1) - Ball.of(mass) if outside else Ball.of(mass)


def _solve(problem: Problem, blocks: Sequence[Block], bits: int | None) -> Masses:
    assert bits
    order = _arranged(problem)
    return Masses({block: _mass(_after(problem, block, order), bits) for block in blocks}, 1)


ENGINE = Engine("three-letters", False, _cost, _solve, _closer_cost)
