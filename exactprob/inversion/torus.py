"""The characteristic function of one draw on the nodes of a rule, and how far it can move within a cell of them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from flint import acb, arb

from exactprob.arithmetic import midpoint_floor
from exactprob.caching import cached_property
from exactprob.geometry import Vector, dot
from exactprob.inversion.accuracy import Nats
from exactprob.inversion.tails import Marginal
from exactprob.inversion.trapezoid import BATCH, Rule, centres
from exactprob.inversion.trigonometric import TrigonometricPolynomial
from exactprob.progress import track

_WIDE = 1000


class Cells(NamedTuple):
    """Boxes of nodes, all of one shape."""

    corners: list[Vector]
    shape: Vector

    @staticmethod
    def whole(rule: Rule) -> Cells:
        """One box of all the nodes, whose sides are powers of 2."""
        return Cells([tuple(lo for lo, _ in rule.ranges)], tuple(1 << M.bit_length() for M in rule.periods))

    def split(self, shape: Vector, rule: Rule) -> Cells:
        """The boxes of a shape that divides this one, without those that hold no node of the rule."""
        sides = list(zip(self.shape, shape, rule.ranges))
        corners: list[Vector] = []
        for corner in self.corners:
            corners += product(
                *(
                    range(j + max(lo - j, 0) // new * new, min(j + old, hi), new)
                    for j, (old, new, (lo, hi)) in zip(corner, sides)
                )
            )
        return Cells(corners, shape)


class Torus:
    """The function φ(t) = E exp(2πi·t·X) on the nodes of a rule, where X is one draw along the axes."""

    def __init__(self, axes: Sequence[Marginal], rule: Rule) -> None:
        self.axes, self.rule = axes, rule
        self.whole = Cells.whole(rule)
        self.law: dict[Vector, arb] = {}
        for point, q in zip(zip(*(axis.values for axis in axes)), axes[0].law):
            self.law[point] = self.law[point] + q if point in self.law else q
        last = {point[-1] for point in self.law}
        span = max(last) - min(last)
        if not rule.suits_matrices(self.law):
            self.products = 25 + min((9 if len(axes) == 1 else 2) * len(last), span)
        else:  # Along a wide axis, the cells share no roots of unity.
            self.products = 15 + len(self.law) * (1 if span < _WIDE else 12)
        """The work of one value of φ."""
        self._slopes = [[a.variance if a is b else abs(a.covariance(b)) for b in axes] for a in axes]

    @cached_property
    def _terms(self) -> dict[Vector, acb]:
        return {point: acb(q) for point, q in self.law.items()}

    @cached_property
    def _polynomial(self) -> TrigonometricPolynomial:
        return TrigonometricPolynomial(self._terms, self.rule.roots)

    def moduli(self, cells: Cells) -> Iterator[tuple[Vector, arb]]:
        """The corner of each cell, with |φ| at its centre."""
        for corners in batches(cells.corners, "finding the peaks"):
            if self.rule.suits_matrices(self.law):
                waves = self.rule.waves(corners, cells.shape)
                yield from zip(waves.nodes, map(abs, waves.values(self._terms)))
            else:
                yield from zip(corners, map(abs, self._polynomial.at(centres(corners, cells.shape))))

    def without(self, letter: Vector, n: int, nats: Nats) -> tuple[Torus, int] | None:
        """The law of the other letters, and an m such that |φ|^n <= exp(-nats) wherever their |φ|^m is. None if none.

        If they have the mass ε, then |φ| <= 1 - ε·(1 - their |φ|).
        """
        others = {point: q for point, q in self.law.items() if point != letter}
        mass = sum(others.values(), arb(0))
        if not (m := -nats / (-nats / (n * mass)).log1p()) > 1:
            return None
        law = [q / mass for q in others.values()]
        return Torus([Marginal(law, values) for values in zip(*others)], self.rule), midpoint_floor(m.lower())

    def count(self, shape: Vector) -> int:
        """How many cells of a shape cover the nodes."""
        return math.prod(-((lo - hi) // side) for (lo, hi), side in zip(self.rule.ranges, shape))

    def swing(self, shape: Vector) -> arb:
        """A bound on how far f = sqrt(1 - |φ|²) is, at any node of a cell, from its value at the centre.

        f is the norm of the vector of sqrt(2·q_x·q_y)·sin(π·t·(x - y)), so |f(t + h) - f(t)| <= 2π·sd(h·X).
        """
        spans = self._spans(shape)
        return arb.pi() * dot(spans, [dot(row, spans) for row in self._slopes]).abs_upper().sqrt()

    def halved(self, shape: Vector) -> Vector:
        """The shape cut across the axis that adds most to its swing."""
        spans = self._spans(shape)
        return halved_across(shape, [span * span * self._slopes[a][a] for a, span in enumerate(spans)])

    def _spans(self, shape: Vector) -> list[arb]:
        return [arb(side - 1) / M for side, M in zip(shape, self.rule.periods)]


def halved_across(shape: Vector, swings: Sequence[arb]) -> Vector:
    """The shape cut across the axis of the greatest swing, among those along which it has several nodes."""
    widest = max(range(len(shape)), key=lambda a: (shape[a] > 1, swings[a].mid()))
    return tuple(-(-side // 2) if a == widest else side for a, side in enumerate(shape))


def cosine(sine: arb) -> arb:
    """From f to |φ|, or back."""
    return (1 - sine * sine).nonnegative_part().sqrt()


def cutoff(nats: Nats, n: int) -> arb:
    """The f above which |φ|^n < exp(-nats)."""
    return (-(arb(-2 * nats) / n).expm1()).sqrt()


def batches(nodes: list[Vector], label: str) -> Iterator[list[Vector]]:
    """The nodes in lots, with progress shown if there are several."""
    firsts = range(0, len(nodes), BATCH)
    return (nodes[i : i + BATCH] for i in (track(firsts, len(firsts), label) if len(firsts) > 1 else firsts))
