"""The large factors of a window's probability: common denominators, and the probability of one type."""

import math
from collections.abc import Sequence
from itertools import accumulate

from flint import arb
from gmpy2 import mpq, mpz

from exactprob.arithmetic import MAX_EXACT_BITS, Rational, Value, precision, size, to_arb, too_large
from exactprob.engines.count_ranges import region_of
from exactprob.engines.engine import Cost
from exactprob.engines.weights import whole_weights
from exactprob.model import Problem, Sampling
from exactprob.prices import gcd_work, product_work
from exactprob.series.products import binomial, factorial_part, log2_binomial, multisets, rising


def common_unit(problem: Problem) -> mpz:
    """For a Dirichlet prior or an urn, an integer that makes ∏ multisets(±weight[x] + c[x], n[x]) whole if Σ n <= N."""
    q = abs(whole_weights(problem)[1])
    return rising(q, problem.N, 0).numerator * factorial_part(q, problem.N) if q > 1 else mpz(1)


def total_weight(problem: Problem) -> mpq:
    """For a Dirichlet prior or an urn, the sum of |∏ multisets(±weight[x], n[x])| over all types."""
    return abs(multisets(problem.step * sum(problem.weights), problem.N))


def denominator(problem: Problem) -> mpz:
    """An integer whose product with the probability of any type is whole."""
    if problem.sampling == Sampling.FIXED:
        return rising(sum(whole_weights(problem)[0]), problem.N, 0).numerator
    return (total_weight(problem) * common_unit(problem)).numerator


def denominator_bits(problem: Problem) -> float:
    """About the size of `denominator`."""
    N = problem.N
    whole, step = whole_weights(problem)
    if problem.sampling == Sampling.FIXED:
        return N * math.log2(sum(whole))
    total = -(-sum(whole) // abs(step)) + (N if problem.sampling == Sampling.DIRICHLET else 0)
    return log2_binomial(total, N) + (N * (math.log2(step) + 0.8) if step > 1 else 0) + 8


def _gamma_arguments(problem: Problem, counts: Sequence[int]) -> tuple[list[Rational], list[Rational]]:
    """The probability of a type is Π Γ(tops)/Π Γ(bottoms), times Π weight^count for a fixed baseline."""
    N, total = problem.N, sum(problem.weights)
    tops: list[Rational] = [N + 1]
    bottoms: list[Rational] = [n + 1 for n in counts if n]
    pairs = [(weight, n) for weight, n in zip(problem.weights, counts) if n]
    if problem.sampling == Sampling.DIRICHLET:
        tops += [total, *(weight + n for weight, n in pairs)]
        bottoms += [total + N, *(weight for weight, _ in pairs)]
    elif problem.sampling == Sampling.URN:
        tops += [total - N + 1, *(weight + 1 for weight, _ in pairs)]
        bottoms += [total + 1, *(weight - n + 1 for weight, n in pairs)]
    return tops + [1] * (len(bottoms) - len(tops)), bottoms


def _near_gammas(problem: Problem, counts: Sequence[int]) -> list[tuple[Rational, Rational]] | None:
    """Each top with the nearest bottom that lies a whole distance away, if far fewer than N factors are then left."""
    tops, bottoms = (sorted(side, key=lambda z: (z % 1, z)) for side in _gamma_arguments(problem, counts))
    pairs = list(zip(tops, bottoms))
    return pairs if 8 * sum(abs(top - bottom) for top, bottom in pairs) < problem.N else None


def _exact_probability(problem: Problem, counts: Sequence[int]) -> Value:
    letters = list(zip(problem.weights, counts))
    if problem.sampling == Sampling.FIXED:
        ways = math.prod(map(binomial, accumulate(counts), counts))
        return math.prod((Value.of(weight) ** n for weight, n in letters), start=Value.of(ways))
    if pairs := _near_gammas(problem, counts):
        return Value.of(math.prod(rising(b, int(t - b)) if t >= b else 1 / rising(t, int(b - t)) for t, b in pairs))
    ways = math.prod(multisets(problem.step * weight, n) for weight, n in letters)
    return Value.of(abs(ways) / total_weight(problem))


def writing_cost(problem: Problem) -> Cost:
    """The cost of a window's probability as a fraction, beyond its sum. Raises LimitError for one that is too large.

    It is that of one type near the window. A fixed baseline's powers may yet cancel, so powers past the limit are
    refused here only if the rest would take over a second.
    """
    if not (found := region_of(problem)):
        return Cost(0)
    counts = found.filled()
    factors = 0.0
    if problem.sampling == Sampling.FIXED:
        bits = sum(map(log2_binomial, accumulate(counts), counts))
    elif pairs := _near_gammas(problem, counts):
        bits = sum(int(abs(top - bottom)) * size(top) for top, bottom in pairs) / 2
    else:
        bits, q = denominator_bits(problem), whole_weights(problem)[1]
        factors = problem.N * size(sum(problem.weights) + q * problem.N) if q > 1 else 0
    work = 2 * gcd_work(bits) + 12 * product_work(factors)
    powers = denominator_bits(problem) if problem.sampling == Sampling.FIXED else 0
    if max(bits, factors / 2, powers if work > 1 else 0) > MAX_EXACT_BITS:
        raise too_large()
    return Cost(work + (gcd_work(powers) if powers <= MAX_EXACT_BITS else 0), bits + factors)


def type_probability(problem: Problem, counts: Sequence[int]) -> Value:
    """The probability of a type that the prior allows. Its digits cost the same at any N."""

    def enclose(bits: int) -> arb:
        tops, bottoms = _gamma_arguments(problem, counts)
        with precision(bits + 32 + max(map(size, tops + bottoms)) + len(tops).bit_length()):
            log = sum((to_arb(top).lgamma() - to_arb(bottom).lgamma() for top, bottom in zip(tops, bottoms)), arb(0))
            if problem.sampling == Sampling.FIXED:
                log += sum(n * to_arb(weight).log() for weight, n in zip(problem.weights, counts) if n)
            return log.exp()

    return Value.certified(enclose, lambda: _exact_probability(problem, counts))


def two_letters(sampling: Sampling, one: mpq, other: mpq, N: int) -> Problem:
    """N draws between two letters of these weights, with no window."""
    mass = one + other if sampling == Sampling.FIXED else 1
    return Problem(N, sampling, (one / mass, other / mass), ())


def count_probability(sampling: Sampling, own: mpq, others: mpq, N: int, n: int) -> Value:
    """That of n of the N draws for a letter of the weight `own`, beside letters with that weight together."""
    return type_probability(two_letters(sampling, own, others, N), (n, N - n))


def fixed_scale(N: int, unit: int, lead: int, idle: int) -> Value:
    """lead^idle/unit^N: a fixed baseline's scale when `idle` draws are sure to give the letter of weight `lead`."""
    scale = Value.of(unit) ** (idle - N)
    return scale * Value.of(mpq(lead, unit)) ** idle if idle else scale
