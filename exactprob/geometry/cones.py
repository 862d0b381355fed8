"""The integer points of a polytope as a short rational function, after Brion and Barvinok."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, islice, product
from typing import NamedTuple

from flint import fmpz_mat
from gmpy2 import mpq

from exactprob.geometry.lattices import dual, inverse, reduction, vectors_of
from exactprob.geometry.vectors import Row, Vector, combination, dot

_MANY_CONES = 150


class Cones(NamedTuple):
    """Σ_v apexes[v]·z^v / Π_d (1 - z^-d), over primitive vectors d in `rays`."""

    apexes: dict[Vector, int]
    rays: list[Vector]


def cones(rows: Sequence[Row]) -> list[Cones]:
    """Terms that add up to Σ z^u over the integer points u that meet the rows. Requires the rows to bound u.

    >>> cones([Row((2,), 3, 11)])  # z² + … + z⁵
    [Cones(apexes={(1,): -1, (5,): 1}, rays=[(1,)])]
    """
    return _cones(tuple(rows))


@lru_cache(8)
def _cones(rows: Sequence[Row]) -> list[Cones]:
    slabs: dict[Vector, tuple[int, int]] = {}
    for g, lo, hi in rows:
        unit = math.gcd(*g)
        if not unit:
            if not lo <= 0 <= hi:
                return []
            continue
        if g < (0,) * len(g):
            g, lo, hi = tuple(-a for a in g), -hi, -lo
        g, lo, hi = tuple(a // unit for a in g), -(-lo // unit), hi // unit
        least, most = slabs.get(g, (lo, hi))
        slabs[g] = max(lo, least), min(hi, most)
    rows = [Row(g, *window) for g, window in slabs.items()]
    if not rows:
        return [Cones({(): 1}, [])]
    thinnest = min(rows, key=lambda row: row.hi - row.lo)
    if thinnest.lo >= thinnest.hi:
        return _within_plane(rows, thinnest) if thinnest.lo == thinnest.hi else []
    return list(_brion(rows))


def cone_count(normals: list[Vector]) -> int | None:
    """How many cones make up that of some independent normals, or None if they are too many to find quickly.

    >>> cone_count([(1, 0), (0, 1)]), cone_count([(1, 0), (1, 2)])
    (1, 2)
    """
    count = sum(1 for _ in islice(_unimodular(normals), _MANY_CONES))
    return count if count < _MANY_CONES else None


def _within_plane(rows: Sequence[Row], plane: Row) -> list[Cones]:
    """The same sum in one dimension fewer, for a row that is an equation."""
    frame = vectors_of(fmpz_mat([[a] for a in plane.g]).hnf(True)[1])
    across, *along = frame
    inner = []
    for g, lo, hi in rows:
        offset = plane.lo * dot(g, across)
        inner.append(Row(tuple(dot(g, vector) for vector in along), lo - offset, hi - offset))
    return [
        Cones({combination((plane.lo, *v), frame): c for v, c in apexes.items()}, [combination(d, along) for d in rays])
        for apexes, rays in cones(inner)
    ]


def _brion(rows: Sequence[Row]) -> Iterator[Cones]:
    """The sum of the cones at the vertices.

    Each side moves out by its own power of a tiny number. That adds no integer point, and leaves just r sides
    at each vertex, since a relation among r + 1 of them would have minors as coefficients. A cone that holds a
    line counts for 0, so turning a side round only changes the sign, and parallel vertices share their rays.
    """
    r = len(rows[0].g)
    tiny = mpq(1, 4 * (r * max(abs(a) for row in rows for a in row.g)) ** r)
    sides = {g: (lo - tiny ** (2 * i + 1), hi + tiny ** (2 * i + 2)) for i, (g, lo, hi) in enumerate(rows)}
    for normals in combinations(sides, r):
        if not fmpz_mat([list(g) for g in normals]).det():
            continue
        adjugate, denominator = inverse(normals)
        vertices = []
        for upper in product((0, 1), repeat=r):
            levels = [sides[g][side] for g, side in zip(normals, upper)]
            vertex = [dot(row, levels) / denominator for row in adjugate]
            if all(lo <= dot(g, vertex) <= hi for g, (lo, hi) in sides.items()):
                vertices.append((vertex, (-1) ** upper.count(0)))
        if not vertices:
            continue
        for sign, forms in _unimodular(list(normals)):
            rays = dual(forms)
            apexes = Counter[Vector]()
            for vertex, turns in vertices:
                apexes[combination([int(dot(g, vertex) // 1) for g in forms], rays)] += sign * turns
            if kept := {apex: count for apex, count in apexes.items() if count}:
                yield Cones(kept, rays)


def _unimodular(normals: list[Vector]) -> Iterator[tuple[int, list[Vector]]]:
    """The cone of the normals as a signed sum of unimodular cones, up to cones of lower dimension.

    Putting w = Σ α_i·normals[i] in place of the i-th normal multiplies the determinant by α_i, and the cone is the
    sum of those cones with the signs of α, if some α_i is positive. Here w is whole, and every |α_i| <= 1/2.
    """
    adjugate, denominator = inverse(normals)
    if denominator == 1:
        yield 1, normals
        return
    half = denominator // 2
    short = ([(a + half) % denominator - half for a in combination(w, adjugate)] for w in reduction(adjugate))
    shares = min(filter(any, short), key=lambda shares: sum(map(abs, shares)))
    if max(shares) <= 0:
        shares = [-a for a in shares]
    w = tuple(a // denominator for a in combination(shares, normals))
    for i, share in enumerate(shares):
        if share:
            for sign, forms in _unimodular([*normals[:i], w, *normals[i + 1 :]]):
                yield sign if share > 0 else -sign, forms
