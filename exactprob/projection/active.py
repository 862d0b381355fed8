"""Which faces hold the projection: a guess in floating point, and then a proof."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile

from flint import arb

from exactprob.arithmetic import Value, precision
from exactprob.errors import LimitError, Undecided
from exactprob.projection.dual import Starved, active_faces
from exactprob.projection.faces import Face, Span, Vector, combination
from exactprob.projection.tilt import Tilt

MAX_SEARCH_BITS = 1 << 13


def solve(mu: Vector, faces: Sequence[Face]) -> Tilt:
    """The projection of positive weights onto faces that hold some law of full support."""
    baseline = Tilt(mu, [])
    violated = [face for face, slack in zip(faces, baseline.slacks(faces)) if slack == -1]
    for active, start, bits in _guesses(mu, faces, violated):
        with suppress(Starved):
            return _proved(Tilt(mu, active, start) if active else baseline, faces, bits)
    raise LimitError(
        f"the projection is past the limit of {MAX_SEARCH_BITS} bits for finding its active constraints:"
        " a level is too close to the edge of what is possible, or the numbers differ too much in size"
    )


def _guesses(
    mu: Vector, faces: Sequence[Face], violated: list[Face]
) -> Iterator[tuple[list[Face], Sequence[arb], int]]:
    """Active faces and their multipliers, each guess with the precision that made it."""
    bits = 128
    if len(violated) <= 1:
        yield violated, (), bits
    while bits <= MAX_SEARCH_BITS:
        try:
            with precision(bits):
                active, start = active_faces(mu, faces)
        except Starved:
            pass
        else:
            yield active, start, bits
        bits *= 2


def _sign(multiplier: Value, bits: int, *, exact: bool) -> int:
    """The sign of a multiplier, or 0 if it is not seen with this many bits, or from an `exact` form."""
    with suppress(Undecided):
        ball = multiplier.ball(bits)
        return 1 if ball > 0 else -1 if ball < 0 else multiplier.sign() if exact else 0
    return 0


def _proved(tilt: Tilt, faces: Sequence[Face], bits: int) -> Tilt:
    """The projection, if the tilt passes the Karush-Kuhn-Tucker conditions. Raises Starved if it does not.

    Faces whose multiplier may be 0 are let go first, so that letters merge and exact forms are found.
    """
    if not all(mass > 0 if tilt.pinned else mass.ball(bits) > 0 for mass in tilt.masses):
        raise Starved
    signs = [_sign(a, bits, exact=tilt.pinned) for a in tilt.multipliers[1:]]
    kept = [face for face, sign in zip(tilt.active, signs) if sign == face.side or (sign and face.equality)]
    if len(kept) < len(tilt.active):
        return _proved(Tilt(tilt.mu, kept), faces, bits)
    slacks = list(takewhile(lambda slack: slack != -1, tilt.slacks(faces)))
    if len(slacks) < len(faces):
        raise Starved
    return _degenerate(tilt, faces, slacks, bits) if None in slacks else tilt


def _degenerate(tilt: Tilt, faces: Sequence[Face], slacks: Sequence[int | None], bits: int) -> Tilt:
    """The projection where the tilt cannot be told from lying on faces that it has no multiplier for."""
    active, letters = tilt.active, len(tilt.mu)
    close = [face for face, slack in zip(faces, slacks) if slack != 1]
    clear = [face for face, slack in zip(faces, slacks) if slack == 1]
    span, own = Span(letters, (face.g for face in active)), Span(letters, (face.g for face in active))
    weak = [face for face in sorted(close, key=lambda face: not face.equality) if span.add(face.g)]
    levels = [Value.of(1), *(face.level for face in (*active, *weak))]
    # The error bound needs the point at which the active and weak faces meet to lie inside the faces that they span.
    if any(face.slack(combination(span.coordinates(face.g) or (), levels)) < 0 for face in close):
        raise Starved
    # An active inequality holds with equality unless its multiplier can pass to a face that leans on a weak one.
    shared = any(own.coordinates(face.g) is None and all(face.g is not w.g for w in weak) for face in close)
    tight = [face for face in (*active, *weak) if face.equality or not (shared or any(face is w for w in weak))]
    result = Tilt(tilt.mu, active, [a.ball(bits).mid() for a in tilt.multipliers], weak, tight)
    signs = all(face.equality or face.side * a > 0 for face, a in zip(active, result.multipliers[1:]))
    if not signs or any(slack != 1 for slack in result.slacks(clear)):
        raise Starved
    return result
