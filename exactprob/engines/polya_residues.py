"""Exact masses at any N for whole Dirichlet shapes and one row.

F is then rational in t, and its partial fractions make the law of the sum a few rational functions of z, each
shifted by N·g[x]. Their denominators are products of 1 - z^d, so a far coefficient is as cheap as a near one.
"""

import math
from collections import Counter
from collections.abc import Sequence

from flint import fmpz, fmpz_poly

from exactprob.engines.engine import Cost, Engine, Masses
from exactprob.engines.moments import from_coefficients, shapes_after
from exactprob.model import Block, Problem, Sampling, block_size
from exactprob.prices import CALL, START, STEP, product_work
from exactprob.progress import track
from exactprob.series.partial_fractions import Denominator, Pole, Shapes, coefficient, sections
from exactprob.series.products import binomial

MAX_SPAN = 10**6
MAX_LETTERS = 64
_FEW_LETTERS = 6


def _shapes(problem: Problem, block: Block) -> Shapes:
    return dict(zip(problem.rows[0].g, map(int, shapes_after(problem, block))))


def _denominator(pole: Pole) -> Denominator:
    """D·E^(order - 1), and one more 1 - z, which turns the law into its distribution function."""
    return pole.D + Counter(dict.fromkeys(pole.D, pole.order - 1)) + Counter([1])


def _numerator(pole: Pole, N: int) -> fmpz_poly:
    """Σ_j C(N + order - 1 - j, N)·E^(order - 1 - j)·numerator_j, since [t^N] u^(-a) is C(N + a - 1, N)·z^(N·g)."""
    a = pole.order
    ways = fmpz(int(binomial(N + a - 1, a - 1)))
    numerators = pole.numerators()
    total = next(numerators) * ways
    for j, numerator in enumerate(numerators, 1):
        ways = ways * (a - j) // (N + a - j)
        total = total * pole.E + numerator * ways
    return total


def _moment(problem: Problem, block: Block) -> int:
    row, N = problem.rows[0], problem.N - block_size(block)
    shapes = _shapes(problem, block)
    total = 0
    for value in row.g:
        pole = Pole(shapes, value)
        shift = row.shift(block) + N * value + pole.shift
        if shift <= row.hi:
            term = _numerator(pole, N), _denominator(pole)
            total += pole.sign * (coefficient(*term, row.hi - shift) - coefficient(*term, row.lo - 1 - shift))
    return total


def _pole_cost(pole: Pole, N: int, k: int) -> Cost:
    a, factors, digit = pole.order, _denominator(pole), math.log2(N + 1)
    order, degree, width = sum(factors.values()), a * sum(factors), a * (digit + k)
    work = a * (4 * k * CALL + product_work(degree * width, 64) * (k + sum(factors) / 4) / 2 + degree * k / 5 * STEP)
    work += order * (2 * CALL + 2 * product_work(order * digit, width + order))
    peak = degree * width
    for p, widened, length in sections(factors):
        width += sum(widened.values()) * math.log2(p)
        work += (40 + 10 * len(widened)) * CALL + length * STEP + 0.7 * product_work(length * width)
        peak = max(peak, length * (width + 512))
    return Cost(work, peak)


def _cost(problem: Problem, blocks: Sequence[Block], bits: int | None) -> Cost | None:
    if problem.sampling != Sampling.DIRICHLET or problem.bounds or len(problem.rows) > 1:
        return None
    row, k = problem.rows[0], len(problem.weights)
    if max(row.g) > MAX_SPAN or k > MAX_LETTERS or any(weight.denominator > 1 for weight in problem.weights):
        return None
    shapes = _shapes(problem, max(blocks, key=block_size))
    values = [value for value in row.g if problem.N * value <= row.hi]
    # The poles' factors differ, but among many letters the heaviest pole stands for all.
    judged = values if k <= _FEW_LETTERS else [max(values, key=shapes.__getitem__)]
    costs = [_pole_cost(Pole(shapes, value), problem.N, k) for value in judged]
    work = sum(cost.seconds for cost in costs) * len(values) / len(judged)
    return Cost(START + work * len(blocks), max(cost.bytes for cost in costs))


def _solve(problem: Problem, blocks: Sequence[Block], bits: int | None) -> Masses:
    moments = {block: _moment(problem, block) for block in track(blocks, len(blocks), "residues")}
    return from_coefficients(problem, moments, 1)


ENGINE = Engine("polya-residues", True, _cost, _solve)
