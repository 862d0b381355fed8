"""Slabs as half-spaces, and exact linear algebra on their functions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from gmpy2 import mpq

from exactprob.arithmetic import Value, total
from exactprob.model import Slab

Vector: TypeAlias = Sequence[mpq]

ZERO, ONE = mpq(0), mpq(1)


class Face(NamedTuple):
    """The laws Q with side·(Σ Q(x)·g(x) - level) >= 0. An equality has two faces."""

    g: Vector
    level: Value
    side: int
    slab: int
    equality: bool

    def on(self, letters: Sequence[int]) -> Face:
        return self._replace(g=[self.g[x] for x in letters])

    def slack(self, mean: Value) -> int:
        """1 if a law with this mean of g is strictly inside, 0 if it is on the face, and -1 if it is outside."""
        return 0 if mean is self.level else self.side * (mean - self.level).sign()


def faces_of(slab: Slab, place: int, g: Vector) -> list[Face]:
    """The faces that the ends of the slab at this place put on the mean of g."""
    ends = ((slab.lower, 1), (slab.upper, -1))
    return [Face(g, level, side, place, slab.lower is slab.upper) for level, side in ends if level is not None]


def combination(coefficients: Iterable[mpq], values: Iterable[Value]) -> Value:
    return total(value if c == 1 else value * c for c, value in zip(coefficients, values) if c)


def eliminate(rows: list[list[mpq]], pivot: int, column: int) -> None:
    """One step of Gauss-Jordan elimination, which makes the column a unit vector."""
    scale = rows[pivot][column]
    if scale != 1:
        rows[pivot] = [a / scale if a else a for a in rows[pivot]]
    for i, row in enumerate(rows):
        if i != pivot and (factor := row[column]):
            rows[i] = [a - factor * b if b else a for a, b in zip(row, rows[pivot])]


class Span:
    """The functions that the constant 1 and some others span, in reduced echelon form.

    >>> span = Span(3, [[1, 2, 3]])
    >>> span.coordinates([3, 5, 7]), span.coordinates([1, 4, 9])
    ([mpq(1,1), mpq(2,1)], None)
    """

    def __init__(self, letters: int, functions: Iterable[Vector] = ()) -> None:
        self.letters = letters
        self.pivots: list[int] = []
        self.rows: list[list[mpq]] = []
        """Each row's values on the letters, and then its coordinates: those of 1 and of each function added."""
        for f in ([ONE] * letters, *functions):
            self.add(f)

    def _remainder(self, f: Vector) -> list[mpq]:
        rest = [*f, *[ZERO] * len(self.rows)]
        for pivot, row in zip(self.pivots, self.rows):
            if factor := f[pivot]:
                rest = [a - factor * b if b else a for a, b in zip(rest, row)]
        return rest

    def coordinates(self, f: Vector) -> list[mpq] | None:
        """f as a combination of 1 and the functions added, or None if it is not one."""
        rest = self._remainder(f)
        return None if any(rest[: self.letters]) else [-c for c in rest[self.letters :]]

    def add(self, f: Vector) -> bool:
        """Add f unless it is spanned already, and say whether it was added."""
        rest = self._remainder(f)
        pivot = next((x for x in range(self.letters) if rest[x]), None)
        if pivot is not None:
            self.rows = [*([*row, ZERO] for row in self.rows), [*rest, ONE]]
            self.pivots.append(pivot)
            eliminate(self.rows, len(self.rows) - 1, pivot)
        return pivot is not None
