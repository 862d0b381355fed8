"""The engine for rows under a fixed baseline: which inversions to run, and at what level."""

import math
from collections.abc import Iterator, Mapping, Sequence

from flint import arb
from gmpy2 import mpq

from exactprob.arithmetic import Ball, Enclosed, precision
from exactprob.model import Block, Problem, Row, block_size
from exactprob.sums.certified.estimate import estimate
from exactprob.sums.certified.inversion import Start, invert, starts_of
from exactprob.sums.certified.work import Meter
from exactprob.sums.engine import Cost, Engine, Masses
from exactprob.sums.feasibility import holds_a_type
from exactprob.sums.feasibility.lattice import dot

_FREE_LETTERS = 32
_SHORTFALL = 8
"""The bits by which a mass may miss its aim without another run."""
_RETRIES = 6


def _cost(problem: Problem, blocks: Sequence[Block], bits: int | None) -> Cost | None:
    return estimate(problem, blocks, bits) if bits and not problem.step else None


def _solve(problem: Problem, blocks: Sequence[Block], bits: int | None) -> Masses:
    assert bits
    cost = estimate(problem, blocks, bits)
    meter, k = Meter(cost.seconds if cost else 0), len(problem.weights)
    problem = problem._replace(rows=problem.all_rows(), bounds=())
    wanted = k <= _FREE_LETTERS or any(block_size(block) == 1 for block in blocks)
    spare = [((x, 1),) for x in range(k) if wanted and problem.N > 1]
    masses: dict[Block, Enclosed] = {}
    if _nearly_certain(problem):
        tails = [_masses(piece, blocks, spare, bits, meter) for piece in _complement(problem)]
        with precision(bits + 16):
            for block in set(tails[0]).intersection(*tails):
                if (tail := sum((each[block] for each in tails), arb(0))) < 0.5:
                    masses[block] = Ball(mpq(1), -tail)
        spare = []
    return Masses(masses | _masses(problem, [b for b in blocks if b not in masses], spare, bits, meter), 1)


def _nearly_certain(problem: Problem) -> bool:
    """Whether every sum that misses the window is several standard deviations from the mean."""
    N = problem.N
    for g, lo, hi in problem.rows:
        mean = dot(problem.weights, g)
        if not lo - 1 < N * mean < hi + 1:
            return False
        gaps = [N * mean - lo + 1] * (lo > 0) + [hi + 1 - N * mean] * (hi < N * max(g))
        if min(gaps) ** 2 < 16 * N * (dot(problem.weights, [a * a for a in g]) - mean**2):
            return False
    return True


def _complement(problem: Problem) -> Iterator[Problem]:
    """The sums outside the window, split by the first row that they miss and by the side."""
    for i, (g, lo, hi) in enumerate(problem.rows):
        for tail in Row(g, 0, lo - 1), Row(g, hi + 1, problem.N * max(g)):
            if tail.lo <= tail.hi:
                yield problem._replace(rows=(tail, *problem.rows[:i]))


def _masses(
    problem: Problem, blocks: Sequence[Block], spare: Sequence[Block], bits: int, meter: Meter
) -> dict[Block, arb | int]:
    """The mass of each block, and of those spare ones that come out well on the way.

    One block leads each inversion. Those that it leaves inaccurate wait for a nearer leader.
    """
    masses: dict[Block, arb | int] = {}
    tops, every = [max(row.g) for row in problem.rows], list(dict.fromkeys([*blocks, *spare]))
    pending = dict(zip(every, starts_of(every, problem.N, [row.g for row in problem.rows])))
    for block, (n, shift) in list(pending.items()):
        possible = all(lo - n * top <= s <= hi for (_, lo, hi), s, top in zip(problem.rows, shift, tops))
        if not (possible and n):
            masses[block] = int(possible)
            del pending[block]
    waiting = sorted((block for block in blocks if block in pending), key=pending.__getitem__)
    while waiting:
        leader = () if () in waiting else waiting[len(waiting) // 2]
        rest = problem.after(leader)
        if rest is None or holds_a_type(rest) is False:
            if not leader:
                return dict.fromkeys(every, 0)
            found: Mapping[Block, arb | int] = {leader: 0}
        else:
            found = _led_by(leader, problem, pending, bits, meter)
        masses |= found
        for block in found:
            del pending[block]
        waiting = [block for block in waiting if block in pending]
    return masses


def _led_by(
    leader: Block, problem: Problem, starts: Mapping[Block, Start], bits: int, meter: Meter
) -> dict[Block, arb]:
    """The leader's mass and the accurate ones beside it. The level rises if the window is rarer than it looked."""
    aim = bits + 6
    for _ in range(_RETRIES):
        masses = invert(problem, starts, leader, aim * math.log(2), meter)
        accuracy = masses[leader].rel_accuracy_bits()
        if accuracy >= bits - _SHORTFALL:
            break
        aim += bits + 6 - accuracy if accuracy > 0 else aim
    return {b: mass for b, mass in masses.items() if b == leader or mass.rel_accuracy_bits() >= bits - _SHORTFALL}


ENGINE = Engine("fourier", False, _cost, _solve)
