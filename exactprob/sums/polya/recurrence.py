"""Exact masses by a recurrence in the sum, whose every run serves a block and all that extend it by two draws."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

from gmpy2 import mpq, mpz

from exactprob.model import Block, Problem, block_size
from exactprob.progress import track
from exactprob.sums.engine import Cost, Engine, Masses
from exactprob.sums.polya.series import common_unit, denominator, masses_of, shapes_after, term_bits
from exactprob.sums.polya.sweep import Recurrence, least_counts, perturbation_unit


class Sweep(NamedTuple):
    """A run upward from the least value of Σ n_x·g[x], which adds up the ranges of `window`."""

    g: Sequence[int]
    window: Sequence[tuple[int, int]]

    def steps(self, problem: Problem) -> int:
        values, shapes = zip(*sorted(zip(self.g, shapes_after(problem))))
        return max(0, self.window[-1][1] - sum(n * v for n, v in zip(least_counts(shapes, problem.N), values)))


def _route(problem: Problem) -> tuple[list[Sweep], bool]:
    """The shortest sweeps, and whether they add up the window's complement."""
    ((g, lo, hi),) = problem.rows
    mirrored, top = [max(g) - value for value in g], problem.N * max(g)
    routes = [
        ([Sweep(g, [(lo, hi)])], False),
        ([Sweep(mirrored, [(top - hi, top - lo)])], False),
        ([Sweep(g, [(0, lo - 1)]), Sweep(mirrored, [(0, top - hi - 1)])], True),
    ]
    return min(routes, key=lambda route: sum(sweep.steps(problem) for sweep in route[0]))


def _extended(block: Block, *letters: int) -> Block:
    return tuple(sorted((Counter(dict(block)) + Counter(letters)).items()))


def _parents(blocks: Sequence[Block], letters: int) -> dict[Block, bool]:
    """Blocks that reach all the given ones within two draws, and for each whether it needs the second draw."""
    parents: dict[Block, bool] = {(): any(block_size(block) == 2 for block in blocks)}
    left = {block for block in blocks if block_size(block) > 2}
    for block in sorted(left, key=lambda block: [(x, -count) for x, count in block]):
        if block in left:
            counts = Counter(dict(block))
            for _ in range(2):
                counts -= Counter([min(counts)])
            parents[parent := tuple(sorted(counts.items()))] = True
            for more in (0, 1, 2):
                left -= {_extended(parent, *xs) for xs in combinations_with_replacement(range(letters), more)}
    return parents


class _Run:
    """One sweep, for the draws that follow a parent block."""

    def __init__(self, problem: Problem, sweep: Sweep, parent: Block, pairs: bool) -> None:
        shapes, shift = shapes_after(problem, parent), sum(sweep.g[x] * count for x, count in parent)
        self.parent, self.pairs = parent, pairs
        self.letters = sorted((x for x, shape in enumerate(shapes) if shape), key=sweep.g.__getitem__)
        self.recurrence = Recurrence(
            [shapes[x] for x in self.letters],
            [sweep.g[x] for x in self.letters],
            problem.N - block_size(parent),
            denominator(problem),
        )
        first = self.recurrence.first
        last = first if len(self.letters) == 1 else sweep.window[-1][1] - shift
        clipped = [(max(lo - shift, first), min(hi - shift, last)) for lo, hi in sweep.window]
        self.window = [(lo, hi) for lo, hi in clipped if lo <= hi]
        self.order = sum(zero <= last for zero in self.recurrence.zeros)

    def _sums(self, unit: mpz) -> list[mpz]:
        """The sums over the window of each h[x] and then, for pairs, of each R[x, y]."""
        recurrence = self.recurrence
        sums = [mpz(0)] * (len(self.letters) + self.pairs * len(recurrence.pairs))
        if not self.window:
            return sums
        (h, *_), layers = recurrence.start(self.order, unit)
        inside = iter(self.window)
        lo, hi = next(inside)
        steps = range(recurrence.first, self.window[-1][1] + 1)
        for s in track(steps, len(steps), "recurrence"):
            if s > steps.start:
                h = recurrence.step(layers, s)
            if s > hi:
                lo, hi = next(inside)
            if s >= lo:
                sums = [total + term for total, term in zip(sums, h + [lag[-1] for lag in layers[0]])]
        return sums

    def moments(self, unit: mpz) -> Iterator[tuple[Block, mpq]]:
        shapes, N, letters = self.recurrence.shapes, self.recurrence.N, self.letters
        sums = self._sums(unit)
        plain = sum(a * h for a, h in zip(shapes, sums)) / (N + sum(shapes))
        singles = [h - plain for h in sums[: len(letters)]]
        yield self.parent, plain
        yield from ((_extended(self.parent, x), single) for x, single in zip(letters, singles))
        if self.pairs:
            squares = [(N - 1) * single for single in singles]
            for (x, y), R in zip(self.recurrence.pairs, sums[len(letters) :]):
                mixed = -R - singles[x]
                squares[x] -= shapes[y] * mixed
                squares[y] -= shapes[x] * mixed
                yield _extended(self.parent, letters[x], letters[y]), mixed
            for x, a, square in zip(letters, shapes, squares):
                if a != -1:
                    yield _extended(self.parent, x, x), square / (a + 1)


def _cost(problem: Problem, blocks: Sequence[Block], bits: int | None) -> Cost | None:
    if problem.bounds or len(problem.rows) > 1 or not problem.step or problem.N + sum(shapes_after(problem)) == 0:
        return None
    k, width = len(problem.weights), term_bits(problem)
    steps = sum(sweep.steps(problem) for sweep in _route(problem)[0])
    return Cost(1e-4 + (steps + 10) * k * k * (3e-7 + width * 4e-11) * len(blocks), k**3 * width / 48)


def _solve(problem: Problem, blocks: Sequence[Block], bits: int | None) -> Masses:
    sweeps, outside = _route(problem)
    parents = _parents(blocks, len(problem.weights))
    runs = [[_Run(problem, sweep, *parent) for parent in parents.items()] for sweep in sweeps]
    unit = common_unit(problem) * perturbation_unit(problem.N, max(run.order for each in runs for run in each))
    found = [{block: moment for run in each for block, moment in run.moments(unit)} for each in runs]
    moments = {block: sum(each[block] for each in found) for block in found[0] if block_size(block) <= problem.N}
    return masses_of(problem, moments, unit, outside=outside)


ENGINE = Engine("polya-recurrence", True, _cost, _solve)
