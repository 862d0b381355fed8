"""What Fourier inversion costs, from sizes alone."""

from collections.abc import Sequence

from exactprob.model import Block, Problem
from exactprob.sums.engine import Cost


def estimate(problem: Problem, blocks: Sequence[Block], bits: int) -> Cost | None:
    rows = problem.all_rows()
    rank = min(len(rows), len(problem.weights) - 1)
    if rank > 3:
        return None
    return Cost(
        2e-3 * (bits / 3) ** (rank - 1) * (1 + len(problem.weights) / 20 + len(blocks) / 50) * (1 + bits / 500) ** 2
    )
