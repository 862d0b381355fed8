"""Digits for bounds on single counts under any prior, by multiplying the laws of independent counts.

Those are Poisson for a fixed baseline, negative binomial for a Dirichlet prior, and binomial for an urn. The product
is a convolution, or for a Dirichlet prior a sum of contour integrals where that is cheaper.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

from flint import arb
from gmpy2 import mpq

from exactprob.arithmetic import Ball, Enclosed, precision, size, to_arb
from exactprob.engines import polya_tails
from exactprob.engines.count_ranges import capacities, region_of
from exactprob.engines.dirichlet_counts import DirichletCounts
from exactprob.engines.engine import Cost, Engine, Masses
from exactprob.engines.planner import MAX_BYTES
from exactprob.engines.poissonisation import CountSizes, poisson_engine
from exactprob.geometry import Row
from exactprob.inversion.accuracy import Nats, nats_for, refined
from exactprob.inversion.convolution import coefficient, mode
from exactprob.inversion.count_masses import escape_bounds, nearly_certain
from exactprob.inversion.meter import Meter
from exactprob.inversion.poisson import Letter
from exactprob.inversion.totals import by_convolution
from exactprob.model import Block, Problem, Sampling
from exactprob.model.lines import first
from exactprob.model.problem import Kind
from exactprob.model.terms import log_term
from exactprob.prices import CALL, START, STEP, product_work

_QUICK = 50 * START
"""No contour integral takes less."""


def _needs(sizes: CountSizes) -> tuple[float, float]:
    return 6 * math.sqrt(2 * sizes.nats) * sizes.spreads, 50 * sizes.nats * sizes.width


_FIXED = poisson_engine("poisson-product", by_convolution, _needs)


def _possible_counts(problem: Problem) -> Counter[Letter]:
    """The letters with the counts that the others leave them. There are none if the window is empty."""
    found = region_of(problem)
    return Counter(map(Letter, problem.weights, *found.ranges) if found else ())


def _escapes(problem: Problem) -> Counter[Letter]:
    """An urn's letters, with no bound where the urn itself keeps the count within it."""
    N, undrawn = problem.N, sum(problem.weights) - problem.N
    letters = zip(problem.weights, problem.count_bounds() or (), capacities(problem))
    return Counter(Letter(w, lo if lo > w - undrawn else 0, hi if hi < most else N) for w, (lo, hi), most in letters)


