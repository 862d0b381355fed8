"""The dual of the projection: Newton's method finds multipliers, and `radii` proves how near they are.

A tilt is w(x) = μ(x)·exp(λ·g(x)), where g_0 = 1 and the level b_0 is 1. The dual minimises Σ w(x) - λ·b.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence

from flint import arb, arb_mat

from exactprob.arithmetic import magnitude, to_arb, working_bits
from exactprob.errors import LimitError
from exactprob.projection.faces import Face, Vector

MAX_EXPONENTIALS = 10**6
"""The limit on letters × (bits/1000)^1.5, the cost of one tilt."""

_MAX_STEPS = 400


class Starved(Exception):
    """The working precision is too low for this problem."""


def check_precision(letters: int, bits: int) -> None:
    if letters * (bits / 1000) ** 1.5 > MAX_EXPONENTIALS:
        digits = int(300 * (MAX_EXPONENTIALS / letters) ** (2 / 3))
        raise LimitError(f"a projection on {letters} letters is past its limit of about {digits} digits")


def first_stop(multipliers: Sequence[arb], step: Sequence[arb], sides: Sequence[int]) -> tuple[arb, int | None]:
    """How many times the step can be taken while each sides[j]·λ_j >= 0, and the j that stops it."""
    stops = [(abs(multipliers[j] / step[j]).mid(), j) for j, side in enumerate(sides) if side * step[j] < 0]
    return min(stops) if stops else (arb.pos_inf(), None)


class Dual:
    """The dual for faces held as equalities, at the working precision. Their g and 1 must be independent."""

    def __init__(self, mu: Vector, faces: Sequence[Face]) -> None:
        check_precision(len(mu), working_bits())
        self.mu = [to_arb(weight) for weight in mu]
        self.rows = [[arb(1)] * len(mu), *([to_arb(a) for a in face.g] for face in faces)]
        self.matrix = arb_mat(self.rows)
        self.columns = self.matrix.transpose()
        self.levels = [arb(1), *(face.level.ball(working_bits()) for face in faces)]

    def exponents(self, multipliers: Sequence[arb]) -> list[arb]:
        return (arb_mat([multipliers]) * self.matrix).entries()

    def weights(self, multipliers: Sequence[arb]) -> list[arb]:
        return [weight * exponent.exp() for weight, exponent in zip(self.mu, self.exponents(multipliers))]

    def _system(self, weights: Sequence[arb]) -> tuple[arb_mat, arb_mat]:
        """The Hessian, and the column by which the tilt's moments fall short of the levels."""
        hessian = arb_mat([weights, *([w * a for w, a in zip(weights, row)] for row in self.rows[1:])]) * self.columns
        return hessian, arb_mat([[level - hessian[0, j]] for j, level in enumerate(self.levels)])

    def radii(self, multipliers: Sequence[arb]) -> list[arb]:
        """Proved bounds on the distance from these exact multipliers to the true ones. Raises Starved if it finds none.

        With δ the difference, d = δ·g, H the Hessian and r the shortfall, the true tilt w·e^d has
        Σ w·d·(e^d - 1) <= δ·r <= ‖δ‖·ν, where ‖δ‖² = δ·Hδ = Σ w·d² and ν² = r·H⁻¹r. (The first is an equation when
        the faces are equalities; docs/methods/projection.md has the other case.) With ω = max|d|, the left side is at
        least ‖δ‖²·(1 - e^-ω)/ω. Also |δ_j| <= ‖δ‖·s_j for s_j² = (H⁻¹)_jj, so ω <= κ·‖δ‖ for κ = Σ s_j·max|g_j|.
        Hence 1 - e^-ω <= κν. If κν <= 1/2 then ω <= log 2, so ‖δ‖ <= 2ν and |δ_j| <= 2ν·s_j; and ν <= Σ |r_j|·s_j.
        Further out the same inequalities show that the dual rises along every ray, so the true tilt exists.
        """
        hessian, shortfall = self._system(self.weights(multipliers))
        try:
            inverse = hessian.inv()
        except ZeroDivisionError:
            raise Starved from None
        spreads = [inverse[j, j].abs_upper().sqrt() for j in range(len(self.rows))]
        nu = sum(r.abs_upper() * s for r, s in zip(shortfall.entries(), spreads))
        kappa = sum(s * max(a.abs_upper() for a in row) for s, row in zip(spreads, self.rows))
        if not 2 * kappa * nu < 1:
            raise Starved
        return [(2 * nu * s).abs_upper() for s in spreads]

    def descend(self, start: Sequence[arb], sides: Sequence[int] = ()) -> tuple[list[arb], int | None]:
        """Newton's method to the minimum, or to where a multiplier j would leave sides[j]·λ_j >= 0, and then that j."""
        multipliers, last = list(start), None
        for _ in range(_MAX_STEPS):
            weights = [weight.mid() for weight in self.weights(multipliers)]
            if last is None:
                mass = sum(weights, arb(0))
                multipliers[0], weights = (multipliers[0] - mass.log()).mid(), [weight / mass for weight in weights]
            step, change = self._newton(weights)
            reach = max(map(abs, change))
            room, blocked = first_stop(multipliers, step, sides)
            near = 4 * reach < 1
            length = min(arb(1), room) if near else self._line_search(weights, step, change, room)
            multipliers = [(a + length * s).mid() for a, s in zip(multipliers, step)]
            if length == room and blocked is not None:
                multipliers[blocked] = arb(0)
                return multipliers, blocked
            # The next step would be about reach², unless rounding errors have taken over.
            if near and (reach * reach < arb(2) ** -working_bits() or (last is not None and 2 * reach > last)):
                return multipliers, None
            last = reach if near else None
        raise Starved

    def _newton(self, weights: Sequence[arb]) -> tuple[list[arb], list[arb]]:
        """Newton's step, and what it adds to each exponent."""
        hessian, shortfall = self._system(weights)
        try:
            step = hessian.solve(shortfall).entries()
        except ZeroDivisionError:
            raise Starved from None
        change = self.exponents(step)
        if not 16 * max(d.rad() for d in change) < 1 + max(abs(d.mid()) for d in change):
            raise Starved
        return [s.mid() for s in step], [d.mid() for d in change]

    def _line_search(self, weights: Sequence[arb], step: Sequence[arb], change: Sequence[arb], room: arb) -> arb:
        """A length, at most `room`, for a step far from the minimum: the longest of a few along which the dual falls.

        The length log(1 + rise)/rise always lowers the dual, by Bennett's bound on a moment generating function. With
        several faces a length of n can cut weights that matter by e^-n, so n stays well below the precision.
        """
        gain = sum(s * level for s, level in zip(step, self.levels))
        drift = [(d - gain).mid() for d in change]
        pulls = [w * d for w, d in zip(weights, drift)]
        rise = max(*change, arb(1) / 8)
        safe = (rise.log1p() / rise).mid()
        longest = min(arb(working_bits() // 16 if len(step) > 2 else 1 << 32), room)
        if not safe < longest:
            return longest

        def falls(halvings: int) -> bool:
            length = longest / arb(2) ** halvings
            return sum((pull * (length * d).exp() for pull, d in zip(pulls, drift)), arb(0)).mid() < 0

        return max(safe, longest / arb(2) ** bisect_left(range(magnitude(longest / safe)), True, key=falls))
