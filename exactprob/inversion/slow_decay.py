"""The nodes that count under a Dirichlet prior, whose characteristic function falls only as a power.

A negative binomial count with the shape a, and the mean a·m, has |φ| = (1 + 4·m·(1 + m)·sin²(π·t·x))^(-a/2).
"""

import math
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, takewhile
from typing import NamedTuple

from flint import arb

from exactprob.arithmetic import midpoint_floor
from exactprob.geometry import Vector, dot
from exactprob.inversion.accuracy import Nats
from exactprob.inversion.meter import Meter
from exactprob.inversion.torus import Cells, halved_across
from exactprob.inversion.trapezoid import Rule

_UNIT = 64
"""The parts of a nat in which a letter's decay is counted."""
_KEPT_BITS = 6


class Count(NamedTuple):
    point: Vector
    shape: arb
    stiffness: arb
    """4·m·(1 + m)."""


class _Decay:
    """Lower bounds on -log |φ| of one count, on the cells of a rule."""

    def __init__(self, count: Count, rule: Rule) -> None:
        self._count, self._turn = count, rule.common_roots.order
        self._rates = rule.rates(count.point)
        self._at = cache(self._at_distance)

    def _at_distance(self, distance: int) -> int:
        sine = (arb(distance) / self._turn).sin_pi()
        decay = _UNIT * self._count.shape * (self._count.stiffness * sine * sine).log1p() / 2
        return max(midpoint_floor(decay.lower()), 0) if decay.is_finite() else 0

    def on(self, cells: Cells) -> list[int]:
        """From the least distance of the phase from a whole turn, rounded down."""
        turn, half = self._turn, self._turn // 2
        centre = dot(self._rates, cells.shape)
        reach = sum(abs(rate) * (side - 1) for rate, side in zip(self._rates, cells.shape))
        phases = (2 * dot(self._rates, corner) + centre for corner in cells.corners)
        distances = (max(abs((phase + half) % turn - half) - reach, 0) for phase in phases)
        return [self._at(_rounded_down(distance)) for distance in distances]


def _rounded_down(distance: int) -> int:
    """To its leading bits, so that few values of the decay serve all cells."""
    dropped = max(distance.bit_length() - _KEPT_BITS, 0)
    return distance >> dropped << dropped


def cell_products(counts: Sequence[Count]) -> int:
    """The work of the bound on one cell."""
    return 20 + 4 * len(counts)


def significant(counts: Sequence[Count], rule: Rule, nats: Nats, meter: Meter) -> tuple[list[Vector], arb]:
    """Some nodes, and a bound near exp(-nats) on the mean of |φ| over all nodes when those count as 0.

    Cells are halved until they are small. At each size the weakest go, for as much as that size is allowed.
    """
    r, decays = len(rule.periods), [_Decay(count, rule) for count in counts]
    weights = [count.shape * count.stiffness for count in counts]
    slopes = [dot(weights, [count.point[a] ** 2 for count in counts]).sqrt() for a in range(r)]
    cells, skipped = Cells.whole(rule), arb(0)
    while (size := math.prod(cells.shape)) > 3**r and cells.corners:
        swings = [slope * (side - 1) / M for slope, side, M in zip(slopes, cells.shape, rule.periods)]
        cells = cells.split(halved_across(cells.shape, swings), rule)
        meter.spend(len(cells.corners) * cell_products(counts))
        ranked = sorted(zip(map(sum, zip(*(decay.on(cells) for decay in decays))), cells.corners), reverse=True)
        # A cell has half of the size before, and stands for its mirror image too.
        totals = accumulate((arb(-decay) / _UNIT).exp() * size / rule.size for decay, _ in ranked)
        allowed = 8 * arb(-nats).exp() / size.bit_length() ** 2
        dropped = list(takewhile(allowed.__gt__, totals))
        skipped += dropped[-1] if dropped else 0
        cells = Cells([corner for _, corner in ranked[len(dropped) :]], cells.shape)
    meter.expect(len(cells.corners) * size * len(counts))
    return cells.split((1,) * r, rule).corners, skipped
