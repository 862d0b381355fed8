"""The nodes of a grid at which a power of a characteristic function is not negligible."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, islice, product
from operator import mul
from typing import NamedTuple

from flint import acb, arb

from exactprob.sums.certified.tilt import Marginal, floor
from exactprob.sums.certified.waves import Circle, Waves
from exactprob.sums.certified.work import Meter, batches
from exactprob.sums.feasibility.lattice import Vector, dot, short_vectors

_MOST_LETTERS = 14
_FINE = 64
"""Stiffness is rounded down to a multiple of 1/_FINE."""


class Grid:
    """The nodes t[a] = (j[a] + 1/2) / periods[a] of the torus, and the function φ(t) = E exp(2πi·t·X).

    The periods are even, so t ↦ -t pairs the nodes off. Of each pair, the one with j[0] >= 0 stands for both.
    """

    def __init__(self, axes: Sequence[Marginal], periods: Sequence[int]) -> None:
        self.axes, self.periods = axes, periods
        self.ranges = [(-M // 2 if a else 0, M // 2) for a, M in enumerate(periods)]
        self.circles = [Circle(2 * M) for M in periods]
        """For points 2j + 1."""
        self.law: dict[Vector, arb] = {}
        for point, q in zip(zip(*(axis.values for axis in axes)), axes[0].law):
            self.law[point] = self.law[point] + q if point in self.law else q
        self.characteristic = Waves({point: acb(q) for point, q in self.law.items()}, self.circles)
        last = {point[-1] for point in self.law}
        self.products = 25 + min((9 if len(axes) == 1 else 2) * len(last), max(last) - min(last))
        """The work of one value of φ."""


class Cells(NamedTuple):
    """Boxes of nodes, all of one shape."""

    corners: list[Vector]
    shape: Vector

    def split(self, shape: Vector, grid: Grid) -> "Cells":
        """The boxes of a shape that divides this one, without those that lie off the grid."""
        sides = list(zip(self.shape, shape, grid.ranges))
        corners: list[Vector] = []
        for corner in self.corners:
            corners += product(
                *(
                    range(j + max(lo - j, 0) // new * new, min(j + old, hi), new)
                    for j, (old, new, (lo, hi)) in zip(corner, sides)
                )
            )
        return Cells(corners, shape)


def significant(grid: Grid, n: int, level: float, meter: Meter) -> tuple[list[Vector], arb]:
    """Some nodes j, and a bound near exp(-level) on the mean of |φ|^n over the grid when those count as 0."""
    cells, far = _near_peaks(grid, n, level, meter)
    nodes, dropped = _sift(grid, cells, n, level, meter)
    return nodes, far + dropped


def _sift(grid: Grid, cells: Cells, n: int, level: float, meter: Meter) -> tuple[list[Vector], arb]:
    """The nodes of the cells that matter, and a bound on what the others add to the mean of |φ|^n.

    The function f = sqrt(1 - |φ|²) is the norm of the vector of sqrt(2·q_x·q_y)·sin(π·t·(x - y)), so
    |f(t + h) - f(t)| <= 2π·sd(h·X). One value of φ thus bounds it on a whole cell. Cells are halved until they are
    negligible, or plainly not, or small. The less of the grid they cover, the lower the level that they must meet.
    """
    r, volume = len(grid.axes), math.prod(grid.periods)
    slopes = [[a.variance if a is b else abs(a.covariance(b)) for b in grid.axes] for a in grid.axes]
    nodes: list[Vector] = []
    skipped = arb(0)
    while cells.corners:
        (undecided, shape), inside, size = cells, list[Vector](), math.prod(cells.shape)
        spans = [arb(side - 1) / M for side, M in zip(shape, grid.periods)]
        swing = arb.pi() * dot(spans, [dot(row, spans) for row in slopes]).abs_upper().sqrt()
        relief = max(math.log(volume) - math.log(size * (len(undecided) + 4**r) * 16), 0)
        small = arb(-max(level - relief, level / 4)).exp()
        cutoff = (-(2 * small.log() / n).expm1()).sqrt()
        if cutoff + swing < 1:
            meter.spend(len(undecided) * grid.products)
            centres = [tuple([2 * j + side for j, side in zip(corner, shape)]) for corner in undecided]
            low, high = ((1 - f * f).nonnegative_part().sqrt() for f in (cutoff + swing, (cutoff - swing / 2).max(0)))
            undecided = []
            values = chain.from_iterable(map(grid.characteristic.at, batches(centres, "finding the peaks")))
            for value, corner in zip(values, cells.corners):
                if not (modulus := abs(value)) < low:
                    (inside if modulus > high else undecided).append(corner)
            skipped += small * (2 * size * (len(centres) - len(inside) - len(undecided))) / volume
        if size == 1 or 8 * swing < cutoff.min(1 - cutoff) or cutoff > 0.98:
            inside, undecided = inside + undecided, []
        meter.expect((len(nodes) + len(inside) * min(size, volume)) * (grid.products + 30))
        meter.expect(2 * len(undecided) * grid.products)
        nodes += Cells(inside, shape).split((1,) * r, grid).corners
        widest = max(range(r), key=lambda a: (shape[a] > 1, (spans[a] * spans[a] * slopes[a][a]).mid()))
        halved = tuple(-(-side // 2) if a == widest else side for a, side in enumerate(shape))
        cells = Cells(undecided, shape).split(halved, grid)
    return nodes, skipped


def _near_peaks(grid: Grid, n: int, level: float, meter: Meter) -> tuple[Cells, arb]:
    """Cells, and a bound on |φ|^n outside them. They are the whole grid unless heavy letters soon find the peaks.

    Let u_x be the distance from t·x - arg φ(t)/2π to the nearest integer. Where |φ|^n >= exp(-level),
    4·Σ q_x·sin²(π·u_x) = 2 - 2|φ| <= 2·level/n, that is Σ (sin(π·u_x) / s_x)² <= 1 with s_x² = level / 2n·q_x.
    The sine is concave, so Σ (π·u_x / asin s_x)² <= 1 over any letters that have s_x < 1.
    """
    r = len(grid.axes)
    plateau = sum(float((1 + 7 * axis.variance.abs_upper().sqrt()).log()) for axis in grid.axes)
    # The jitter spreads the choice over letters of like weight, which are often neighbours.
    ranked = sorted((-float(q) * (1 + i * 0.618034 % 1), x) for i, (x, q) in enumerate(grid.law.items()))
    stiffness: dict[Vector, int] = {}
    lattices = []
    for _, x in ranked[:_MOST_LETTERS]:
        if (s := (level / (2 * n * grid.law[x])).sqrt()) < 1:
            stiffness[x] = floor((_FINE * arb.pi() / s.asin()).lower())
            if len(stiffness) > r:
                lattices.append(_PeakLattice(dict(stiffness), grid.periods))
                if lattices[-1].log_count < 2 * r:
                    break
    best = min(lattices, key=lambda lattice: lattice.log_count, default=None)
    if best and best.log_count < plateau + 2 * r:
        meter.spend(100 * math.exp(min(best.log_count, 100)))
        most = int(math.exp(max(best.log_count + 3, min(plateau, 10) + 4 * r)))
        if len(corners := list(islice(best.corners(), most))) < most:
            return Cells(sorted(set(corners)), best.shape).split(best.shape, grid), arb(-level).exp()
    meter.expect(math.exp(min(plateau - 1.5 * r, 100)) * grid.products)
    return Cells([tuple(lo for lo, _ in grid.ranges)], tuple(1 << M.bit_length() for M in grid.periods)), arb(0)


class _PeakLattice:
    """Finds the cells that hold a t with Σ (stiffness[x]·(t·x - α - n_x))² <= _FINE² for a real α and whole n_x.

    Cell c holds the nodes within shape/2 of c·shape. Projecting along α leaves a short vector of a lattice in c and n.
    """

    def __init__(self, stiffness: dict[Vector, int], periods: Sequence[int]) -> None:
        self._weights, self._periods = list(stiffness.values()), periods
        self._square = dot(self._weights, self._weights)
        r, m = len(periods), len(stiffness) - 1
        self._steps = [self._projected(column) for column in zip(*stiffness)]
        self._norms = [math.isqrt(dot(step, step)) + 1 for step in self._steps]
        self.shape = tuple(
            1 << min(3 * M * _FINE * self._square // (m * norm) | 1, M).bit_length() - 1
            for M, norm in zip(periods, self._norms)
        )
        self._counts = [M // (2 * side) + 1 for M, side in zip(periods, self.shape)]
        self._leeway = math.isqrt(m)
        radius = (1 + r / m) * math.sqrt(1 + r / self._leeway**2)
        self.log_count = (
            (m + r) / 2 * math.log(math.pi * radius**2)
            - math.lgamma((m + r) / 2 + 1)
            + sum(math.log(count * self._leeway) - math.log(1 + r / m) for count in self._counts)
            + (math.log(self._square) / 2 + m * math.log(_FINE) - sum(map(math.log, self._weights)))
        )
        """The volume of the ball over that of the lattice, which is about the number of cells found."""

    def _projected(self, values: Sequence[int]) -> list[int]:
        """The vector of stiffness·(value - α) at the best α, times Σ stiffness²."""
        weighted = dot(self._weights, list(map(mul, self._weights, values)))
        return [w * (self._square * value - weighted) for w, value in zip(self._weights, values)]

    def corners(self) -> Iterator[Vector]:
        r, letters = len(self._periods), range(len(self._weights))
        unit = 2 * math.prod(self._periods)
        strides = [unit * side // M for M, side in zip(self._periods, self.shape)]
        radius = unit * _FINE * self._square + dot(self._norms, strides) // 2
        # One more coordinate for each axis keeps c near the grid, on which |c| <= count.
        allowance = radius // self._leeway
        basis = [
            (*(stride * value for value in step), *(allowance // count * (a == b) for b in range(r)))
            for a, (stride, step, count) in enumerate(zip(strides, self._steps, self._counts))
        ]
        basis += [(*self._projected([unit * (x == y) for y in letters]), *(0,) * r) for x in letters[1:]]
        for vector in short_vectors(basis, radius**2 + r * allowance**2):
            yield tuple(c * side - side // 2 for c, side in zip(vector, self.shape))
