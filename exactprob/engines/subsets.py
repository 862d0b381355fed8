"""The number of distinct letters under any prior and any weights: exact masses, or digits at any N."""

import math
from collections.abc import Sequence

from flint import arb
from gmpy2 import mpq

from exactprob.arithmetic import Ball, precision
from exactprob.engines.engine import Cost, Engine, Masses
from exactprob.engines.subset_sums import Coverage, sizes
from exactprob.inversion.accuracy import accurate
from exactprob.inversion.meter import Meter
from exactprob.model import Block, Problem
from exactprob.prices import CALL, STEP, ball_work, gamma_work, gcd_work, product_work
from exactprob.progress import track
from exactprob.series.products import rising


def _products(coverage: Coverage, bits: float) -> float:
    """The work of one set's chance, in products of complex balls."""
    return 8 + (2 * gamma_work(bits) / ball_work(bits) if coverage.step else coverage.N.bit_length() / 2)


def _cost(problem: Problem, blocks: Sequence[Block], bits: int | None) -> Cost | None:
    if not (bits and Coverage.applies(problem)):
        return None
    coverage = Coverage.after(problem, ())
    counting, terms, cancelled = sizes(coverage)
    chances = 2 * terms * _products(coverage, bits + cancelled) * ball_work(bits + cancelled)
    return Cost(len(blocks) * (counting.seconds + chances), counting.bytes)


def _ways(weight: int, N: int, step: int) -> arb:
    """weight·(weight + step)·…, with N factors, each over |step| if that is not 0."""
    if not step or not weight:
        return arb(weight) ** N
    if step > 0:
        return ((arb(weight) / step + N).lgamma() - (arb(weight) / step).lgamma()).exp()
    return (arb(weight + 1).lgamma() - arb(weight - N + 1).lgamma()).exp() if weight >= N else arb(0)


def _mass(coverage: Coverage, bits: int, meter: Meter) -> Ball:
    """The terms cancel, so the precision rises until both the mass and its complement are accurate. Neither is 0."""
    if not coverage.signs:
        return Ball.of(coverage.certain)
    N, step, terms = coverage.N, coverage.step, coverage.coefficients().items()
    working = bits + 2 * (N + coverage.total).bit_length() + 32
    while True:
        with precision(working):
            meter.spend(len(terms) * _products(coverage, working))
            part = sum((int(times) * _ways(w, N, step) for w, times in terms), arb(0)) / _ways(coverage.total, N, step)
            mass, rest = coverage.certain + part, (1 - coverage.certain) - part
            if accurate(mass, bits + 8) and accurate(rest, bits + 8):
                return Ball.of(mass) if mass < rest else Ball(mpq(1), -rest)
        working *= 2


def _exact_cost(problem: Problem, blocks: Sequence[Block], bits: int | None) -> Cost | None:
    if not Coverage.applies(problem):
        return None
    coverage = Coverage.after(problem, ())
    counting, terms, cancelled = sizes(coverage)
    width = problem.N * math.log2(coverage.total + max(coverage.step, 0) * problem.N) if coverage.signs else 0
    chance = 2 * product_work(width / 2) * (math.log2(problem.N + 1) / 3 if coverage.step else 1)
    each_term = 3 * CALL + chance + product_work(width, cancelled) + (problem.N * STEP if coverage.step else 0)
    work = counting.seconds + terms * each_term + gcd_work(width)
    return Cost(len(blocks) * work, counting.bytes + width)


def _exact_mass(coverage: Coverage) -> mpq:
    if not coverage.signs:
        return mpq(coverage.certain)
    N, step, terms = coverage.N, coverage.step, coverage.coefficients().items()
    ways = sum(times * rising(w, N, step).numerator for w, times in track(terms, len(terms), "subsets"))
    return coverage.certain + ways / rising(coverage.total, N, step)


def _solve(problem: Problem, blocks: Sequence[Block], bits: int | None) -> Masses:
    coverages = {block: Coverage.after(problem, block) for block in blocks}
    masses = {block: _mass(each, bits, Meter()) if bits else _exact_mass(each) for block, each in coverages.items()}
    return Masses(masses, 1)


_EXACTLY = Engine("subsets", True, _exact_cost, lambda problem, blocks, bits: _solve(problem, blocks, None))
ENGINE = Engine("subsets", False, _cost, _solve, exactly=_EXACTLY)
