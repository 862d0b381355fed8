"""The plan for the Gauss–Hermite rule: its directions, its order and its radius, where it beats the trapezoid rule."""

from flint import arb

from exactprob.geometry import dot, units
from exactprob.geometry.lattices import enlarging
from exactprob.inversion.accuracy import Nats
from exactprob.inversion.hermite import Hermite, Peak
from exactprob.inversion.layout import Layout

_HEAVIEST = 20
_MANY_LETTERS = 200
"""With more letters, a node costs more than one of the trapezoid rule, which has Horner's rule."""


def plan_hermite(layout: Layout, nats: Nats) -> Hermite | None:
    """The least rule whose error is near exp(-nats) of what a normal law would give."""
    r = len(layout.axes)
    if r < 2 or not (layout.extents and layout.slabs):
        return None
    peak = Peak(layout, layout.slabs, _askew(whitening(layout)))
    if not peak.jump < 0.1:
        return None
    radii = [arb(8 * 1.15**step) for step in range(int(float((0.14 / peak.jump).log()) / 0.14) + 1)]
    scale = layout.slabs.total / layout.slabs.rough_weight([arb(0)] * r)
    majorants = [(s, scale * peak.growth(s) * peak.slabs.rough_weight([a * s for a in peak.rates])) for s in radii]
    letters = _heavy_letters(peak)
    extent = peak.extent(letters)
    allowed = 16 * arb(-nats).exp() * peak.volume * peak.slabs.total
    most = layout.nats / 4 * min(_MANY_LETTERS / len(peak.points), 1) ** (1 / r)
    majorants = [(s, bound) for s, bound in majorants if bound < 1e100 and peak.beyond(s, extent) < 8 * allowed]
    for half in range(1, int(most) + 1):
        for s, bound in majorants:
            if peak.remainder(2 * half, s, bound) < allowed:
                return Hermite(peak, half, s, letters)
    return None


def whitening(layout: Layout) -> list[list[arb]]:
    """Directions in which S has unit variance and no correlation, by Gram and Schmidt."""
    covariance = [[one.covariance(other, layout.most) for other in layout.axes] for one in layout.axes]

    def inner(u: list[arb], v: list[arb]) -> arb:
        return dot(u, [dot(row, v) for row in covariance])

    directions: list[list[arb]] = []
    for unit in units(len(covariance)):
        new = list(map(arb, unit))
        for old in directions:
            along = inner(new, old)
            new = [a - along * b for a, b in zip(new, old)]
        length = inner(new, new).sqrt()
        directions.append([a / length for a in new])
    return directions


def _askew(directions: list[list[arb]]) -> list[list[arb]]:
    """The directions, turned by a radian in each plane of two neighbours.

    The cones of a row without a multiplier have poles, and under a symmetric law those would pass through nodes.
    """
    sine, cosine = arb(1).sin_cos()
    turned = [directions[0]]
    for direction in directions[1:]:
        pairs = list(zip(turned.pop(), direction))
        turned.append([cosine * a + sine * b for a, b in pairs])
        turned.append([cosine * b - sine * a for a, b in pairs])
    return turned


def _heavy_letters(peak: Peak) -> list[int]:
    """The heaviest, and any others that they need to generate the lattice."""
    law, n = peak.layout.envelope
    ranked = sorted(range(len(law)), key=lambda x: law[x].mid(), reverse=True)
    heavy = [x for x in ranked[:_HEAVIEST] if n * law[x] > 10 * peak.layout.nats]
    return heavy + enlarging([(1, *point) for point in peak.points], heavy, ranked)
