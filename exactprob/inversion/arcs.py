"""The major arcs, where a characteristic function is large, as short vectors of a lattice.

Let u_x be the distance from t·x - arg φ(t)/2π to the nearest integer. Where |φ|^n >= exp(-nats),
4·Σ q_x·sin²(π·u_x) = 2 - 2|φ| <= 2·nats/n, that is Σ (sin(π·u_x) / s_x)² <= 1 with s_x² = nats / 2n·q_x.
The sine is concave, so Σ (π·u_x / asin s_x)² <= 1 over any letters that have s_x < 1.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import mul
from typing import NamedTuple

from flint import arb

from exactprob.arithmetic import midpoint_floor
from exactprob.geometry import Vector, dot
from exactprob.geometry.lattices import short_vectors
from exactprob.inversion.accuracy import Nats
from exactprob.inversion.meter import Meter
from exactprob.inversion.torus import Cells, Torus

FINE = 64
LISTING = 100
"""The work of listing one cell, where cells are many."""
_LOT = 256


def stiffness_of(q: arb, n: int, nats: Nats) -> int:
    """A whole number at most FINE·π / asin s for a letter of probability q, or 0 if the letter is too light."""
    s = (nats / (2 * n * q)).sqrt()
    return midpoint_floor((FINE * arb.pi() / s.asin()).lower()) if s < 1 else 0


class MajorArcs(NamedTuple):
    """A search by the lattice of any letters. It gives up on finding `most` cells."""

    letters: Sequence[Vector]
    most: int

    def cells(self, torus: Torus, n: int, nats: Nats, meter: Meter) -> Cells | None:
        """Cells outside which |φ|^n <= exp(-nats)."""
        stiffness = {x: own for x in self.letters if (own := stiffness_of(torus.law[x], n, nats)) > 0}
        if len(stiffness) < 2:
            return None
        lattice = ArcLattice(stiffness, torus.rule.periods)
        corners: list[Vector] = []
        found = islice(lattice.corners(), self.most)
        while lot := list(islice(found, _LOT)):
            corners += lot
            meter.spend(len(lot) * LISTING)
            meter.expect(len(corners) * torus.products)
        if len(corners) == self.most:
            return None
        return Cells(sorted(set(corners)), lattice.shape).split(lattice.shape, torus.rule)


class ArcLattice:
    """Finds the cells that hold a t with Σ (stiffness[x]·(t·x - α - n_x))² <= FINE² for a real α and whole n_x.

    Cell c holds the nodes within shape/2 of c·shape. Projecting along α leaves a short vector of a lattice in c and n.
    """

    def __init__(self, stiffness: dict[Vector, int], periods: Sequence[int]) -> None:
        self.weights, self._periods = list(stiffness.values()), periods
        self.square = dot(self.weights, self.weights)
        m = len(stiffness) - 1
        self._steps = [self._projected(column) for column in zip(*stiffness)]
        self._norms = [math.isqrt(dot(step, step)) + 1 for step in self._steps]
        self.shape = tuple(
            1 << min(3 * M * FINE * self.square // (m * norm) | 1, M).bit_length() - 1
            for M, norm in zip(periods, self._norms)
        )
        self.counts = [M // (2 * side) + 1 for M, side in zip(periods, self.shape)]
        self.leeway = math.isqrt(m)

    def _projected(self, values: Sequence[int]) -> list[int]:
        """The vector of stiffness·(value - α) at the best α, times Σ stiffness²."""
        weighted = dot(self.weights, list(map(mul, self.weights, values)))
        return [w * (self.square * value - weighted) for w, value in zip(self.weights, values)]

    def corners(self) -> Iterator[Vector]:
        r, letters = len(self._periods), range(len(self.weights))
        unit = 2 * math.prod(self._periods)
        strides = [unit * side // M for M, side in zip(self._periods, self.shape)]
        radius = unit * FINE * self.square + dot(self._norms, strides) // 2
        # One more coordinate for each axis keeps c near the nodes, for which |c| <= count.
        allowance = radius // self.leeway
        basis = [
            (*(stride * value for value in step), *(allowance // count if a == b else 0 for b in range(r)))
            for a, (stride, step, count) in enumerate(zip(strides, self._steps, self.counts))
        ]
        basis += [(*self._projected([unit if x == y else 0 for y in letters]), *(0,) * r) for x in letters[1:]]
        for vector in short_vectors(basis, radius**2 + r * allowance**2):
            yield tuple(c * side - side // 2 for c, side in zip(vector, self.shape))
