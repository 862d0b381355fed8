"""The Gauss–Hermite rule at the central peak, where N is so large that K·φ is a normal density times a slow function.

The angles 2π·t are Σ z[a]·directions[a], and F(z) = K·φ·exp(|z|²/2). docs/methods/certified.md proves the bounds.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache
from itertools import product
from typing import Any, NamedTuple

from flint import acb, arb, arb_mat, fmpz_mat, fmpz_poly

from exactprob.arithmetic import precision, working_bits
from exactprob.geometry import Vector, dot, units
from exactprob.geometry.lattices import reduced_basis, vectors_of
from exactprob.inversion.layout import Layout
from exactprob.inversion.slabs import Slabs
from exactprob.inversion.tails import Marginal, above
from exactprob.inversion.tilting import Sum
from exactprob.inversion.waves import Waves, patches_of


@lru_cache(64)
def hermite_rule(order: int, bits: int) -> list[tuple[arb, arb]]:
    """The nodes z of the rule for a standard normal law, in rising order, each with its weight times exp(z²/2)."""
    before, last = fmpz_poly([0]), fmpz_poly([1])
    for n in range(order):
        before, last = last, fmpz_poly([0, 1]) * last - n * before
    with precision(bits + 2 * order):
        roots: list[Any] = last.complex_roots()
        nodes = sorted(root.real for root, _ in roots)
        return [(z, arb.fac_ui(order) * (z * z / 2).exp() / (order * before(z)) ** 2) for z in nodes]


def _norm(vector: Iterable[arb]) -> arb:
    return sum((entry.abs_upper() ** 2 for entry in vector), arb(0)).upper().sqrt().upper()


class Peak:
    """Bounds on F from any start of a layout. Requires its own slabs, and a direction for each axis."""

    def __init__(self, layout: Layout, slabs: Slabs, directions: Sequence[Sequence[arb]]) -> None:
        self.layout, self.slabs = layout, slabs
        self.directions = [[entry.mid() for entry in each] for each in directions]
        r, tilt = len(layout.axes), layout.tilt
        self.points = list(zip(*(axis.form for axis in layout.axes)))
        self._white = [Sum(tilt.groups, [dot(each, point) for point in self.points]) for each in self.directions]
        self.volume = abs(arb_mat(self.directions).det()) / (2 * arb.pi()).sqrt() ** r
        """The mean over the torus is about this times that of F under a standard normal law."""
        groups = zip(*(each.parts for each in self._white))
        self.jump = max(_norm(step) for parts in groups for step in zip(*(part.centred for part in parts)))
        """The most that a centred draw moves the whitened sum."""
        counts = [arb(fewest).union(most) for fewest, most in zip(layout.fewest, layout.most)]
        pairs = product(self._white, repeat=2)
        self.mismatch = _norm(one.covariance(other, counts) - int(one is other) for one, other in pairs)
        """How far the covariance of that sum is from the identity."""
        self.rates = [_norm(dot(each, step) for each in self.directions) for step in slabs.steps]
        """How far a step into each row moves it."""
        corner = [dot(each, slabs.corner) for each in self.directions]
        sides = list(zip(self._white, self.directions, corner, strict=True))
        self.drift = max(
            _norm(dot(tilt.counts(start), white.means) + dot(each, start.shift) - edge for white, each, edge in sides)
            for start in layout.places.values()
        )
        """How far its mean is from the window's heaviest corner."""

    def majorant(self, s: arb) -> arb:
        """A bound on Σ_d |F_d(z)| for |z| <= s, where F_d is the part of F of degree d. It may not be finite."""
        return self.growth(s) * self.slabs.weight([rate * s for rate in self.rates])

    def growth(self, s: arb) -> arb:
        """The factor of the majorant that is φ's."""
        reach = self.jump * s
        cumulants = (-(reach - reach.expm1()).log1p() - reach**2 / 2) / self.jump**2
        exponent = self.drift * s + self.mismatch * s**2 / 2 + (1 + self.mismatch) * cumulants
        return exponent.exp()

    def remainder(self, order: int, s: arb, majorant: arb) -> arb:
        """The error of the rule for the part of the torus with |z| <= s, given the majorant there."""
        r = len(self.directions)
        # No node of one axis is as large as 2·√order. The other two conditions keep that part from meeting itself.
        if not (s > 2 * arb(r * order).sqrt() and self.mismatch < 1 and 2 * self.jump * s < arb.pi()):
            return arb.pos_inf()
        return 2 * self.volume * majorant * math.prod(range(r, r + 2 * order, 2)) / s ** (2 * order)

    def extent(self, letters: Sequence[int]) -> arb:
        """A Z such that |φ| <= exp(-nats) wherever |z| > Z on the torus. It is finite if these letters prove one.

        Where |φ| is larger, each t·x - α is within d_x of an integer, with Σ q_x·d_x² <= nats/8n. If those integers
        keep every relation among the letters, they are an affine function of x, which a shift of t makes 0.
        """
        law, n = self.layout.envelope
        letters = [x for x in range(len(law)) if x in letters]  # none may count twice
        masses, room = [law[x] for x in letters], arb(self.layout.nats) / (8 * n)
        relations = _relations([(1, *self.points[x]) for x in letters], masses)
        if relations is None or not all(room * sum(c * c / q for c, q in zip(each, masses)) < 1 for each in relations):
            return arb.pos_inf()
        mass = sum(masses, arb(0))
        parts = [Marginal([q / mass for q in masses], [each.form[x] for x in letters]) for each in self._white]
        covariance = arb_mat([[one.covariance(other) for other in parts] for one in parts])
        return 2 * arb.pi() * (room * covariance.inv(nonstop=True).trace() / mass).sqrt()

    def beyond(self, s: arb, extent: arb) -> arb:
        """A bound on the mean over the torus of |K·φ|, when the part with |z| <= s counts as 0."""
        if not extent.is_finite():
            return arb.pos_inf()
        decay = (1 - self.mismatch).max(0) * (1 - (self.jump * extent) ** 2 / 3).max(0)
        between = arb(0) if extent < s else (-decay * s**2 / 2).exp()
        return self.slabs.total * (arb(-self.layout.nats).exp() + between)


