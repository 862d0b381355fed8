"""The radius of the multiscale credible ball."""

from collections import Counter
from functools import cache

from flint import arb
from gmpy2 import mpq

from exactprob.arithmetic import Value, dyadic, precision, to_arb
from exactprob.histogram.haar import Index, height, indices, weight
from exactprob.histogram.posterior import Posterior
from exactprob.histogram.roots import narrowed
from exactprob.progress import track


def _chance_outside(posterior: Posterior, index: Index, radius: mpq, negligible: arb, bits: int) -> arb:
    """That one coefficient lies outside the ball. Most are settled by Bernstein's bound, which costs no integral."""
    centre, distance = posterior.empirical.coefficient(index), radius * weight(index) / Value.of(posterior.n).sqrt()
    slack = distance - abs(posterior.mean.coefficient(index) - centre) * height(index)
    if slack.ball(bits) > 0 and (bound := posterior.haar_deviation_bound(index, slack).ball(bits)) < negligible:
        return bound.union(0)
    return posterior.haar_deviation(index, centre, distance).ball(bits)


def credible_radius(posterior: Posterior) -> Value:
    """The r at which the coefficients' chances of lying outside √n·‖f - h_n‖ <= r add up to 1 - credibility."""
    risk = 1 - posterior.credibility
    kinds = {i: (i[0], posterior.beta.halves(i), posterior.empirical.coefficient(i)) for i in indices(posterior.level)}
    times, examples = Counter(kinds.values()), {kind: index for index, kind in kinds.items()}

    def enclose(bits: int) -> arb:
        # Each step is a sum of many tails, and a quarter of the first precision gives the usual digits.
        goal = bits // 4
        fine = goal + 12 + int(1 / posterior.credibility).bit_length()

        @cache
        def spare(radius: mpq) -> arb:
            """Rising, 0 at the radius, and nearly straight, for the secant's sake."""
            negligible, chance = to_arb(risk / posterior.m / 2**fine), arb(0)
            for kind, index in track(examples.items(), len(examples), "credible ball"):
                chance += times[kind] * _chance_outside(posterior, index, radius, negligible, fine)
            return (1025 / (1024 * chance / to_arb(risk) + 1)).log()

        with precision(fine + 16):
            # Only the bracket's ends need a proved sign. Every chance is 1 at r = 0, and 0 for a large r.
            lo = hi = mpq(2)
            while not spare(hi) > 0:
                if not spare(hi).is_finite():
                    return arb.nan()
                lo, hi = hi, 2 * hi
            while not spare(lo) < 0:
                if not spare(lo).is_finite():
                    return arb.nan()
                lo, hi = lo / 2, lo if spare(lo) > 0 else hi
            ends = narrowed(lambda r: spare(dyadic(r)), to_arb(lo), to_arb(hi), to_arb(lo / 2**goal))
            return ends[0].union(ends[1])

    return Value.certified(enclose)
