"""Closed forms for a tilt with rational levels: in powers of one algebraic number, or in fractions."""

from __future__ import annotations

from collections.abc import Sequence
from math import lcm, prod

from gmpy2 import mpq

from exactprob.arithmetic import Value, algebraic, endpoints, magnitude, size, total
from exactprob.arithmetic.functions import MAX_DEGREE
from exactprob.errors import NotExact
from exactprob.projection.faces import ZERO, Span, Vector, combination

_GUESS_BITS = 1024
_MAX_POWER_BITS = 1 << 20


def closed_masses(weights: Vector, span: Span, levels: Sequence[Value], masses: Sequence[Value]) -> list[Value] | None:
    """The `masses` of the tilt of `weights` whose means on the span are `levels`, with exact forms, or None."""
    cells = span.letters
    rows = [row[:cells] for row in span.rows]
    means = [combination(row[cells:], levels) for row in span.rows]
    free = [i for i, row in enumerate(rows) if sum(map(bool, row)) > 1]
    try:
        exact = {i: means[i].rational() for i in free}
    except NotExact:
        return None
    moving = sorted({cell for i in free for cell in range(cells) if rows[i][cell]})
    found = _fractions(weights, [(span.pivots[i], rows[i], exact[i]) for i in free], {c: masses[c] for c in moving})
    if found is None and len(free) == 2:
        (first, low), (second, high) = exact.items()
        ratio = [masses[span.pivots[i]] / weights[span.pivots[i]] for i in free]
        found = _powers({c: (weights[c], rows[second][c]) for c in moving}, low + high, high, ratio[1] / ratio[0])
    return None if found is None else [found.get(cell, mass) for cell, mass in enumerate(masses)]


def _powers(cells: dict[int, tuple[mpq, mpq]], mass: mpq, moment: mpq, base: Value) -> dict[int, Value] | None:
    """The masses ∝ μ·base^g on cells (μ, g), given their sum and their moment of g.

    For integer g the base is a root of Σ μ·(g - moment/mass)·base^g.
    """
    scale, least = lcm(*(int(g.denominator) for _, g in cells.values())), min(g for _, g in cells.values())
    degrees = {cell: int((g - least) * scale) for cell, (_, g) in cells.items()}
    if max(degrees.values()) > MAX_DEGREE:
        return None
    coefficients = [ZERO] * (max(degrees.values()) + 1)
    for cell, (weight, g) in cells.items():
        coefficients[degrees[cell]] = weight * (g * mass - moment)
    common = lcm(*(int(c.denominator) for c in coefficients))
    root = algebraic([int(c * common) for c in coefficients], base ** mpq(1, scale))
    terms = {
        cell: root ** degrees[cell] * (weight / least_weight)
        for least_weight in [min(w for w, _ in cells.values())]
        for cell, (weight, _) in cells.items()
    }
    partition = total(terms.values())
    return {cell: term * mass / partition for cell, term in terms.items()}


def _fractions(
    weights: Vector, equations: Sequence[tuple[int, Vector, mpq]], masses: dict[int, Value]
) -> dict[int, Value] | None:
    """The simplest fractions near the masses, if exact arithmetic shows them to be the tilt.

    The equations (pivot, row, mean) are in reduced echelon form. A positive solution is the tilt if and only if
    log(P/μ) is spanned by the rows: P/μ at each cell is the product over the rows of (P/μ at the pivot)^row[cell].
    """
    guess = {}
    for cell, mass in masses.items():
        ball = mass.ball(_GUESS_BITS)
        if not ball > 0 or magnitude(ball) < -_GUESS_BITS:
            return None
        guess[cell] = _simplest(*endpoints(ball))
    if any(sum(row[cell] * q for cell, q in guess.items()) != mean for _, row, mean in equations):
        return None
    for cell, q in guess.items():
        scale = lcm(*(int(row[cell].denominator) for _, row, _ in equations))
        powers = [(guess[pivot] / weights[pivot], int(row[cell] * scale)) for pivot, row, _ in equations]
        powers.append((q / weights[cell], -scale))
        if sum(size(base) * abs(n) for base, n in powers) > _MAX_POWER_BITS or prod(b**n for b, n in powers) != 1:
            return None
    return {cell: Value.of(q) for cell, q in guess.items()}


def _simplest(low: mpq, high: mpq) -> mpq:
    """The fraction of least denominator in [low, high], for 0 < low <= high.

    >>> _simplest(mpq(31, 100), mpq(34, 100))
    mpq(1,3)
    """
    p, q, earlier_p, earlier_q = 1, 0, 0, 1
    while (whole := -(-low.numerator // low.denominator)) > high:
        whole -= 1
        p, q, earlier_p, earlier_q = whole * p + earlier_p, whole * q + earlier_q, p, q
        low, high = 1 / (high - whole), 1 / (low - whole)
    return mpq(whole * p + earlier_p, whole * q + earlier_q)
