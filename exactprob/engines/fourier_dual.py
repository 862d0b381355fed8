"""Digits for whole-valued sums on any number of letters that are all alike, by exchanging letters and draws.

Give each of k letters a count independently, with chances in proportion to w(c)·rate^-c. That is k draws from a fixed
baseline whose letters are the counts. Their total being N is one row, and each whole-valued sum is another.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from flint import arb
from gmpy2 import mpq

from exactprob.arithmetic import Ball, Value, common_denominator, midpoint_floor, precision
from exactprob.engines.alike import Alike
from exactprob.engines.catalogue import ENGINES
from exactprob.engines.emptiness import holds_a_type
from exactprob.engines.engine import Cost, Engine, Masses
from exactprob.engines.planner import Planning, inner_planning, plans
from exactprob.engines.weights import single_letters
from exactprob.engines.window import WindowSums
from exactprob.errors import LimitError
from exactprob.inversion.accuracy import Nats, nats_for
from exactprob.model import Block, Problem, Row, Sampling, block_size, reduced
from exactprob.model.lines import whole_intervals
from exactprob.model.terms import Term
from exactprob.prices import START, Work

_FEWEST_LETTERS = 7
_MOST_COUNTS = 1000
_SKIPPED = frozenset(ENGINES) - {"fourier", "types"}
"""The weights of the counts are long fractions, on which the other exact engines pass their estimates by far."""
_SPARE_NATS = 10
_RARE: Work = 30_000 * START
"""A guess for an event that needs an unlikely count, whose work shows only as more counts are taken."""
_NEARLY_CERTAIN = 16
"""Bits of agreement with 1, past which the complement is summed instead."""


class _Duals(NamedTuple):
    """Disjoint problems whose letters are counts. The mass is `factor` times theirs, and at most `escape` more."""

    counts: range
    problems: list[Problem]
    factor: Value
    escape: arb


def _rationals(term: Term, counts: range) -> list[mpq]:
    values = [value for count in counts if (value := term.exact(count).rational()) is not None]
    if len(values) < len(counts):
        raise LimitError("a sum over so many letters needs rational terms, or a smaller N")
    return values


@lru_cache(4)
def _duals(alike: Alike, nats: Nats) -> _Duals:
    N, letters, (counts, escape) = alike.N, alike.letters, alike.likely_counts(nats)
    if counts[_MOST_COUNTS:]:
        raise LimitError(f"a letter's count may take over {_MOST_COUNTS} values that matter; try a smaller N")
    rate = alike.growth(alike.centre) * (alike.centre + 1) * letters / N
    weights = alike.relative_weights(counts, rate)
    mass = sum(weights[c] for c in counts)
    choices = []
    for condition in alike.sums:
        values = _rationals(condition.terms[0], counts)
        unit = common_denominator(values)
        g = tuple(int(value * unit) for value in values)
        intervals = whole_intervals(condition, unit, letters * min(g), letters * max(g))
        choices.append([Row(g, *interval) for interval in intervals])
    law, total = [weights[c] / mass for c in counts], Row(tuple(counts), N, N)
    duals = (reduced(letters, Sampling.FIXED, law, [total, *rows]).problem for rows in product(*choices))
    occupied = [dual for dual in duals if dual and holds_a_type(dual) is not False]
    return _Duals(counts, occupied, alike.level_chance(rate) * Value(mass) ** letters, escape)


def _dual_cost(dual: Problem, bits: int) -> Cost:
    if not (found := plans(dual, [()], bits, Planning(max_cost=math.inf, skip=_SKIPPED))):
        raise LimitError("the event has too many conditions for an inversion over the counts")
    return found[0].cost


def enclosure(alike: Alike, nats: Nats, bits: int) -> tuple[arb, arb]:
    """Enclose the mass of the types whose counts are all likely, and bound that of the others."""
    duals, mass = _duals(alike, nats), arb(0)
    with precision(bits + 32):
        for dual in duals.problems:
            mass += WindowSums(dual, inner_planning()._replace(skip=_SKIPPED)).prob.ball(bits)
        return mass * duals.factor.ball(bits + alike.spare_bits), duals.escape


def _mass(alike: Alike, bits: int) -> arb:
    """With more counts, until those left out are negligible beside the mass."""
    nats = nats_for(bits) + _SPARE_NATS
    while True:
        mass, escape = enclosure(alike, nats, bits)
        with precision(bits + 32):
            if escape * 2**bits <= mass.abs_upper():
                return mass + escape.union(0)
            wanted = nats_for(bits) + _SPARE_NATS - midpoint_floor(mass.log()) if mass > 0 else 2 * nats
        nats = max(wanted, nats + _SPARE_NATS)


def _cost(problem: Problem, blocks: Sequence[Block], bits: int | None) -> Cost | None:
    alike = Alike.of(problem)
    if not (bits and alike and alike.letters >= _FEWEST_LETTERS) or max(map(block_size, blocks)) > 1:
        return None
    if alike.lo > alike.hi:
        return None
    try:
        duals = _duals(alike, nats_for(bits) + _SPARE_NATS)
        if not alike.sums and duals.counts.stop <= alike.hi and (duals.counts.start > alike.lo or not alike.lo):
            return None  # The Poisson engines keep the digits of so rare an escape.
        costs = [_dual_cost(dual, bits) for dual in duals.problems if dual.rows]
    except LimitError:
        return None
    rare = not duals.problems and not duals.escape.is_zero()
    return Cost.total([Cost(_RARE if rare else 50 * START), *costs])


def _solve(problem: Problem, blocks: Sequence[Block], bits: int | None) -> Masses:
    alike = Alike.of(problem)
    assert alike and bits
    mass = Ball.of(_mass(alike, bits))
    with precision(bits + 32):
        if alike.unbounded and len(alike.sums) == 1 and (1 - mass.plain()) * 2**_NEARLY_CERTAIN < 1:
            with suppress(LimitError):
                mass = Ball(mpq(1), -_mass(alike._replace(sums=(alike.sums[0].complement(),)), bits))
    return Masses(dict.fromkeys([(), *single_letters(problem)], mass), 1)


ENGINE = Engine("fourier-dual", False, _cost, _solve)
