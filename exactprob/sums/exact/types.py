"""Enumeration of the window's types."""

from collections.abc import Iterator, Sequence
from math import comb, prod

from gmpy2 import fac, mpq

from exactprob.arithmetic import rising
from exactprob.model import Block, Component, Problem, Row, block_size
from exactprob.sums.engine import Cost, Engine, Masses


def window_types(N: int, most: Sequence[int], rows: Sequence[Row]) -> Iterator[tuple[int, ...]]:
    """The counts n with Σ n = N and 0 <= n[x] <= most[x] that meet every row. Rows need not be in lowest terms."""

    def extend(counts: tuple[int, ...], left: int) -> Iterator[tuple[int, ...]]:
        x = len(counts)
        if x == len(most):
            if not left and all(lo <= sum(a * n for a, n in zip(g, counts)) <= hi for g, lo, hi in rows):
                yield counts
            return
        for n in range(left if x == len(most) - 1 else 0, min(left, most[x]) + 1):
            yield from extend((*counts, n), left - n)

    return extend((), N)


def _cost(problem: Problem, blocks: Sequence[Block], bits: int | None) -> Cost:
    return Cost(1e-5 * comb(problem.N + len(problem.weights) - 1, problem.N) * len(blocks))


def _solve(problem: Problem, blocks: Sequence[Block], bits: int | None) -> Masses:
    N, component = problem.N, Component(problem.weights, problem.step, "")
    masses = dict.fromkeys(blocks, mpq(0))
    most = [int(w) if problem.step < 0 else N for w in problem.weights]
    for counts in window_types(N, most, problem.all_rows()):
        weight = component.probability(tuple(enumerate(counts))) * fac(N) / prod(map(fac, counts))
        for block in blocks:
            masses[block] += weight * prod(rising(counts[x], c, -1) for x, c in block)
    return Masses({b: masses[b] / rising(N, block_size(b), -1) / component.probability(b) for b in blocks}, 1)


ENGINE = Engine("types", True, _cost, _solve)
