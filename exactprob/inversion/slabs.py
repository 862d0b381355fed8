"""A window of as many independent rows as axes, and bounds on the sum of its weights."""

from __future__ import annotations

import math
from collections.abc import Sequence

from flint import arb

from exactprob.geometry import Row, dot
from exactprob.geometry.cones import cone_count, cones
from exactprob.geometry.lattices import echelon, inverse
from exactprob.inversion.kernel import Kernel
from exactprob.inversion.tilting import heavy_edges

_COARSE = 8
_NUDGE = 1 << 12


class Slabs:
    """Each point is corner + Σ j[i]·steps[i] for whole depths j[i] >= 0, and has the weight exp(-Σ |λ[i]|·j[i])."""

    def __init__(self, window: Sequence[Row], multipliers: Sequence[arb]) -> None:
        self._window, self._multipliers = window, multipliers
        self._edges = heavy_edges(window, multipliers)
        self._inward = [-1 if multiplier < 0 else 1 for multiplier in multipliers]
        adjugate, denominator = inverse([row.g for row in window])
        self.corner = [arb(dot(row, self._edges)) / denominator for row in adjugate]
        self.steps = [
            [arb(sign * entry) / denominator for entry in column] for sign, column in zip(self._inward, zip(*adjugate))
        ]
        # Given its depths in the rows of greater multipliers, a point's depth in the next moves by a pivot at a time.
        ranked = sorted(range(len(window)), key=lambda i: abs(multipliers[i]).mid(), reverse=True)
        basis = echelon(list(zip(*(window[i].g for i in ranked))))
        self._pivots = [basis[place][place] for place in map(ranked.index, range(len(window)))]
        falls = ((abs(multiplier) * pivot).max(1) for multiplier, pivot in zip(multipliers, self._pivots))
        coarse = max(self._pivots) > 1 and math.prod(falls) > _COARSE
        self._cones = cones(window) if coarse and cone_count([row.g for row in window]) else []
        self.is_sharp = not coarse or bool(self._cones)
        """Whether the bounds are close. On a coarse lattice no point need be near the corner, and that takes cones."""
        self.total = self.weight([arb(0)] * len(window))

    def weight(self, rates: Sequence[arb]) -> arb:
        """A bound on Σ w·exp(Σ rates[i]·j[i]) over the points."""
        bound = self.rough_weight(rates)
        if self._cones:
            # Slightly greater rates, unlike each other, keep the cones off their poles.
            sides = enumerate(zip(self._multipliers, rates))
            greater = (rate + abs(own) * arb(i + 2).log() / _NUDGE for i, (own, rate) in sides)
            lessened = [own - sign * rate for own, sign, rate in zip(self._multipliers, self._inward, greater)]
            exact = Kernel(self._cones, self._window, lessened, self._edges, arb(0)).total()
            return exact if 0 < exact < bound else bound
        return bound

    def rough_weight(self, rates: Sequence[arb]) -> arb:
        """The same without the cones."""
        return self.sparse_weight(rates, self._pivots)

    def sparse_weight(self, rates: Sequence[arb], strides: Sequence[int]) -> arb:
        """The same by geometric series, over any points of which each two are a stride or more apart in some depth."""
        sides = zip(self._window, self._multipliers, rates, strides, strict=True)
        series = (_geometric((rate - abs(own)).upper(), row.hi - row.lo, stride) for row, own, rate, stride in sides)
        return math.prod(series, start=arb(1))


def _geometric(growth: arb, last: int, stride: int) -> arb:
    """The most that Σ exp(growth·j) can be, with one j at most in each stride of 0..last, from its heavier end."""
    terms, fall = last // stride + 1, -abs(growth) * stride
    series = arb(terms) if growth.is_zero() else (fall * terms).expm1() / fall.expm1()
    return series * (growth.max(0) * last).exp()
