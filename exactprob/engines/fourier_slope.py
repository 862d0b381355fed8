"""Digits for one row of huge values on three letters, from one of values near √N that agrees where the mass lies."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from flint import arb

from exactprob.arithmetic import Ball, precision
from exactprob.engines import fourier
from exactprob.engines.emptiness import holds_a_type
from exactprob.engines.engine import Cost, Engine, Masses
from exactprob.inversion.accuracy import Nats, nats_for, refined
from exactprob.inversion.blocks import blockwise, origin
from exactprob.inversion.plans.rows import SumLattice
from exactprob.inversion.row_masses import nearly_certain
from exactprob.inversion.tails import Marginal, above
from exactprob.inversion.tilting import TiltedBaseline
from exactprob.model import Block, Problem, Sampling, reduced
from exactprob.model.letter_sums import row_condition
from exactprob.model.slopes import agreeing_rows
from exactprob.prices import START, Work

_WIDE = 1000
"""The engine applies where the square of the span is past this many times N."""
_FEWEST_TYPES = 10
"""A window with fewer in the strip may have its mass far outside, and the strip would widen run after run."""
_SETUP: Work = 200 * START


class _Strip(NamedTuple):
    """The types of a window whose middle letter has a count outside lo..hi have a mass of at most `stray`."""

    lo: int
    hi: int
    stray: arb


def _strip(problem: Problem, nats: Nats) -> _Strip:
    """Chernoff's bound on the window, times that on each tail of the count under the tilted law."""
    N, plan = problem.N, SumLattice(problem, origin(problem), nats)
    with precision(plan.bits):
        tilt = TiltedBaseline(problem, plan.multipliers())
        count = Marginal(tilt.law, (0, 1, 0))
        lo, hi = (side * above(side * N * count.mean + count.reach(N, nats, side)) for side in (-1, 1))
        return _Strip(max(lo, 0), min(hi, N), 2 * arb(-nats).exp() * tilt.ceiling(origin(problem)))


@lru_cache(8)
def coarsened(problem: Problem, nats: Nats) -> tuple[Problem | None, arb]:
    """A problem with small values, or None for an empty one, and a bound on the difference of the two masses."""
    N, condition = problem.N, row_condition(problem.rows[0], problem.N)
    lo, hi, stray = _strip(problem, nats)
    while True:
        margin = (hi - lo) // 32
        lo, hi = max(lo - margin, 0), min(hi + margin, N)
        if not (rows := agreeing_rows(condition, N, lo, hi)):
            return None, stray
        other = _strip(problem._replace(rows=tuple(rows)), nats)
        if lo <= other.lo and other.hi <= hi:
            return reduced(N, Sampling.FIXED, problem.weights, rows).problem, stray.max(other.stray)
        lo, hi = min(lo, other.lo), max(hi, other.hi)


def _nats(problem: Problem, nats: Nats) -> Nats:
    """A mass may be as far below its Chernoff bound as one type's is."""
    return nats + problem.N.bit_length() // 2


def _windows(problem: Problem) -> list[Problem]:
    return list(problem.complement()) if nearly_certain(problem) else [problem]


def _applies(problem: Problem) -> bool:
    if problem.sampling != Sampling.FIXED or len(problem.weights) != 3 or len(problem.rows) != 1 or problem.bounds:
        return False
    N, ((g, lo, hi),) = problem.N, problem.rows
    likely_types = (hi - lo) * math.isqrt(N) // g[2]
    return g[2] ** 2 > _WIDE * N and likely_types >= _FEWEST_TYPES


def _cost(problem: Problem, blocks: Sequence[Block], bits: int | None) -> Cost | None:
    if not (bits and _applies(problem)) or problem.N < _WIDE:
        return None
    coarse = (coarsened(window, _nats(problem, nats_for(bits)))[0] for window in _windows(problem))
    costs = [fourier.ENGINE.cost(each, [()], bits) for each in coarse if each and each.rows]
    seconds, held = Cost.total([Cost(_SETUP), *filter(None, costs)])
    return Cost(seconds * len(blocks), held)


def _inside(window: Problem, bits: int) -> arb:
    def run(nats: Nats) -> arb:
        coarse, error = coarsened(window, _nats(window, nats))
        mass = fourier.ENGINE.solve(coarse, [()], bits).masses[()] if coarse and coarse.rows else int(bool(coarse))
        return Ball.of(mass).plain() + error * arb(0, 1)

    feasible = holds_a_type(window)
    return arb(0) if feasible is False else refined(run, bits, positive=False)


def _solve(problem: Problem, blocks: Sequence[Block], bits: int | None) -> Masses:
    assert bits

    def mass(rest: Problem) -> Ball:
        with precision(bits + 32):
            masses = Ball.of(sum((_inside(window, bits) for window in _windows(rest)), arb(0)))
            return Ball.of(1) - masses if nearly_certain(rest) else masses

    return Masses(blockwise(problem, blocks, mass), 1)


ENGINE = Engine("fourier-slope", False, _cost, _solve)
