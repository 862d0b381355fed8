"""Two letters: binary splitting over the counts of the window, or of its complement.

With whole weights b and a, and the step σ, the probability t_n of n draws of the second letter obeys

    t_{n+1}·(n + 1)·(b + σ(N - n - 1)) = t_n·(N - n)·(a + σn).

One sum of the t_n serves every block, since the moments follow from it and from the first and last terms.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import repeat
from operator import mul
from typing import NamedTuple

from gmpy2 import divexact, mpz

from exactprob.arithmetic import Value
from exactprob.model import Block, Problem, block_size
from exactprob.progress import track
from exactprob.sums.engine import Cost, Engine, Masses
from exactprob.sums.exact.weights import (
    capacities,
    denominator,
    denominator_bits,
    masses_from_moments,
    product_seconds,
    risings,
    type_probability,
    whole_weights,
)

_LEAF = 32
_WHOLE_LAW = 12
"""With a block of up to this many draws come all others that are no longer."""


class _Terms(NamedTuple):
    """Whole numbers in proportion to the first of some consecutive terms, the last, and the sum of all but the last."""

    first: mpz
    last: mpz
    total: mpz

    def then(self, later: "_Terms") -> "_Terms":
        total = self.total * later.first + self.last * later.total
        return _Terms(self.first * later.first, self.last * later.last, total)


def _leaf(problem: Problem, whole: Sequence[int], step: int, lo: int, hi: int) -> _Terms:
    N, (b, a) = problem.N, whole
    draws = range(a + step * lo, a + step * hi, step) if step else repeat(a)
    others = range(b + step * (N - lo - 1), b + step * (N - hi - 1), -step) if step else repeat(b)
    first, last, total = 1, 1, 0
    for top, bottom in zip(map(mul, range(N - lo, N - hi, -1), draws), map(mul, range(lo + 1, hi + 1), others)):
        total = (total + last) * bottom
        first *= bottom
        last *= top
    return _Terms(mpz(first), mpz(last), mpz(total))


def _terms(problem: Problem, lo: int, hi: int) -> _Terms:
    whole, step = whole_weights(problem)
    starts = range(lo, hi + 1, _LEAF)
    stack: list[_Terms] = []
    for done, start in enumerate(track(starts, len(starts), "binary splitting"), 1):
        stack.append(_leaf(problem, whole, step, start, min(start + _LEAF, hi)))
        for _ in range((done & -done).bit_length() - 1):
            stack[-2:] = [stack[-2].then(stack[-1])]
    while len(stack) > 1:
        stack[-2:] = [stack[-2].then(stack[-1])]
    return stack[0]


def _moments(problem: Problem, lo: int, hi: int, terms: _Terms, blocks: Iterable[Block]) -> dict[Block, mpz]:
    """M(j, i) = Σ t_n·(N - n)↓j·n↓i over lo..hi, for each block of j first and i second letters.

    M(j, i + 1) + M(j + 1, i) = (N - i - j)·M(j, i), and summing the term ratio over the range gives
    (a + σi)·M(j + 1, i) - (b + σj)·M(j, i + 1) = edge(j, i). So a block costs a few products once a neighbour is known.
    """
    N, ((b, a), step) = problem.N, whole_weights(problem)
    pairs = {block: (dict(block).get(0, 0), dict(block).get(1, 0)) for block in blocks}
    longest = max(map(sum, pairs.values()))
    ones_hi, zeros_hi, ones_lo, zeros_lo = (risings(n, -1, longest) for n in (hi, N - hi, lo, N - lo))
    above, below = terms.last * (a + step * hi), terms.first * (b + step * (N - lo))

    def edge(j: int, i: int) -> mpz:
        return above * (ones_hi[i] * zeros_hi[j + 1]) - below * (ones_lo[i + 1] * zeros_lo[j])

    moments, j, i, moment = {}, 0, 0, terms.total + terms.last
    for block, (zeros, ones) in sorted(pairs.items(), key=lambda item: (sum(item[1]), item[1])):
        while (j, i) != (zeros, ones):
            if j > zeros:
                j -= 1
                moment, i = divexact(moment * (a + step * i) - edge(j, i), b + step * j), i + 1
            elif i > ones:
                i -= 1
                moment, j = divexact(moment * (b + step * j) + edge(j, i), a + step * i), j + 1
            else:
                weight, change = (a + step * i, -edge(j, i)) if i < ones else (b + step * j, edge(j, i))
                moment = divexact(moment * (weight * (N - i - j)) + change, a + b + step * (i + j))
                j, i = (j, i + 1) if i < ones else (j + 1, i)
        moments[block] = moment
    return moments


def _ranges(problem: Problem) -> tuple[tuple[int, int], list[tuple[int, int]]]:
    """The second letter's counts that the prior allows: in the window, and outside it."""
    (_, lo, hi), (first, second) = problem.rows[0], capacities(problem)
    least = problem.N - first
    tails = [(least, min(lo - 1, second)), (max(hi + 1, least), second)]
    return (max(lo, least), min(hi, second)), [(lo, hi) for lo, hi in tails if lo <= hi]


