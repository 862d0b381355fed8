"""Which faces hold the projection: a guess in floating point, and then a proof."""

from __future__ import annotations

from collections.abc import Sequence

from flint import arb

from exactprob.arithmetic import Value, precision, to_arb
from exactprob.errors import LimitError, Undecided
from exactprob.projection.dual import Starved, active_faces
from exactprob.projection.faces import ZERO, Face, Span, Vector, combination
from exactprob.projection.tilt import Tilt

MAX_SEARCH_BITS = 1 << 13


def slack(tilt: Tilt, face: Face) -> int | None:
    """The side of the face on which the tilt lies, as in `Face.slack`, or None if that is undecided."""
    try:
        return face.slack(tilt.mean(face.g))
    except Undecided:
        return None


def solve(mu: Vector, faces: Sequence[Face]) -> Tilt:
    """The projection of positive weights onto faces that hold some law of full support."""
    mass, bits = sum(mu, ZERO), 128
    while bits <= MAX_SEARCH_BITS:
        try:
            with precision(bits):
                active, start = active_faces([weight / mass for weight in mu], faces)
                start[0] = (start[0] - to_arb(mass).log()).mid()
            return _proved(mu, faces, active, start, bits)
        except Starved:
            bits *= 2
    raise LimitError(
        f"the projection is past the limit of {MAX_SEARCH_BITS} bits for finding its active constraints:"
        " a level is too close to the edge of what is possible, or the numbers differ too much in size"
    )


def _proved(mu: Vector, faces: Sequence[Face], active: list[Face], start: list[arb], bits: int) -> Tilt:
    """The projection, if the guess passes the Karush-Kuhn-Tucker conditions. Raises Starved if it does not."""
    tilt = Tilt(mu, active, start)
    if tilt.pinned and not all(mass > 0 for mass in tilt.masses):
        raise Starved
    balls = [a.ball(bits) for a in tilt.multipliers[1:]]
    if not all(ball.is_finite() for ball in balls):
        raise Starved
    kept = [j for j, ball in enumerate(balls) if (abs(ball) if active[j].equality else active[j].side * ball) > 0]
    if len(kept) < len(active):
        return _proved(mu, faces, [active[j] for j in kept], [start[0], *(start[j + 1] for j in kept)], bits)
    slacks = []
    for face in faces:
        slacks.append(slack(tilt, face))
        if slacks[-1] == -1:
            raise Starved
    if None not in slacks:
        return tilt
    return _degenerate(tilt, faces, [face for face, side in zip(faces, slacks) if side != 1], start)


def _degenerate(tilt: Tilt, faces: Sequence[Face], close: Sequence[Face], start: list[arb]) -> Tilt:
    """The projection where the tilt cannot be told from lying on faces that it has no multiplier for."""
    active, letters = tilt.active, len(tilt.mu)
    span, own = Span(letters, (face.g for face in active)), Span(letters, (face.g for face in active))
    weak = [face for face in sorted(close, key=lambda face: not face.equality) if span.add(face.g)]
    levels = [Value.of(1), *(face.level for face in (*active, *weak))]
    # The error bound needs the point at which the active and weak faces meet to lie inside the faces that they span.
    if any(face.slack(combination(span.coordinates(face.g) or (), levels)) < 0 for face in close):
        raise Starved
    # An active inequality holds with equality unless its multiplier can pass to a face that leans on a weak one.
    shared = any(own.coordinates(face.g) is None and all(face.g is not w.g for w in weak) for face in close)
    tight = [face for face in (*active, *weak) if face.equality or not (shared or any(face is w for w in weak))]
    result = Tilt(tilt.mu, active, start, weak, tight)
    signs = all(face.equality or face.side * a > 0 for face, a in zip(active, result.multipliers[1:]))
    if not signs or any(slack(result, face) != 1 for face in faces if all(face is not c for c in close)):
        raise Starved
    return result
