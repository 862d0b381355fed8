"""The masses of bounds on single counts under a fixed baseline, by Poissonisation.

For any rate ν, let Y_x be independent with laws in proportion to (ν·μ_x)^n / n! within the bounds, and let F_x be
the sums of those terms. Then P(the counts of N draws meet the bounds) = N!/ν^N · Π F_x · P(Σ Y_x = N).
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple, Protocol

from flint import arb
from gmpy2 import mpq

from exactprob.arithmetic import Ball, Enclosed, precision, to_arb
from exactprob.geometry import Row
from exactprob.inversion.accuracy import Nats, accurate, refined
from exactprob.inversion.meter import Meter
from exactprob.inversion.poisson import Letter, confined, log_total
from exactprob.inversion.row_masses import RowMasses
from exactprob.inversion.totals import Poissonised
from exactprob.model import Block, Problem, Sampling, block_size


class CountPlan(Protocol):
    """The choices for one set of bounds. The enclosure holds for any positive rate."""

    rate: arb
    variance: arb

    def effort(self, nats: Nats) -> tuple[Nats, int]:
        """The nats for each error term and the working precision, for a relative error near exp(-nats)."""


def kind_of(letters: Sequence[Letter], block: Block) -> tuple[tuple[Letter, int], ...]:
    """All that matters about a block, since like letters can be swapped."""
    return tuple(sorted((letters[x], count) for x, count in block))


def extreme_totals(letters: Mapping[Letter, int]) -> tuple[int, int]:
    """The least and the most that the counts may add up to, given how many letters there are of each sort."""
    least = sum(letter.lo * copies for letter, copies in letters.items())
    most = sum(letter.hi * copies for letter, copies in letters.items())
    return least, most


def total_weight(letters: Mapping[Letter, int]) -> mpq:
    return sum(letter.weight * copies for letter, copies in letters.items())


class CountMasses(NamedTuple):
    method: Callable[[Poissonised, Meter], arb]
    """Encloses P(Σ Y_x = N)."""
    planner: Callable[[Mapping[Letter, int], int, Meter], CountPlan]
    rows: RowMasses
    """For the binomial tails of single counts. Its bits and its meter serve the whole run."""

    def masses(self, letters: Sequence[Letter], N: int, blocks: Sequence[Block]) -> dict[Block, Enclosed]:
        """Enclose each block, and the single letters that are like one of them."""
        kinds: dict[object, Enclosed] = {}
        for block in blocks:
            if (kind := kind_of(letters, block)) not in kinds:
                n, drawn = N - block_size(block), dict(block)
                rest = (
                    Letter(weight, max(lo - drawn.get(x, 0), 0), min(hi - drawn.get(x, 0), n))
                    for x, (weight, lo, hi) in enumerate(letters)
                )
                kinds[kind] = self.mass(Counter(rest), n)
        every = (*blocks, *(((x, 1),) for x in range(len(letters))))
        return {block: kinds[kind] for block in every if (kind := kind_of(letters, block)) in kinds}

    def mass(self, letters: Mapping[Letter, int], N: int) -> Enclosed:
        bits, meter = self.rows.bits, self.rows.meter
        least, most = extreme_totals(letters)
        if not least <= N <= most or any(lo > hi for _, lo, hi in letters):
            return 0
        if all((lo, hi) == (0, N) for _, lo, hi in letters):
            return 1
        if mass := nearly_certain(letters, N, bits, partial(binomial_escape, self.rows, N)):
            return mass
        plan = self.planner(letters, N, meter)

        def run(relative_nats: Nats) -> arb:
            nats, working_bits = plan.effort(relative_nats)
            with precision(working_bits):
                rate = plan.rate.mid()
                counts = Poissonised(N, letters, rate, plan.variance, nats, confined(letters, rate, nats, meter))
                factor = (arb(N + 1).lgamma() - N * rate.log() + log_total(counts.laws)).exp()
                return factor * self.method(counts, meter)

        return refined(run, bits, positive=True)


def binomial_escape(rows: RowMasses, N: int, letter: Letter) -> arb:
    """The chance that one count misses its bounds, under a fixed baseline."""
    weight, lo, hi = letter
    return rows.outside(Problem(N, Sampling.FIXED, (1 - weight, weight), (Row((0, 1), lo, hi),)), [()])[()]


def escape_bounds(letters: Mapping[Letter, int], N: int, bits: int) -> dict[Letter, arb] | None:
    """For a fixed baseline or an urn, a bound on each count's chance to miss its bounds, if all are below 2^-bits."""
    total = total_weight(letters)
    with precision(bits + 2 * N.bit_length() + 32):
        bounds = {letter: _escape_bound(letter._replace(weight=letter.weight / total), N) for letter in letters}
        return bounds if sum(bounds[letter] * copies for letter, copies in letters.items()) * (1 << bits) < 1 else None


def nearly_certain(letters: Mapping[Letter, int], N: int, bits: int, escape: Callable[[Letter], arb]) -> Ball | None:
    """The mass as 1 minus a ball, where `escape_bounds` has bounds. `escape` encloses the chance for one count."""
    if not (bounds := escape_bounds(letters, N, bits)):
        return None
    with precision(bits + 2 * N.bit_length() + 32):
        escaped = _rare_escape(letters, bounds, bits, escape)
        one_sided = all(letter.lo == 0 for letter in letters) or all(letter.hi == N for letter in letters)
        if one_sided and not accurate(escaped, bits):
            # One large count makes another less likely to be large, so the chances themselves bound the pairs.
            chances = {letter: escape(letter) if bound > 0 else bound for letter, bound in bounds.items()}
            escaped = _rare_escape(letters, chances, bits, chances.__getitem__)
        return Ball(mpq(1), -escaped)


def _escape_bound(letter: Letter, N: int) -> arb:
    """Chernoff's bound on the chance that a count misses its bounds, as if it were Poisson.

    E exp(a·n_x + b·n_y) = (1 + μ_x(e^a - 1) + μ_y(e^b - 1))^N is at most the product for two Poisson counts. So two
    letters both miss their bounds with a chance at most the product of these. By Hoeffding's comparison, an urn's
    mean of that convex function is no greater.
    """
    mean, total = N * letter.weight, arb(0)
    if not letter.lo - 1 < mean < letter.hi + 1:
        return arb(1)
    for edge in letter.lo - 1, letter.hi + 1:
        if 0 <= edge <= N:
            total += (to_arb(edge - mean) - (edge * to_arb(edge / mean).log() if edge else 0)).exp()
    return total


def _rare_escape(
    letters: Mapping[Letter, int], bounds: Mapping[Letter, arb], bits: int, escape: Callable[[Letter], arb]
) -> arb:
    """The chance that some count misses its bounds: by Bonferroni, the sum over letters less at most that for pairs."""
    singles = pairs = before = arb(0)
    for letter in sorted(letters, key=lambda letter: bounds[letter].mid(), reverse=True):
        copies, bound = letters[letter], bounds[letter]
        if bound * len(letters) * copies * (1 << bits) < singles:
            singles += copies * bound.union(0)
        else:
            singles += copies * escape(letter)
        pairs += copies * bound * before + math.comb(copies, 2) * bound * bound
        before += copies * bound
    return singles.union(singles - pairs)