def _relations(points: Sequence[Vector], masses: Sequence[arb]) -> Sequence[Vector] | None:
    """A basis of the integer relations among points, small on the light ones, or None unless they generate all."""
    echelon, change = map(vectors_of, fmpz_mat([list(point) for point in points]).hnf(True))
    rank = len(points[0])
    if echelon[:rank] != units(rank) or not all(q > 0 for q in masses):
        return None
    return reduced_basis(change[rank:], [above(16 / q.sqrt()) for q in masses])


class Hermite(NamedTuple):
    """The product rule with 2·half nodes along each direction. It gives a true enclosure for any radius and letters.

    The map z ↦ -z pairs the nodes off. Of each pair, the one with z[0] > 0 stands for both.
    """

    peak: Peak
    half: int
    radius: arb
    letters: Sequence[int]

    @property
    def size(self) -> int:
        return self.half * (2 * self.half) ** (len(self.peak.directions) - 1)

    def nodes(self) -> list[Vector]:
        others = [range(2 * self.half)] * (len(self.peak.directions) - 1)
        return list(product(range(self.half, 2 * self.half), *others))

    def waves(self, nodes: Sequence[Vector]) -> Waves:
        return _WeightedWaves(nodes, self.peak.directions, hermite_rule(2 * self.half, working_bits()))

    def expectations(self, sums: Iterable[acb]) -> list[arb]:
        """Enclose E w(S) for real weights, from each weighted sum of K·φ over the nodes."""
        peak, s = self.peak, self.radius.mid()
        error = peak.remainder(2 * self.half, s, peak.majorant(s)) + peak.beyond(s, peak.extent(self.letters))
        return [2 * peak.volume * total.real + error * arb(0, 1) for total in sums]


class _WeightedWaves(Waves):
    def __init__(
        self, nodes: Sequence[Vector], directions: Sequence[Sequence[arb]], rule: Sequence[tuple[arb, arb]]
    ) -> None:
        @cache
        def turn(a: int, v: Vector) -> acb:
            return acb(0, dot(directions[a], v))

        def factor(a: int, j: int, v: Vector) -> acb:
            return (turn(a, v) * rule[j][0]).exp()

        super().__init__(patches_of(nodes, len(directions) // 2), factor)
        self._weighted = Waves(self.patches, lambda a, j, v: factor(a, j, v) * rule[j][1])

    def transform(self, values: Sequence[acb], shifts: Collection[Vector]) -> list[acb]:
        return self._weighted.transform(values, shifts)
