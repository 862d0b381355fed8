"""Two ways to the chance that independent confined counts add up to N."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from flint import acb, arb

from exactprob.arithmetic import dyadic
from exactprob.inversion.accuracy import Nats
from exactprob.inversion.convolution import coefficient
from exactprob.inversion.meter import Meter
from exactprob.inversion.poisson import Confined, Letter, confined, log_total
from exactprob.inversion.tails import LikelyRange, above, chernoff
from exactprob.inversion.trapezoid import Rule
from exactprob.inversion.waves import power
from exactprob.progress import track


class Poissonised(NamedTuple):
    """N draws replaced by a Poisson number of them, which makes the counts independent."""

    N: int
    letters: Mapping[Letter, int]
    rate: arb
    variance: arb
    """A guess at that of the total."""
    nats: Nats
    laws: list[tuple[Confined, int]]


def by_inversion(counts: Poissonised, meter: Meter) -> arb:
    """The trapezoid rule, whose cost does not grow with N if the letters are many or mostly far from their bounds."""
    rule = Rule.of([_likely_total(counts, counts.nats, meter)], [(counts.N, counts.N)], twos=2)
    nodes, skipped = _first_nodes(counts.laws, rule.size, counts.nats)
    meter.spend(nodes * sum(30 if law.unconfined else 10 * counts.nats for law, _ in counts.laws))
    roots, points = rule.roots[0], range(1, 2 * nodes, 2)
    values = [roots[-counts.N * point] for point in points]
    for law, copies in track(counts.laws, len(counts.laws), "Fourier inversion"):
        values = [value * power(own, copies) for value, own in zip(values, law.characteristic(roots, points))]
    return rule.expectations([sum(values, acb(0))], skipped)[0]


def _likely_total(counts: Poissonised, nats: Nats, meter: Meter) -> LikelyRange:
    def reach(side: int) -> int:
        def cumulant(tau: arb) -> arb:
            tilted = confined(counts.letters, counts.rate * (side * tau).exp(), 20, meter)
            return log_total(tilted) - log_total(counts.laws) - side * tau * counts.N

        return above(chernoff(cumulant, counts.variance, nats)) - 1

    return LikelyRange.of(counts.N - reach(-1), counts.N + reach(1), nats)


def _first_nodes(laws: list[tuple[Confined, int]], period: int, nats: Nats) -> tuple[int, arb]:
    """A J, and a bound on the total's characteristic function at (j + 1/2)/period for J <= j < period/2."""
    nodes, small = 1, arb(-nats).exp()
    while nodes < period // 2:
        sine = (arb(2 * nodes + 1) / (2 * period)).sin_pi()
        if math.prod(law.modulus_bound(sine).abs_upper() ** copies for law, copies in laws) < small:
            return nodes, small
        nodes += nodes // 3 + 1
    return period // 2, arb(0)


def by_convolution(counts: Poissonised, meter: Meter) -> arb:
    """Products of polynomials in fixed point, at a cost that grows as the root of N."""
    bits = 3 * counts.nats // 2 + above(counts.variance.abs_upper().log1p()) + 8
    bits += sum(counts.letters.values()).bit_length() // 2
    return coefficient(counts.letters, 0, counts.N, dyadic(counts.rate), bits, meter) / log_total(counts.laws).exp()
