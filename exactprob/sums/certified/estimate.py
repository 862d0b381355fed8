"""What Fourier inversion costs, from sizes alone. The tilted law is taken to be about uniform."""

import math
from collections.abc import Sequence

from flint import fmpz_mat

from exactprob.model import Block, Problem, Row, block_size
from exactprob.sums.certified.complement import NEARLY_CERTAIN, complement, margin
from exactprob.sums.certified.work import first_level, product_seconds, working_precision
from exactprob.sums.engine import Cost
from exactprob.sums.feasibility.lattice import dot

_MOST_AXES = 4
_MOST_ROWS = 12
_SAMPLE = 32
"""The blocks from which the others are judged."""


def estimate(problem: Problem, blocks: Sequence[Block], bits: int | None, *, by_counts: bool) -> Cost | None:
    N, k = problem.N, len(problem.weights)
    if not bits or problem.step or len(problem.rows) + sum(bound != (0, N) for bound in problem.bounds) > _MOST_ROWS:
        return None
    if by_counts and k not in (3, 4):
        return None
    rows = problem.all_rows()
    windows = [rows]
    if (distance := margin(problem)) >= NEARLY_CERTAIN:
        # The tails are summed. Far out, one row is all that matters to each.
        alone = len(rows) == 1 or distance > 4 * first_level(bits)
        windows = [piece.rows[: 1 if alone else None] for piece in complement(problem)]
    costs = [cost for window in windows if (cost := _one_window(N, window, blocks, bits, by_counts=by_counts))]
    if len(costs) < len(windows):
        return None
    return Cost(sum(cost.seconds for cost in costs), max(cost.bytes for cost in costs))


def _spread(rows: Sequence[Row]) -> tuple[int, float]:
    """The rank of the rows, and the log of the product of one draw's standard deviations along reduced axes."""
    k = len(rows[0].g)
    if len(rows) == 1:
        return 1, math.log(max(rows[0].g)) - 1.1
    covariance = fmpz_mat([[k * dot(a, b) - sum(a) * sum(b) for a, _, _ in rows] for b, _, _ in rows])
    nullity, product = next((i, abs(int(c))) for i, c in enumerate(covariance.charpoly().coeffs()) if c)
    rank = len(rows) - nullity
    return rank, math.log(product) / 2 - rank * math.log(k)


def _exp(power: float) -> float:
    return math.exp(min(power, 150))


def _one_window(N: int, rows: Sequence[Row], blocks: Sequence[Block], bits: int, *, by_counts: bool) -> Cost | None:
    k, span = len(rows[0].g), max(max(row.g) for row in rows)
    rank, spread = _spread(rows)
    if (by_counts and rank == k - 1) or rank > _MOST_AXES:
        return None
    r, coarseness = k - 1 if by_counts else rank, max(spread + rank, 0)
    # Near an end of the support, few draws differ from the letter at that end, and only by what the row allows.
    n = N
    for g, lo, hi in rows:
        top = max(g)
        slack, step = min((hi, min(filter(None, g))), (N * top - lo, top - max(a for a in g if a < top)))
        if rank == 1:
            n, spread = min(n, slack // step + 1), min(spread, math.log(slack + 1))
    if r == k - 1:
        spread = -0.8 * r
    level = first_level(bits) + max(r * (math.log(n) / 2 + 1) + spread, 0) + by_counts * (math.log(n) / 2 + 4)
    grid = spread + r * math.log(1.3 * min(math.sqrt(2 * level * n) + level / 3, N + 1)) - math.log(2)
    peak = _log_ball(r, 0.4 * level + 4) - math.log(2)
    # Away from its peaks φ acts as if the letters had random phases, and is large with this chance.
    chance = min(
        _log_ball(k - 1, math.sqrt(2 * level * k / n) / (2 * math.pi)) + math.log(k) / 2,
        -k * math.exp(-2 * level / n),
    )
    nodes = min(_exp(grid), _exp(peak) + (r < k - 1) * _exp(grid + chance)) + 1
    stiffness, letters = math.log(math.pi**2 * 2 * n / (k * level)) / 2, min(k - 1, 13)
    plateau = spread + r * (1.1 - math.log(max(1 - math.sqrt(-math.expm1(-2 * level / n)), 0.02)))
    lattice = spread + 3 * r + (r - letters) * (stiffness - 1) if stiffness > 1 else plateau
    probes = min(_exp(min(plateau, lattice, grid)) + nodes ** (1 - 1 / r) * 8, nodes + _exp(plateau))
    probes *= level < 1.6 * n

    characteristic = 25 + (min(9 * k, span) if r == 1 else k)
    cones = 1 + (r > 1) * (0.25 * coarseness if r == k - 1 else 0.5) ** (r - 1) * (r - 1)
    sides = sum(row.lo < row.hi for row in rows) + r - rank
    kernel = 20 + 5 * min(sides, r) ** 2 * cones
    longest = max(map(block_size, blocks[:: len(blocks) // _SAMPLE + 1]))
    runs = min((1 + 3 * longest / math.sqrt(level * max(N - longest, 1))) ** r, len(blocks))
    each_block = 50 + nodes * (0.6 if r == 1 else 0.1)
    products = runs * ((2500 + 60 * k) * len(rows) + nodes * (characteristic + kernel) + probes * characteristic)
    seconds = product_seconds(working_precision(N * span**2, r, first_level(bits)))
    return Cost((products + len(blocks) * each_block) * seconds, 400 * (nodes + probes))


def _log_ball(dimension: int, radius: float) -> float:
    return dimension / 2 * math.log(math.pi * radius**2) - math.lgamma(dimension / 2 + 1)
