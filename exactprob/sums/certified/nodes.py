"""The nodes of a grid at which a power of a characteristic function is not negligible."""

import math
from collections.abc import Sequence
from itertools import islice, product
from typing import NamedTuple

from flint import acb, arb

from exactprob.sums.certified.tilt import Marginal, above, floor
from exactprob.sums.certified.waves import Circle, Waves
from exactprob.sums.certified.work import Meter
from exactprob.sums.feasibility.lattice import Vector, dot, minus, short_vectors

_MOST_LETTERS = 14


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
        self.products = 15 + min(12 * len(last), (max(last) - min(last)) // 2 + 1)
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
    """Some nodes j, and a bound near exp(-level) on the mean of |φ|^n over the grid when those count as 0.

    The function f = sqrt(1 - |φ|²) is the norm of the vector of sqrt(2·q_x·q_y)·sin(π·t·(x - y)), so
    |f(t + h) - f(t)| <= 2π·sd(h·X). One value of φ thus bounds it on a whole box. Boxes are halved until they are
    negligible, or plainly not, or small. A box may be dropped at a lower level if it is a small part of the grid.
    """
    r, volume = len(grid.axes), math.prod(grid.periods)
    slopes = [[abs(a.covariance(b)) if a is not b else a.variance for b in grid.axes] for a in grid.axes]
    cells, skipped = _near_peaks(grid, n, level, meter)
    nodes: list[Vector] = []
    while cells.corners:
        shape, size = cells.shape, math.prod(cells.shape)
        halves = [arb(side - 1) / M for side, M in zip(shape, grid.periods)]
        swing = arb.pi() * dot(halves, [dot(row, halves) for row in slopes]).abs_upper().sqrt()
        own_level = max(level - max(math.log(volume) - math.log(size * 20**r), 0), level / 4)
        floor_ = (-(arb(-2 * own_level) / n).expm1()).sqrt()
        inside, undecided = [], cells.corners
        if floor_ + swing < 1 or size == 1:
            meter.spend(len(undecided) * grid.products)
            centres = [tuple([2 * j + side for j, side in zip(corner, shape)]) for corner in undecided]
            low, high = (1 - f * f for f in (floor_ + swing, (floor_ - swing / 2).max(arb(0))))
            low, high, undecided = low.nonnegative_part().sqrt(), high.sqrt(), []
            for corner, value in zip(cells.corners, grid.characteristic.at(centres)):
                if not (modulus := abs(value)) < low:
                    (inside if modulus > high else undecided).append(corner)
            dropped = len(centres) - len(inside) - len(undecided)
            skipped += arb(2 * dropped * size) / volume * arb(-own_level).exp()
        if size == 1 or 8 * swing < floor_.min(1 - floor_) or floor_ > 0.98:
            inside, undecided = inside + undecided, []
        meter.expect((len(nodes) + len(inside) * min(size, volume) + 2 * len(undecided)) * (grid.products + 30))
        nodes += Cells(inside, shape).split((1,) * r, grid).corners
        widest = max(range(r), key=lambda a: (shape[a] > 1, (halves[a] * halves[a] * slopes[a][a]).mid()))
        cells = Cells(undecided, shape).split(
            tuple(-(-s // 2) if a == widest else s for a, s in enumerate(shape)), grid
        )
    return nodes, skipped


def _near_peaks(grid: Grid, n: int, level: float, meter: Meter) -> tuple[Cells, arb]:
    """Boxes, and a bound on |φ|^n outside them. A few heavy letters find the peaks as short vectors of a lattice.

    Let u_x be the distance from t·x - arg φ(t)/2π to the nearest integer. Where |φ|^n >= exp(-level),
    16·Σ q_x·u_x² <= 4·Σ q_x·sin²(π·u_x) = 2 - 2|φ| <= 2·level/n. By Cauchy and Schwarz, the distances v_x from
    t·(x - anchor) to the integers then have Σ q_x·v_x² <= (1 + Σ q_x/q_anchor)·level/8n, for any set of letters.
    """
    r = len(grid.axes)
    whole = Cells([tuple(lo for lo, _ in grid.ranges)], tuple(1 << M.bit_length() for M in grid.periods)), arb(0)
    plateau = sum(math.log(1 + 7 * math.sqrt(min(abs(float(axis.variance)), 1e300))) for axis in grid.axes)
    # The jitter spreads the choice over letters of like weight, which are often neighbours.
    ranked = sorted((-float(q) * (1 + i * 0.618034 % 1), x) for i, (x, q) in enumerate(grid.law.items()))
    anchor, *letters = (x for _, x in ranked[:_MOST_LETTERS])
    best = None
    for m in range(r, len(letters) + 1):
        masses = [grid.law[x] for x in letters[:m]]
        bound = (1 + sum(masses) / grid.law[anchor]) * level / (8 * n)
        stiffness = [floor((q / bound).sqrt().lower()) for q in masses]
        if min(stiffness) < 2:
            break
        steps = [[s * d for d in minus(x, anchor)] for s, x in zip(stiffness, letters)]
        norms = [math.isqrt(dot(column, column)) + 1 for column in zip(*steps)]
        shape = tuple(1 << min(3 * M // (r * norm) | 1, M).bit_length() - 1 for M, norm in zip(grid.periods, norms))
        expected = (m + r) / 2 * math.log(math.pi * (4 + r)) - math.lgamma((m + r) / 2 + 1)
        expected += sum(math.log(M // (2 * s) + 1) for M, s in zip(grid.periods, shape)) - sum(map(math.log, stiffness))
        if best is None or expected < best[0]:
            best = expected, stiffness, steps, norms, shape
        if expected < 1:
            break
    if best is None or best[0] > plateau + 2 * r:
        return whole
    expected, stiffness, steps, norms, shape = best
    meter.expect(40 * math.exp(min(expected, 100)))
    # Box c holds the nodes within shape/2 of c·shape. Lengths are multiplied by `unit`, to make them whole.
    counts = [M // (2 * s) + 1 for M, s in zip(grid.periods, shape)]
    unit = 2 * math.prod(grid.periods)
    strides = [unit * s // M for M, s in zip(grid.periods, shape)]
    basis = [
        (*(step[a] * strides[a] for step in steps), *(unit // counts[a] * (a == b) for b in range(r))) for a in range(r)
    ]
    basis += [tuple(unit * s * (i == j) for j in range(len(basis[0]))) for i, s in enumerate(stiffness)]
    square = (unit + dot(norms, strides) // 2) ** 2 + r * unit**2
    most = min(above(arb(max(expected + 3, plateau + 4 * r)).exp()), 10**6)
    found = list(islice(short_vectors(basis, square), most))
    if len(found) == most:
        return whole
    corners = {tuple(c * s - s // 2 for c, s in zip(vector, shape)) for vector in found}
    return Cells(sorted(corners), shape).split(shape, grid), arb(-level).exp()
