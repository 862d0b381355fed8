"""The nodes of a rule at which a power of a characteristic function is not negligible."""

import math
from collections.abc import Iterable
from typing import TypeAlias

from flint import arb

from exactprob.geometry import Vector
from exactprob.inversion.accuracy import Nats, in_nats
from exactprob.inversion.arcs import MajorArcs
from exactprob.inversion.meter import Meter
from exactprob.inversion.sieve import Sieve, SieveWithout
from exactprob.inversion.torus import Cells, Torus, cosine, cutoff

NodeSearch: TypeAlias = MajorArcs | Sieve | SieveWithout

_LEAST_PRODUCTS = 20
"""The work of summing one node."""


def significant(
    torus: Torus, searches: Iterable[NodeSearch], n: int, nats: Nats, meter: Meter
) -> tuple[list[Vector], arb]:
    """Some nodes, and a bound near exp(-nats) on the mean of |φ|^n over all nodes when those count as 0."""
    cells, far = _first_found(torus, searches, n, nats, meter)
    nodes, dropped = _bisected(torus, cells, n, nats, meter)
    return nodes, far + dropped


def _first_found(torus: Torus, searches: Iterable[NodeSearch], n: int, nats: Nats, meter: Meter) -> tuple[Cells, arb]:
    """The cells of the first search that succeeds, or else the whole torus, and a bound on |φ|^n outside them."""
    for search in searches:
        if (cells := search.cells(torus, n, nats, meter)) is not None:
            return cells, arb(-nats).exp()
    return torus.whole, arb(0)


def _bisected(torus: Torus, cells: Cells, n: int, nats: Nats, meter: Meter) -> tuple[list[Vector], arb]:
    """The nodes of the cells that matter, and a bound on what the others add to the mean of |φ|^n.

    One value of φ bounds it on a whole cell. Cells are halved until they are negligible, or plainly not, or small.
    The less of the torus they cover, the fewer nats they need.
    """
    r, rule = len(torus.axes), torus.rule
    nodes: list[Vector] = []
    skipped = arb(0)
    while cells.corners:
        undecided, shape = cells
        inside: list[Vector] = []
        size = math.prod(shape)
        rarity = rule.size // (16 * size * (len(undecided) + 4**r))
        own_nats = max(nats - in_nats(rarity.bit_length()), nats // 4, 1)
        least, swing = cutoff(own_nats, n), torus.swing(shape)
        if least + swing < 1:
            meter.spend(len(undecided) * torus.products)
            low, high = cosine(least + swing), cosine((least - swing / 2).max(0))
            undecided = []
            for corner, modulus in torus.moduli(cells):
                if not modulus < low:
                    (inside if modulus > high else undecided).append(corner)
            dropped = len(cells.corners) - len(inside) - len(undecided)
            skipped += arb(-own_nats).exp() * (2 * size * dropped) / rule.size
        few_are_negligible = 50 * least > 49
        if size == 1 or (4 * r + 4) * swing < least.min(1 - least) or few_are_negligible:
            inside, undecided = inside + undecided, []
        meter.expect((len(nodes) + len(inside) * min(size, rule.size)) * _LEAST_PRODUCTS)
        meter.expect(2 * len(undecided) * torus.products)
        nodes += Cells(inside, shape).split((1,) * r, rule).corners
        cells = Cells(undecided, shape).split(torus.halved(shape), rule)
    return nodes, skipped
