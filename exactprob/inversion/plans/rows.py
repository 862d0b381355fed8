"""The plan for one inversion of rows: its tilt, its axes, and the blocks that it serves."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial
from operator import mul

from flint import arb, arb_mat, fmpz_mat
from gmpy2 import mpq

from exactprob.arithmetic import midpoint_floor, precision, to_arb
from exactprob.caching import cached_property
from exactprob.geometry import Row, Vector, dot, minus, units
from exactprob.geometry.lattices import Generated, dual, exchanges, index, reduction
from exactprob.inversion.accuracy import Nats
from exactprob.inversion.blocks import Start
from exactprob.inversion.grids import Grid, boxed, damped
from exactprob.inversion.hermite import Hermite
from exactprob.inversion.layout import MOST_AXES, Frame, Layout
from exactprob.inversion.meter import Meter
from exactprob.inversion.nodes import NodeSearch
from exactprob.inversion.plans.hermite import plan_hermite
from exactprob.inversion.plans.nodes import cheapest_first
from exactprob.inversion.plans.relations import Relations
from exactprob.inversion.plans.saddle import around
from exactprob.inversion.plans.sizes import working_precision
from exactprob.inversion.plans.tilts import MANY_AXES, Tilt, tilt_for
from exactprob.inversion.tails import Marginal
from exactprob.inversion.tilting import Sum, TiltedWindow, tilted
from exactprob.inversion.torus import Torus
from exactprob.inversion.trapezoid import FEW_TERMS
from exactprob.model import Block, Problem, Sampling

_UNIT = 1 << 32
_LOG_LONG = 4
"""The log of the length from which a relation costs more in side peaks than as an axis."""


@lru_cache(64)
def _tilt(weights: tuple[mpq, ...], rows: tuple[Row, ...], n: int, axes: int) -> Tilt:
    """One that puts the mean of n draws near the likeliest point of the window."""
    with precision(80 + (n * max(max(row.g) for row in rows) ** 2).bit_length()):
        family = partial(_TiltedSums, [to_arb(weight) for weight in weights], rows, arb_mat([row.g for row in rows]), n)
        return tilt_for(family, [around(row.lo, row.hi) for row in rows], axes)


class _TiltedSums:
    """The rows' sums over n draws. `values` holds the rows' g."""

    def __init__(
        self, baseline: list[arb], rows: Sequence[Row], values: arb_mat, n: int, multipliers: list[arb]
    ) -> None:
        self._rows, self._values, self._n = rows, values, n
        self._law, log_total = tilted(baseline, rows, multipliers)
        self.cumulant = n * log_total

    def _integrals(self, masses: list[arb]) -> list[arb]:
        return (self._values * arb_mat(len(masses), 1, masses)).entries()

    @cached_property
    def _moments(self) -> list[arb]:
        return self._integrals(self._law)

    def means(self) -> list[arb]:
        return [self._n * moment for moment in self._moments]

    def covariances(self, i: int) -> list[arb]:
        products = self._integrals(list(map(mul, self._law, self._rows[i].g)))
        return [self._n * (both - self._moments[i] * own) for both, own in zip(products, self._moments)]

    def reach(self, step: Mapping[int, arb]) -> tuple[arb, arb]:
        tops = {i: max(self._rows[i].g) for i in step}
        rise = sum((s * ((tops[i] if s > 0 else 0) - self._moments[i]) for i, s in step.items()), arb(0))
        return rise, sum((abs(s) * tops[i] for i, s in step.items()), arb(0))


class SumLattice:
    """A `RowPlan` for one start and a relative error near exp(-nats), on the lattice of the rows' sums."""

    sampling = Sampling.FIXED

    def __init__(self, problem: Problem, start: Start, nats: Nats) -> None:
        self.problem, self.start, self.nats = problem, start, nats
        self.extent = self.draws(problem) * max(max(row.g) for row in problem.rows) ** 2
        rank = min(self.dimension(problem), MOST_AXES)
        self.bits = self._precision(rank)
        self.slack_nats = round(1.5 * nats + rank * math.log(start.n) / 2)

    def _precision(self, rank: int) -> int:
        """With many axes, every bit counts. Only a narrow row makes cones cancel, and only many letters need Horner."""
        if rank < MANY_AXES or (self.sampling == Sampling.FIXED and len(self.problem.weights) > FEW_TERMS):
            return working_precision(self.extent, rank, self.nats)
        narrow = sum(0 < (hi - lo) ** 2 < self.extent for _, lo, hi in self.problem.rows)
        return 3 * max(self.nats, 30) // 2 + (2 + min(narrow, rank)) * self.extent.bit_length() // 2 + 3 * rank

    @staticmethod
    def draws(problem: Problem) -> int:
        """Those of its `TiltedWindow`."""
        return problem.N

    @staticmethod
    def dimension(problem: Problem) -> int:
        """The most axes that there can be."""
        return min(len(problem.weights) - 1, len(problem.rows))

    @staticmethod
    def points(problem: Problem) -> int:
        """About how many points of the lattice N draws can reach."""
        if len(problem.rows) >= len(problem.weights) - 1:
            return CountLattice.points(problem)
        return math.prod(problem.N * max(row.g) + 1 for row in problem.rows)

    def tilt(self) -> Tilt:
        shifted = tuple(Row(g, lo - s, hi - s) for (g, lo, hi), s in zip(self.problem.rows, self.start.shift))
        return _tilt(self.problem.weights, shifted, self.start.n, self.dimension(self.problem))

    def multipliers(self) -> Sequence[arb]:
        return self.tilt().multipliers

    def saddle(self) -> Sequence[arb]:
        return self.tilt().saddle

    def loose_rows(self) -> Sequence[int]:
        return self.tilt().loose

    def candidates(self, starts: Mapping[Block, Start]) -> list[Block]:
        return [block for block, start in starts.items() if self.start.n <= 2 * start.n <= 4 * self.start.n]

    def frame(self, rows: Sequence[Row], law: Sequence[arb]) -> Frame | None:
        if len(rows) == 1:
            return Frame([rows[0].g], [(1,)])
        if len(rows) > MOST_AXES and fmpz_mat([[1] * len(law), *(row.g for row in rows)]).rank() > MOST_AXES + 1:
            return None
        lattice = Generated.by(exchanges(rows))
        return self._uncorrelated(lattice, law, index(lattice.basis) ** 3)

    def _uncorrelated(self, lattice: Generated, law: Sequence[arb], lightness: int) -> Frame:
        """Nearly uncorrelated axes, by lattice reduction."""
        roots = [(q * (self.start.n << 40)).sqrt() for q in law]
        change = reduction(
            [
                [*map(midpoint_floor, map(mul, roots, Marginal(law, form).centred)), *(a << 10 for a in unit)]
                for form, unit in zip(lattice.forms, units(len(lattice.forms)))
            ]
        )
        forms, basis = lattice.changed(change)
        return Frame(forms, list(zip(*basis)), round(math.log(lightness)))

    def followers(
        self, places: Mapping[Block, Start], leader: Block, axes: Sequence[Sum], tilt: TiltedWindow
    ) -> tuple[list[Block], Nats]:
        """The blocks within some standard deviations of the leader, and the nats that a normal law would need."""
        counts, shift = tilt.counts(places[leader]), places[leader].shift
        spreads = [axis.variance(counts).abs_upper().sqrt() + 0.5 for axis in axes]
        # In fixed point, since the values may be past the range of floats. A mean is that of one of the counts' units.
        unit = _UNIT * max(counts)
        scales = [
            (s, [midpoint_floor(mean * unit) for mean in axis.means], midpoint_floor(spread * unit))
            for s, axis, spread in zip(shift, axes, spreads)
        ]
        # With many axes, only the Gauss–Hermite rule is in reach, and its order grows with the drift.
        reach = 64 * self.nats if len(axes) < 4 else 16
        near, farthest = [], 0
        for block, place in places.items():
            more = minus(tilt.counts(place), counts)
            moves = zip(place.shift, scales)
            drift = [8 * ((own - s) * unit + dot(more, means)) // sd for own, (s, means, sd) in moves]
            if (square := dot(drift, drift)) <= reach:
                near.append(block)
                farthest = max(farthest, square)
        rarity = farthest / 128 + sum(float((2.5 * spread).log()) for spread in spreads)
        return near, self.nats + self.tilt().excess + round(rarity)

    def hermite(self, layout: Layout) -> Hermite | None:
        return plan_hermite(layout, self.nats)

    def grid(self, layout: Layout) -> Grid:
        """The sides of the box add cones, which makes each node dearer."""
        cut = boxed(layout)
        if len(layout.axes) == 1 or not layout.slabs:
            return cut
        whole = damped(layout, layout.slabs)
        return whole if math.prod(whole.periods) <= len(layout.axes) * math.prod(cut.periods) else cut

    def searches(self, torus: Torus, n: int, nats: Nats, meter: Meter) -> Iterator[NodeSearch]:
        return cheapest_first(torus, n, nats, meter)


@lru_cache(64)
def _finer_moves(forms: tuple[Vector, ...], N: int) -> tuple[list[Vector], int]:
    """A basis of the changes of the counts, and how many after the first are to be axes."""
    k = len(forms[0])
    moves, rank, log_lengths = Relations.among(list(zip(*forms)), [min(N, 10**300) / k] * k)
    long = sum(log_length > _LOG_LONG for log_length in log_lengths)
    return moves, min(rank - 1 + max(long, 1), k - 1)


class CountLattice(SumLattice):
    """The same on a finer lattice: that of the counts, where those that differ by short relations are one point.

    Each long relation is one more axis, and then gives no side peaks.
    """

    @staticmethod
    def dimension(problem: Problem) -> int:
        return _finer_moves(tuple(row.g for row in problem.rows), problem.N)[1]

    @staticmethod
    def points(problem: Problem) -> int:
        return (problem.N + 1) ** (len(problem.weights) - 1)

    def _precision(self, rank: int) -> int:
        return working_precision(self.extent, rank, self.nats)

    def frame(self, rows: Sequence[Row], law: Sequence[arb]) -> Frame:
        moves, axes = _finer_moves(tuple(row.g for row in self.problem.rows), self.problem.N)
        # The first move alone changes the total, which the number of draws fixes.
        steps = [tuple(dot(row.g, move) for row in rows) for move in moves[1 : axes + 1]]
        lattice = Generated([minus(form, [form[0]] * len(form)) for form in dual(moves)[1 : axes + 1]], steps)
        return self._uncorrelated(lattice.changed(reduction(lattice.forms)), law, 64 * math.isqrt(self.start.n))