def _rate(letters: Mapping[Letter, int], step: int, N: int) -> mpq:
    """One at which the free means, each cut to its bounds, add up to about N. It keeps ν·σ below 1."""

    def rate_at(odds: mpq) -> mpq:
        return odds / (1 + odds) if step > 0 else odds

    def enough(odds: mpq) -> bool:
        share = rate_at(odds) / (1 - step * rate_at(odds))
        return bool(sum(copies * min(max(share * w, lo), hi) for (w, lo, hi), copies in letters.items()) >= N)

    reach = (N * sum(letters.values())).bit_length() + max(size(letter.weight) for letter in letters)
    unit = mpq(2) ** first(lambda power: enough(mpq(2) ** power), -reach, reach, 0)
    grain = 16 << N.bit_length() // 2
    return rate_at(unit * first(lambda j: enough(unit * j / grain), grain // 2, grain) / grain)


def _fixed_point_bits(letters: Mapping[Letter, int], N: int, nats: Nats) -> int:
    """A term is short by up to as many units as it is steps from the mode, and the letters' errors add."""
    return 3 * nats // 2 + (N * sum(letters.values())).bit_length()


def _working_bits(problem: Problem, bits: int) -> int:
    return bits + 32 + 2 * (problem.N.bit_length() + size(sum(problem.weights)))


def _length(letter: Letter, step: int, rate: mpq, bits: int) -> int:
    """How many of a letter's terms are within so many bits of the greatest."""

    def height(n: int) -> arb:
        return log_term(letter.weight, step, n) + n * to_arb(rate).log()

    top = mode(letter, step, rate)
    floor = height(top) - bits * math.log(2)
    return first(lambda n: height(n) < floor, top, letter.hi) - first(lambda n: height(n) > floor, letter.lo, top)


def _convolution_cost(problem: Problem, letters: Mapping[Letter, int], bits: int) -> Cost:
    N = problem.N
    rate, held = _rate(letters, problem.step, N), _fixed_point_bits(letters, N, nats_for(bits))
    with precision(_working_bits(problem, 0)):
        lengths = {letter: _length(letter, problem.step, rate, held) for letter in letters}
    # Parts that are bells grow as the root of their letters, and flat ones in proportion.
    count, total = sum(letters.values()), sum(lengths[letter] * copies for letter, copies in letters.items())
    levels = max(math.log2(count) - 1, 0.6) * (len(letters) + 1) / (count + 1)
    multiplied = total * levels
    work = 20 * START + sum(lengths.values()) * 5 * STEP + min(total / 2, N) * 4 * STEP + len(letters) * 300 * CALL
    work += multiplied * 3 * STEP + product_work(multiplied * held)
    return Cost(work, sum(lengths.values()) * held / 2 + min(total, 2 * N) * held * 2)


def _route(problem: Problem, letters: Mapping[Letter, int], bits: int) -> tuple[Cost, DirichletCounts | None]:
    """The cost of the cheaper route, and the contour integrals if they are that."""
    cost = _convolution_cost(problem, letters, bits)
    if problem.step > 0 and cost.seconds > _QUICK and (counts := DirichletCounts.of(letters, problem.N)):
        work = counts.work(bits)
        if work < cost.seconds or cost.bytes > MAX_BYTES:
            return Cost(work), counts
    return cost, None


def _cost(problem: Problem, blocks: Sequence[Block], bits: int | None) -> Cost | None:
    if problem.sampling == Sampling.FIXED:
        return _FIXED.cost(problem, blocks, bits)
    if not bits or problem.kind != Kind.LINEAR or len(problem.weights) < 3 or not problem.count_bounds():
        return None
    letters = _possible_counts(problem)
    if not letters or (problem.sampling == Sampling.URN and escape_bounds(_escapes(problem), problem.N, bits)):
        return Cost(len(blocks) * (len(letters) + 1) * 100 * START)
    cost, _ = _route(problem, letters, bits)
    return Cost(cost.seconds * len(blocks), cost.bytes)


def _urn_escape(problem: Problem, bits: int, letter: Letter) -> arb:
    weight, lo, hi = letter
    pair = Problem(problem.N, Sampling.URN, (sum(problem.weights) - weight, weight), (Row((0, 1), lo, hi),))
    sides = (polya_tails.ENGINE.solve(side, [()], bits).masses[()] for side in pair.complement())
    return sum((Ball.of(side).plain() for side in sides), arb(0))


def _mass(problem: Problem, bits: int, meter: Meter) -> Enclosed:
    N, step, letters = problem.N, problem.step, _possible_counts(problem)
    if not letters:
        return 0
    if step < 0 and (mass := nearly_certain(_escapes(problem), N, bits, partial(_urn_escape, problem, bits))):
        return mass
    if counts := _route(problem, letters, bits)[1]:
        return counts.mass(bits, meter)
    rate = _rate(letters, step, N)

    def run(nats: Nats) -> arb:
        held = _fixed_point_bits(letters, N, nats)
        with precision(_working_bits(problem, held)):
            whole = log_term(sum(problem.weights), step, N) + N * to_arb(rate).log()
            return coefficient(letters, step, N, rate, held, meter) / whole.exp()

    return refined(run, bits, positive=True)


def _solve(problem: Problem, blocks: Sequence[Block], bits: int | None) -> Masses:
    if problem.sampling == Sampling.FIXED:
        return _FIXED.solve(problem, blocks, bits)
    assert bits
    meter, masses = Meter(), {}
    for block in blocks:
        rest = problem.after(block)
        masses[block] = _mass(rest, bits, meter) if rest and rest.all_rows() else int(rest is not None)
    return Masses(masses, 1)


ENGINE = Engine("poisson-product", False, _cost, _solve)
