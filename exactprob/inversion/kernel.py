"""The kernel K(t) = Σ w(u)·exp(-2πi·t·u), over the integer points u of a window."""

import math
from collections.abc import Sequence
from itertools import chain
from operator import mul

from flint import acb, arb

from exactprob.geometry import Row, Vector, dot
from exactprob.geometry.cones import Cones
from exactprob.inversion.waves import Waves, total

_LEVEL = 1 << 8


class Kernel:
    """K for the weight exp(-Σ λ_i·(g_i·u - edge_i)) on the points of some cones: in one dimension, a geometric series.

    At any t, a cone is at most the weight of its apex over Π |1 - exp(slope·ray)|, where slope = Σ λ_i·g_i. Where that
    is under `slight`, the cone is left out, and its bound widens every value.
    """

    def __init__(
        self, terms: Sequence[Cones], rows: Sequence[Row], multipliers: Sequence[arb], edges: Sequence[int], slight: arb
    ) -> None:
        offset = dot(multipliers, edges)
        slope = self._slope = [dot(multipliers, column) for column in zip(*(row.g for row in rows))]
        self._terms: list[tuple[dict[Vector, acb], list[Vector]]] = []
        omitted = arb(0)
        for apexes, rays in terms:
            least = math.prod((dot(slope, d).expm1().abs_lower() for d in rays), start=arb(1))
            numerator = {}
            for u, count in apexes.items():
                weight = count * (offset - dot(slope, u)).exp()
                if (bound := abs(weight) / least) < slight:
                    omitted += bound
                else:
                    numerator[tuple(-a for a in u)] = acb(weight)
            if numerator:
                self._terms.append((numerator, rays))
        self._omitted = acb(omitted * arb(0, 1), omitted * arb(0, 1))
        self._factors = {
            d: {(0,) * len(d): acb(1), d: acb(-dot(slope, d).exp())} for _, rays in self._terms for d in rays
        }

    def products(self, reuse: int = 1) -> int:
        """The work of one value, where each value of a wave serves `reuse` nodes."""
        cones = sum(2 + len(numerator) // 4 + len(rays) for numerator, rays in self._terms)
        return cones + len(self._factors) + 3 * len(self._factors) // reuse

    def level_rays(self, length: int) -> list[Vector]:
        """Those along which the weight hardly changes in so many steps. They alone give poles at or near a real t."""
        return [d for d in self._factors if not abs(dot(self._slope, d)) * length * _LEVEL > 1]

    def total(self) -> arb:
        """K(0), which is Σ w. It is not finite if a ray is level."""
        factors = {d: sum(factor.values(), acb(0)) for d, factor in self._factors.items()}
        cones = (sum(top.values(), acb(0)) / math.prod(factors[d] for d in rays) for top, rays in self._terms)
        return sum(cones, self._omitted).real

    def at(self, waves: Waves) -> list[acb]:
        reciprocals = {d: waves.mapped(factor, _reciprocals) for d, factor in self._factors.items()}
        cones = (total([waves.values(top), *map(reciprocals.__getitem__, rays)], mul) for top, rays in self._terms)
        return total(chain([[self._omitted] * len(waves.nodes)], cones))


def _reciprocals(values: list[acb]) -> list[acb]:
    return list(map(acb(1).__truediv__, values))
