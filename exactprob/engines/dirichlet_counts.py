"""The route of `poisson-product` whose cost is free of N: a Dirichlet prior's mass as a sum of contour integrals."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from flint import arb
from gmpy2 import mpq

from exactprob.arithmetic import Ball, precision, size, to_arb
from exactprob.inversion.accuracy import Nats, nats_for, refined
from exactprob.inversion.count_masses import extreme_totals, total_weight
from exactprob.inversion.hankel import Expansion
from exactprob.inversion.meter import Meter
from exactprob.inversion.plans.ellipses import Powers, contour_work, plan_ellipse
from exactprob.inversion.poisson import Letter
from exactprob.inversion.tails import above
from exactprob.model.lines import first
from exactprob.model.terms import log_term
from exactprob.prices import Work


def _log_inside(letters: Mapping[Letter, int], N: int) -> arb:
    """A guess at the log of the coefficient: one central type's term, times the room that the counts have near it."""
    unit = min(letter.weight for letter in letters)

    def counts(scale: int) -> dict[Letter, int]:
        return {letter: min(max(int(scale * letter.weight / unit), letter.lo), letter.hi) for letter in letters}

    central = counts(first(lambda scale: sum(n * letters[x] for x, n in counts(scale).items()) >= N, 0, N))
    total, widest = arb(0), arb(1)
    for letter, n in central.items():
        a, lo, hi = letter
        spread = (n + 1) / to_arb(a).sqrt()
        room = (5 * spread / 2 if lo < n < hi else spread / 2).min(hi + 1 - lo).max(1)
        total += letters[letter] * (log_term(a, 1, n) + room.log())
        widest = widest.max(room)
    return total - widest.log()


def _log_outside(letters: Mapping[Letter, int], N: int) -> arb | None:
    """The same for the types that miss the bounds, if those are all upper bounds beyond the means."""
    shapes, total = total_weight(letters), arb(0)
    for (a, lo, hi), copies in letters.items():
        if lo or hi < N * a / shapes:
            return None
        if hi < N:
            near, far = (log_term(a, 1, n) + log_term(shapes - a, 1, N - n) for n in (hi + 1, N))
            total += copies * (N - hi) * near.max(far).exp()
    return total.log() if total > 0 else None


class DirichletCounts(NamedTuple):
    """The mass is `centre` plus the terms of the expanded product at the `powers`. The guesses affect only the work."""

    letters: Mapping[Letter, int]
    N: int
    spare: int
    powers: Powers
    centre: int
    """1 if an escape is rare. The term with no shift is then exactly 1, and is left out of the powers."""
    log_size: arb
    """A guess at the log of the terms' sum."""
    cancelled: Nats
    """A guess at how far that is below the greatest of them."""

    @staticmethod
    def of(letters: Mapping[Letter, int], N: int) -> DirichletCounts | None:
        """Requires bounds that some type meets. None if the product has too many terms."""
        spare = N - extreme_totals(letters)[0]
        merged = Counter({x: copies for x, copies in letters.items() if x.lo or x.hi < spare})
        if free := total_weight(letters) - total_weight(merged):
            merged[Letter(free, 0, spare)] = 1
        if not (powers := Powers.of(merged, spare)):
            return None
        with precision(64 + 2 * N.bit_length() + size(total_weight(merged))):
            whole, outside = log_term(total_weight(merged), 1, N), _log_outside(merged, N)
            if outside is not None and outside < whole - 2:
                shifted = powers._replace(powers=powers.powers[1:])
                return DirichletCounts(merged, N, spare, shifted, 1, outside - to_arb(total_weight(merged)).log1p(), 0)
            inside = _log_inside(merged, N).min(whole) - 2
            return DirichletCounts(merged, N, spare, powers, 0, inside, above(whole - inside))

    def work(self, bits: int) -> Work:
        return contour_work(self.letters, self.spare, self.powers, nats_for(bits) + self.cancelled)

    def mass(self, bits: int, meter: Meter) -> Ball:
        shapes = total_weight(self.letters)
        expansions = [Expansion(self.letters, self.spare, band, meter) for band in self.powers.bands()]

        def run(nats: Nats) -> arb:
            parts = [each.coefficient(plan_ellipse(each, self.log_size - nats)) for each in expansions]
            with precision(2 * (nats + self.cancelled + self.N.bit_length()) + size(shapes)):
                return sum(parts, arb(0)) / log_term(shapes, 1, self.N).exp()

        with precision(bits + 64 + 2 * self.N.bit_length()):
            return Ball(mpq(self.centre), refined(run, bits, positive=True))
