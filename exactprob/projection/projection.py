"""The I-projection of a baseline onto slabs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property

from gmpy2 import mpq

from exactprob.arithmetic import Value, total
from exactprob.errors import InputError, Undecided, quoted
from exactprob.model import Slab
from exactprob.projection.active import slack, solve
from exactprob.projection.faces import ONE, ZERO, Face, Span, Vector, faces_of
from exactprob.projection.polytope import Infeasible, feasible_support, largest_support
from exactprob.projection.tilt import Tilt, sharpened


def project(mu: Sequence[mpq], slabs: Sequence[Slab]) -> Projection:
    """The law of least divergence from μ in the closure of all slabs. Raises Infeasible if none is on μ's support.

    >>> level = Value.of(mpq(17, 7))
    >>> projection = project([mpq(1, 3)] * 3, [Slab((mpq(1), mpq(2), mpq(3)), level, None, "mean(x) >= 17/7")])
    >>> [mass.exact_text() for mass in projection.law], projection.multiplier(0).exact_text()
    (['1/7', '2/7', '4/7'], 'log(2)')
    """
    faces = [
        face
        for place, slab in enumerate(slabs)
        for each in slab.linear(len(mu))
        for face in faces_of(each, place, each.g or ())
    ]
    support, blamed = largest_support([x for x, weight in enumerate(mu) if weight], faces, slabs)
    restricted = {id(face.g): [face.g[x] for x in support] for face in faces}
    faces = [face._replace(g=restricted[id(face.g)]) for face in faces]
    return Projection(mu, slabs, support, faces, solve([mu[x] for x in support], faces), blamed)


class Projection:
    """The law P of least divergence from μ in a set of slabs; see `project`."""

    def __init__(
        self, mu: Vector, slabs: Sequence[Slab], support: Sequence[int], faces: list[Face], tilt: Tilt, blamed: set[int]
    ) -> None:
        self._mu, self._slabs, self._faces, self._tilt, self._blamed = mu, slabs, faces, tilt, blamed
        self.support = tuple(support)
        self.is_baseline = not (tilt.active or tilt.weak or blamed)
        """Whether μ itself lies in the set."""

    @cached_property
    def law(self) -> tuple[Value, ...]:
        masses, zero = dict(zip(self.support, self._tilt.law)), Value.of(0)
        return tuple(masses.get(x, zero) for x in range(len(self._mu)))

    def mean(self, f: Vector) -> Value:
        """Σ P(x)·f(x). It is exact where 1 and the active constraints span f."""
        return self._tilt.mean([f[x] for x in self.support])

    def mass(self, letters: Iterable[int]) -> Value:
        """P(A) for a set A of letters."""
        chosen = set(letters)
        return self._tilt.mean([ONE if x in chosen else ZERO for x in self.support])

    @cached_property
    def divergence(self) -> Value:
        """D(P‖μ), in nats."""
        return Value.of(0) if self.is_baseline else sharpened(self._tilt.divergence())

    @cached_property
    def entropy(self) -> Value:
        """H(P), in nats."""
        if len(self.support) == 1:
            return Value.of(0)
        weights = {self._mu[x] for x in self.support}
        if len(weights) == 1 and not self._tilt.pinned:
            return sharpened(-Value.of(weights.pop()).log() - self.divergence)
        return sharpened(-total(mass * mass.log() for mass in self._tilt.law))

    def multiplier(self, j: int) -> Value:
        """λ_j in P ∝ μ·exp(Σ λ_j g_j) on P's support, for the slab at place j. Refused if infinite or not unique."""
        slab, tilt = self._slabs[j], self._tilt
        subject = f"the multiplier of the constraint {quoted(slab.text)}"
        sides = [slack(tilt, face) for face in self._faces]
        touching = [face for face, side in zip(self._faces, sides) if side != 1]
        own = [face for face in touching if face.slab == j]
        if not own:
            return Value.of(0)
        if slab.g is None:
            raise InputError(f"{subject} is not one number: each letter has its own")
        if _can_move(j, touching, tilt):
            if j in self._blamed:
                raise InputError(f"{subject} is infinite: the projection gives probability 0 to a possible letter")
            if None in sides:
                raise Undecided(f"whether {subject} is unique is undecided at the limit of precision")
            raise InputError(f"{subject} is not unique: the constraint is constant, or depends on others that are met")
        shares = [a for face, a in zip((*tilt.active, *tilt.weak), tilt.multipliers[1:]) if face.slab == j]
        if tilt.weak and len(Span(len(tilt.mu), (face.g for face in touching)).pivots) <= len(
            {id(f.g) for f in touching}
        ):
            raise Undecided(f"{subject} is undecided: constraints that depend on each other are only just met")
        return sharpened(shares[0]) if shares and not tilt.weak else total(shares)


def _can_move(j: int, touching: Sequence[Face], tilt: Tilt) -> bool:
    """Whether the multipliers of the faces that P touches can change, that of slab j too, and leave P as it is.

    One that is not 0 can move both ways, and one that is 0 only to its face's side. A change is a combination of
    those moves with weights >= 0 that sums to a constant function: a law on the moves, with equality constraints.
    """
    span = Span(len(tilt.mu), (face.g for face in touching))
    moves = [(face, face.side) for face in touching] + [(face, -face.side) for face in tilt.active]
    columns = [[way * c for c in (span.coordinates(face.g) or ())[1:]] for face, way in moves]
    zero = Value.of(0)
    balance = [Slab(row, zero, zero, "") for row in zip(*columns)]
    for direction in (1, -1):
        allowed = [i for i, (face, way) in enumerate(moves) if face.slab != j or way == direction]
        with suppress(Infeasible):
            if allowed and any(moves[i][0].slab == j for i in feasible_support(allowed, balance)):
                return True
    return False
