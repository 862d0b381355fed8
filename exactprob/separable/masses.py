"""A type's probability as a product of one mass for each letter, and Chernoff's bound on the counts that are left out.

Under each way of sampling, P(n) = Π w_x(n_x) / w(N), where w_x(n) = a_x·(a_x + step)·…/n!, and w has the total weight.
"""

from collections.abc import Sequence
from itertools import accumulate
from math import prod
from operator import mul
from typing import NamedTuple

from flint import arb
from gmpy2 import mpq, mpz

from exactprob.arithmetic import Rational, common_denominator, midpoint_floor, precision, size, to_arb
from exactprob.model.terms import log_term
from exactprob.separable.keys import Keys
from exactprob.separable.question import Chernoff, Question, Tilt
from exactprob.series.products import rising


def guard_bits(question: Question, tilt: Tilt) -> int:
    """What the logarithms of masses lose to their size."""
    slopes = sum(abs(tilt.slope(x, question)) for x in range(len(question.weights)))
    return 40 + 2 * question.N.bit_length() + size(int(slopes + sum(question.weights)))


def _tilted(question: Question, x: int, counts: range, tilt: Tilt) -> list[arb]:
    """w_x(n)·exp(slope·n) for each count."""
    weight, slope = question.weights[x], to_arb(tilt.slope(x, question))
    top, bottom = int(weight.numerator), int(weight.denominator)
    step, growth = int(question.sampling) * bottom, slope.exp() / bottom
    masses = [(slope * counts[0] + log_term(weight, question.sampling, counts[0])).exp()]
    for n in counts[:-1]:
        masses.append(masses[-1] * growth * (top + step * n) / (n + 1))
    return masses


def untilting(question: Question, exponent: Rational) -> arb:
    """exp(-exponent)/w(N): what turns a product of tilted masses into a probability."""
    return (-log_term(sum(question.weights), question.sampling, question.N) - to_arb(exponent)).exp()


class Rounded(NamedTuple):
    """A letter's tilted masses over `scale`, times 2^bits, rounded down. Together they lost `deficit` or less."""

    masses: list[int]
    scale: arb
    deficit: int


def rounded(question: Question, x: int, counts: range, tilt: Tilt, bits: int, *, leading: bool) -> Rounded:
    """Before rounding, each mass of a leading letter is under 2^bits, and for any other letter their sum is."""
    masses = _tilted(question, x, counts, tilt)
    total = sum(masses, arb(0))
    bound = max(mass.upper() for mass in masses) if leading else total.upper()
    scale = (bound * 1025 / 1024).upper()
    factor = (1 << bits) / scale
    floors = [max(midpoint_floor((mass * factor).lower()), 0) for mass in masses]
    return Rounded(floors, scale, midpoint_floor((total * factor - sum(floors)).upper()) + 1)


def whole_masses(question: Question, windows: Sequence[range]) -> tuple[list[list[mpz]], mpq]:
    """Integers for each letter's counts, and the factor that turns their product at a type into its probability."""
    N, step = question.N, int(question.sampling)
    unit = common_denominator(question.weights)
    factor = rising(1, N) / rising(sum(question.weights), N, step)
    factor /= rising(unit, N - sum(counts[0] for counts in windows), 0)
    letters = []
    for weight, counts in zip(question.weights, windows):
        rises = accumulate((int((weight + step * n) * unit) for n in counts[:-1]), mul, initial=mpz(1))
        falls = list(accumulate(reversed(counts[1:]), mul, initial=mpz(1)))
        letters.append(list(map(mul, rises, reversed(falls))))
        factor *= rising(weight, counts[0], step) / rising(1, counts[-1])
    return letters, factor


def truncated(keys: Keys, top: int, chernoff: Chernoff) -> tuple[list[range], arb]:
    """Shorter ranges, and a bound on the probability of the types outside them whose keys add to `top` or less.

    Such a type has exp(θ·(top - keys)) >= 1 for θ >= 0, and with that factor the sum over all counts is a product.
    """
    question, theta = keys.question, max(chernoff.theta, mpq(0))
    ranges, totals, outside = [], [], arb(0)
    with precision(guard_bits(question, chernoff.tilt) + size(int(theta * top))):
        rate = -to_arb(theta)
        for x, counts in enumerate(question.ranges):
            masses = _tilted(question, x, counts, chernoff.tilt)
            terms = [mass * (rate * key).exp() for mass, key in zip(masses, keys.of(x, counts))]
            total = sum(terms, arb(0))
            allowance = total * arb(2) ** -max(chernoff.depth, 2)
            below, low_mass = _end(terms, allowance)
            above, high_mass = _end(terms[::-1], allowance)
            ranges.append(counts[below : len(counts) - above])
            totals.append(total)
            outside += (low_mass + high_mass) / total
        factor = untilting(question, chernoff.tilt.least(question) - theta * top)
        return ranges, (outside * prod(totals, start=factor)).upper()


def _end(terms: Sequence[arb], allowance: arb) -> tuple[int, arb]:
    """How many of the first terms surely add to less than the allowance, and their sum."""
    count, total = 0, arb(0)
    while (more := total + terms[count]) < allowance:
        count, total = count + 1, more
    return count, total
