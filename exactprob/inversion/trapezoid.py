"""The trapezoid rule on the torus and its aliasing bound, for every inversion of a lattice law.

Let S be an integer vector with φ(t) = E exp(2πi·t·S), and w a weight on a finite window W with |w| <= 1. Its kernel is
K(t) = Σ_W w(u)·exp(-2πi·t·u). Over the nodes t[a] = (j[a] + 1/2)/M[a], the mean of K·φ is E w̃(S), where w̃ repeats w
with period M[a] along axis a and alternating sign. Take a box that S seldom leaves, and cut W to it. If each M[a]
exceeds every distance from the box to W along its axis, w̃ = w on the box, and they differ by at most 2 elsewhere.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Sequence
from operator import getitem, mul

from flint import acb, arb
from gmpy2 import iroot

from exactprob.caching import cached_property
from exactprob.geometry import Vector, dot
from exactprob.inversion.tails import LikelyRange
from exactprob.inversion.trigonometric import RootsOfUnity, TrigonometricPolynomial
from exactprob.inversion.waves import Pointwise, Terms, Waves, patches_of

FEW_TERMS = 64
BATCH = 1 << 16
"""As many nodes as are worth holding in memory at a time."""


def aliasing(box: Sequence[LikelyRange]) -> arb:
    """A bound on |E w̃(S) - E w(S)|, and so on E w(S) itself if the window misses the box."""
    return 2 * sum((side.escape for side in box), arb(0))


def least_periods(box: Sequence[LikelyRange], extents: Sequence[tuple[int, int]]) -> list[int]:
    return [max(side.hi - lo, hi - side.lo, 0) + 1 for side, (lo, hi) in zip(box, extents)]


class Rule:
    """The nodes for some even periods. Node j is the integer point 2j + 1 of `roots`.

    The map t ↦ -t pairs the nodes off. Of each pair, the one with j[0] >= 0 is in `ranges` and stands for both.
    """

    def __init__(self, periods: Sequence[int], error: arb) -> None:
        self.periods, self.aliasing = periods, error
        self.size = math.prod(periods)
        self.ranges = [(-M // 2 if a else 0, M // 2) for a, M in enumerate(periods)]
        self.roots = [RootsOfUnity(2 * M) for M in periods]

    @staticmethod
    def of(box: Sequence[LikelyRange], extents: Sequence[tuple[int, int]], twos: int = 1) -> Rule:
        """The rule for a window that has these extents along the axes. See `off_the_poles` for `twos`."""
        return Rule(off_the_poles(least_periods(box, extents), (), twos), aliasing(box))

    @cached_property
    def common_roots(self) -> RootsOfUnity:
        """Those of all axes."""
        return RootsOfUnity(2 * math.lcm(*self.periods))

    def rates(self, v: Vector) -> list[int]:
        """How far the wave of v turns among the common roots, for a step among each axis's own."""
        return [a * self.common_roots.order // own.order for a, own in zip(v, self.roots)]

    def reuse(self, nodes: int) -> int:
        """About how many of these nodes, around one peak, give a wave the same value."""
        across = int(iroot(2 * nodes, len(self.periods))[0])
        values = 3 * across * math.lcm(*self.periods) // min(self.periods)
        return max(min(nodes, BATCH) // max(values, 1), 1)

    def suits_matrices(self, waves: Collection[Vector]) -> bool:
        """Horner's rule is quicker for many waves, and along a single axis."""
        return len(waves) <= FEW_TERMS and len(self.periods) > 1

    def waves(self, nodes: Sequence[Vector], shape: Vector = ()) -> Waves:
        """With a shape, they are taken at the centres of the cells that have these nodes as corners."""
        return _GridWaves(nodes, self, shape or (1,) * len(self.periods))

    def expectations(self, sums: Iterable[acb], skipped: arb) -> list[arb]:
        """Enclose E w(S) for real weights, from each sum of K·φ over some nodes of `ranges`.

        `skipped` must bound the mean of |K·φ| over the whole grid when those nodes and their pairs count as 0.
        """
        share, error = arb(2) / self.size, (self.aliasing + skipped) * arb(0, 1)
        return [share * total.real + error for total in sums]


def centres(corners: Iterable[Vector], shape: Vector) -> list[Vector]:
    """Those of some cells, as integer points of a rule's `roots`."""
    return [tuple([2 * j + side for j, side in zip(corner, shape)]) for corner in corners]


def off_the_poles(least: Sequence[int], rays: Collection[Vector], twos: int = 1) -> list[int]:
    """Multiples of 2^twos, no less than the periods given, with which d·t is whole for no node t and primitive ray d.

    That would need Σ d[a]·(2j[a] + 1)/2M[a] to be whole. It is not if the terms hold different powers of 2, since
    some d[a] is odd. The first period holds 2 exactly `twos` times.
    """
    periods: list[int] = []
    for a, M in enumerate(least):
        taken = {
            _twos(other) - _twos(d[b]) + _twos(d[a]) for b, other in enumerate(periods) for d in rays if d[a] and d[b]
        }
        free = [1 << e for e in range(twos, twos + len(taken) + 1) if e not in taken]
        periods.append(min(M + (power - M) % (2 * power) for power in free))
    return periods


def commensurate(least: Sequence[int], rays: Collection[Vector]) -> list[int]:
    """Periods as those of `off_the_poles`, but with a small common multiple if that can be had.

    >>> commensurate([1000, 3100, 16000], [])
    [1000, 3200, 16000]
    """

    def dividing(eighths: int) -> list[int]:
        aim = max(least) * eighths // 8
        quotients = [aim // M for M in least]
        unit = 2 * math.lcm(*quotients)
        return [-(-aim // unit) * unit // quotient for quotient in quotients]

    def has_no_pole(periods: list[int]) -> bool:
        powers = ([_twos(M) - _twos(a) for M, a in zip(periods, d) if a] for d in rays)
        return all(each.count(max(each)) == 1 for each in powers)

    def work(periods: list[int]) -> int:
        """For the nodes, and for the tables of a wave's values, which cost no more than the nodes do without them."""
        return math.prod(periods) * (50 * min(least) + min(math.lcm(*periods), 100 * min(least)))

    return min([*filter(has_no_pole, map(dividing, range(8, 33))), off_the_poles(least, rays)], key=work)


def _twos(integer: int) -> int:
    return (integer & -integer).bit_length() - 1


class _GridWaves(Waves):
    """Where the periods have a small common multiple, a wave takes far fewer values than there are nodes."""

    def __init__(self, nodes: Sequence[Vector], rule: Rule, shape: Vector) -> None:
        self._rule, self._roots, self._shape = rule, rule.roots, shape
        patches = patches_of(nodes, len(shape) - 1)
        super().__init__(patches, lambda a, j, v: rule.roots[a][(2 * j + shape[a]) * v[a]])

    def values(self, terms: Terms) -> list[acb]:
        if self._rule.suits_matrices(terms):
            return super().values(terms)
        return TrigonometricPolynomial(terms, self._roots).at(self._points)

    @cached_property
    def _points(self) -> list[Vector]:
        return centres(self.nodes, self._shape)

    def mapped(self, terms: Terms, function: Pointwise) -> list[acb]:
        moving = [v for v in terms if any(v)]
        if len(moving) > 1 or len(self._roots) == 1:
            return super().mapped(terms, function)
        (v,), roots = moving, self._rule.common_roots
        rates = self._rule.rates(v)
        phases = self._sums_along(rates)
        if 2 * len(distinct := set(phases)) > len(phases):
            return super().mapped(terms, function)
        coefficient, constant, first = terms[v], terms.get((0,) * len(v), 0), dot(rates, self._shape)
        table = function([coefficient * roots[first + 2 * phase] + constant for phase in distinct])
        return list(map(dict(zip(distinct, table)).__getitem__, phases))

    def _sums_along(self, rates: Sequence[int]) -> list[int]:
        """rates·j at each node j."""
        sums: list[int] = []
        for heads, tails in self.patches:
            lasts = [rates[-1] * j for (j,) in tails]
            firsts = [dot(rates, head) for head in heads]
            sums += [first + last for first in firsts for last in lasts]
        return sums

    def transform(self, values: Sequence[acb], shifts: Collection[Vector]) -> list[acb]:
        if self._rule.suits_matrices(shifts):
            return super().transform(values, shifts)
        polynomial = TrigonometricPolynomial(dict(zip(self.nodes, values)), self._roots)
        sums = polynomial.at([tuple([2 * s for s in shift]) for shift in shifts])
        # The sums ran over j, and the centres lie half a cell further.
        halves = (map(mul, shift, self._shape) for shift in shifts)
        return [math.prod(map(getitem, self._roots, half), start=total) for half, total in zip(halves, sums)]
