"""The plans for an urn and a Dirichlet prior: that for rows, at odds with which the counts add up to about N."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from operator import mul
from random import Random

from flint import arb, arb_mat

from exactprob.arithmetic import precision, to_arb
from exactprob.geometry import dot
from exactprob.inversion.blocks import Start
from exactprob.inversion.hermite import Hermite
from exactprob.inversion.layout import Layout
from exactprob.inversion.plans.hermite import whitening
from exactprob.inversion.plans.rows import SumLattice
from exactprob.inversion.plans.saddle import RIDGE, Target, around
from exactprob.inversion.plans.sizes import capped_exp, log_ball
from exactprob.inversion.plans.tilts import Tilt, tilt_for
from exactprob.inversion.slow_decay import Count, cell_products
from exactprob.inversion.tilting import tilted_counts
from exactprob.inversion.trapezoid import Rule
from exactprob.model import Problem, Sampling

_DIRECTIONS = 24


def _log_odds(problem: Problem, start: Start, multipliers: Sequence[arb]) -> list[arb]:
    """The search counts the last multiplier from the odds at which the right number is drawn on average."""
    even = (start.n / to_arb(sum(problem.weights) + problem.step * problem.N)).log()
    return [*multipliers[:-1], multipliers[-1] + even]


class _TiltedSums:
    """The rows' sums over independent counts, and their total."""

    def __init__(self, problem: Problem, start: Start, multipliers: list[arb]) -> None:
        tilt = tilted_counts(problem, _log_odds(problem, start, multipliers))
        self._rows, counts = tilt.rows, tilt.counts(start)
        self._means = [count * rate / tilt.unit for count, rate in zip(counts, tilt.rates)]
        self._variances, self.cumulant = tilt.variances(counts), tilt.cumulant(counts)

    def means(self) -> list[arb]:
        return [dot(self._means, row.g) for row in self._rows]

    def covariances(self, i: int) -> list[arb]:
        weighted = list(map(mul, self._variances, self._rows[i].g))
        return [dot(weighted, row.g) for row in self._rows]

    def reach(self, step: Mapping[int, arb]) -> tuple[arb, arb]:
        points = zip(*(self._rows[i].g for i in step))
        most = max(abs(dot(list(step.values()), point)).mid() for point in points)
        return most, most


@lru_cache(64)
def _tilt(problem: Problem, start: Start, bits: int) -> Tilt:
    with precision(bits):
        targets = [around(lo - s, hi - s) for (_, lo, hi), s in zip(problem.rows, start.shift)]
        targets.append(Target(arb(start.n), arb(start.n)))
        ridge = arb(RIDGE) / max(max(row.g) for row in problem.rows) ** 2
        tilt = tilt_for(partial(_TiltedSums, problem, start), targets, UrnLattice.dimension(problem), ridge)
        log_odds = partial(_log_odds, problem, start)
        return tilt._replace(saddle=log_odds(tilt.saddle), multipliers=log_odds(tilt.multipliers))


class UrnLattice(SumLattice):
    """The lattice of the rows' sums and the number drawn. Requires an urn of more than N balls."""

    sampling = Sampling.URN

    @staticmethod
    def dimension(problem: Problem) -> int:
        return SumLattice.dimension(problem) + 1

    @staticmethod
    def draws(problem: Problem) -> int:
        return int(sum(problem.weights))

    @staticmethod
    def points(problem: Problem) -> int:
        return SumLattice.points(problem) * (problem.N + 1)

    def tilt(self) -> Tilt:
        return _tilt(self.problem, self.start, 100 + self.extent.bit_length())


class PolyaLattice(UrnLattice):
    """The same lattice under a Dirichlet prior."""

    sampling = Sampling.DIRICHLET

    @staticmethod
    def draws(problem: Problem) -> int:
        return problem.N**2 + int(sum(problem.weights))

    def hermite(self, layout: Layout) -> Hermite | None:
        return None


def slow_nodes(layout: Layout, counts: Sequence[Count], rule: Rule) -> tuple[float, float]:
    """About how many nodes count, and the work of finding them.

    They reach from the peak to where φ is negligible, which is found in some directions. The search must also tell
    apart the turns of each letter's phase.
    """
    r, rng = len(layout.axes), Random(0)
    directions = whitening(layout)
    # A letter's phase for a standard deviation along each direction, in units of its own scale.
    slopes = [[float(dot(each, count.point) * count.stiffness.sqrt() / 2) for each in directions] for count in counts]
    shapes = [float(count.shape) for count in counts]
    log_cell = float((abs(arb_mat(directions).det()) * rule.size / (2 * arb.pi()) ** r).log())
    goal = layout.nats + log_ball(r, 10) + log_cell - math.log(rule.size)

    def log_radius(direction: list[float]) -> float:
        squares = [dot(each, direction) ** 2 / dot(direction, direction) for each in slopes]
        log = 2.0
        for _ in range(4):
            loads = [square * capped_exp(2 * log) for square in squares]
            decay = dot(shapes, list(map(math.log1p, loads))) / 2 - r * (log - 2.3)
            log += min((goal - decay) / max(dot(shapes, [load / (1 + load) for load in loads]) - r, 0.1), 3)
        return log

    logs = [log_radius([rng.gauss(0, 1) for _ in range(r)]) for _ in range(_DIRECTIONS)]
    volume = sum(capped_exp(log_ball(r, 1) + r * log + log_cell) for log in logs) / _DIRECTIONS
    every = min(rule.size, 10**99) / 2
    nodes = min(volume / 2, every)
    turns = math.prod(1 + min(max(axis.form) - min(axis.form), 10**15) for axis in layout.axes)
    decays = sorted(float(count.shape * (count.stiffness / 4).log1p()) / 2 for count in counts)
    # Any r letters are in phase at many points, and one more nearly so. There the others alone must make φ small.
    shortfall = max(layout.nats - sum(decays[: -r - 1]), 0) if turns > len(counts) ** r else 0
    each_turn = (1 + 4 * layout.nats / (sum(decays) + 1)) ** r * capped_exp(shortfall / 12)
    cells = 2 * nodes / r**2 + min(turns * each_turn, every)
    return nodes, cells * cell_products(counts)