def _range_cost(problem: Problem, lo: int, hi: int, blocks: Sequence[Block], extra: float = 0) -> Cost:
    (b, a), step = whole_weights(problem)
    count, rest = max(hi - lo, 0), problem.N - lo
    size = count * math.log2(max(rest * max(a, a + step * hi), hi * max(b, b + step * rest), 2))
    longest = max(map(block_size, blocks))
    moment = 8 * product_seconds(size + extra, longest * math.log2(problem.N + 1)) + 5e-6
    levels = sum(2**level * product_seconds(size / 2 ** (level + 1)) for level in range((count // _LEAF).bit_length()))
    seconds = 4e-5 + 2.5e-7 * count + 4 * levels + (longest + len(blocks)) * moment + 30 * product_seconds(extra)
    return Cost(seconds, (size + extra) / 8 * (len(blocks) + 20))


def _plan(problem: Problem, blocks: Sequence[Block]) -> tuple[Cost, bool]:
    """The cost, and whether it is that of the complement."""
    (lo, hi), tails = _ranges(problem)
    direct = _range_cost(problem, lo, hi, blocks)
    if 2 * sum(end - start for start, end in tails) >= hi - lo:
        return direct, False
    costs = [_range_cost(problem, *tail, blocks, denominator_bits(problem)) for tail in tails]
    return min((direct, False), (Cost(sum(c.seconds for c in costs), sum(c.bytes for c in costs)), True))


def _cost(problem: Problem, blocks: Sequence[Block], bits: int | None) -> Cost | None:
    return _plan(problem, blocks)[0] if len(problem.weights) == 2 else None


def _with_whole_law(problem: Problem, blocks: Sequence[Block]) -> list[Block]:
    longest, (first, second) = max(1, *map(block_size, blocks)), capacities(problem)
    sizes = {1, longest} if longest <= _WHOLE_LAW else {1}
    splits = [(m - i, i) for m in sizes for i in range(max(m - first, 0), min(m, second) + 1)]
    return [*blocks, *(tuple((x, count) for x, count in enumerate(split) if count) for split in splits)]


def _solve(problem: Problem, blocks: Sequence[Block], bits: int | None) -> Masses:
    (lo, hi), tails = _ranges(problem)
    complement, blocks = _plan(problem, blocks)[1], _with_whole_law(problem, blocks)
    if lo > hi:
        return Masses(dict.fromkeys(blocks, 0), 1)
    if not complement:
        terms = _terms(problem, lo, hi)
        masses = masses_from_moments(problem, _moments(problem, lo, hi, terms, blocks))
        return Masses(masses, type_probability(problem, (problem.N - lo, lo)) / terms.first)
    unit = denominator(problem) if tails else mpz(1)
    masses = dict.fromkeys(blocks, unit)
    for lo, hi in tails:
        terms = _terms(problem, lo, hi)
        first = (type_probability(problem, (problem.N - lo, lo)).rational() * unit).numerator
        terms = _Terms(*(divexact(part * first, terms.first) for part in terms))
        for block, mass in masses_from_moments(problem, _moments(problem, lo, hi, terms, blocks)).items():
            masses[block] -= mass
    return Masses(masses, 1 / Value.of(unit))


ENGINE = Engine("splitting", True, _cost, _solve)
