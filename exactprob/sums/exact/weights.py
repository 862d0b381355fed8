"""What the exact engines share: whole weights, the probability of one type, and masses from moments."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from operator import mul

from flint import arb
from gmpy2 import comb, fac, mpq, mpz

from exactprob.arithmetic import MAX_EXACT_BITS, Rational, Value, precision, rising, size, to_arb, too_large
from exactprob.model import Block, Problem, block_size


def whole_weights(problem: Problem) -> tuple[list[int], int]:
    """The weights and the step, times the least number that makes them whole."""
    unit = math.lcm(*{int(weight.denominator) for weight in problem.weights})
    return [
        int(weight.numerator) * (unit // int(weight.denominator)) for weight in problem.weights
    ], problem.step * unit


def capacities(problem: Problem) -> list[int]:
    """The most draws that the prior allows each letter."""
    return [min(int(weight), problem.N) if problem.step < 0 else problem.N for weight in problem.weights]


def single_letters(problem: Problem) -> list[Block]:
    """The blocks of one draw, which users ask for one at a time."""
    return [((x, 1),) for x in range(len(problem.weights))]


def product_seconds(bits: float, other: float | None = None) -> float:
    """The time for one product of integers with these sizes. It is the unit of every cost model here."""
    short, long = sorted((bits / 64 + 1, (bits if other is None else other) / 64 + 1))
    return long * min(6e-10 * short, 2.6e-9 * short**0.55, 1.6e-8 * math.log2(short + 2))


def log2_binomial(top: int, count: int) -> float:
    """About log2 C(top, count), free of the cancellation and overflow that log-gamma suffers in floats."""
    if (count := min(count, top - count)) <= 0:
        return 0
    return count * (math.log2(top) - math.log2(count) + 1.45 - 0.9 * (count / top))


def _binomial(weight: Rational, step: int, count: int) -> mpq:
    """weight·(weight + step)·…/count!, for a step of 1 or -1."""
    if weight.denominator > 1:
        return rising(weight, count, step) / fac(count)
    top = int(weight) + (count - 1 if step > 0 else 0)
    if min(count, top - count) > MAX_EXACT_BITS or log2_binomial(top, count) > MAX_EXACT_BITS:
        raise too_large()
    return mpq(comb(top, min(count, top - count)))


def denominator(problem: Problem) -> mpq:
    """A number whose product with the probability of any type is whole.

    For a Dirichlet prior whose shapes have the denominator q, it rests on q^(2n)·(a)_n/n! being whole.
    """
    whole, step = whole_weights(problem)
    if not step:
        return rising(sum(whole), problem.N, 0)
    return _binomial(sum(problem.weights), problem.step, problem.N) * (rising(step**2, problem.N, 0) if step > 1 else 1)


def denominator_bits(problem: Problem) -> float:
    """About the size of a probability times `denominator`."""
    (whole, step), N = whole_weights(problem), problem.N
    if not step:
        return N * math.log2(sum(whole))
    return log2_binomial(sum(whole) // abs(step) + N * (step > 0), N) + 2 * N * math.log2(abs(step))


def _gamma_arguments(problem: Problem, counts: Sequence[int]) -> tuple[list[Rational], list[Rational]]:
    """The probability of a type is Π Γ(tops)/Π Γ(bottoms), times Π weight^count for a fixed baseline."""
    N, total = problem.N, sum(problem.weights)
    tops: list[Rational] = [N + 1]
    bottoms: list[Rational] = [n + 1 for n in counts if n]
    pairs = [(weight, n) for weight, n in zip(problem.weights, counts) if n]
    if problem.step > 0:
        tops += [total, *(weight + n for weight, n in pairs)]
        bottoms += [total + N, *(weight for weight, _ in pairs)]
    elif problem.step < 0:
        tops += [total - N + 1, *(weight + 1 for weight, _ in pairs)]
        bottoms += [total + 1, *(weight - n + 1 for weight, n in pairs)]
    return tops + [1] * (len(bottoms) - len(tops)), bottoms


def _exact_probability(problem: Problem, counts: Sequence[int]) -> Value:
    if not problem.step:
        ways = math.prod(_binomial(drawn, -1, n) for drawn, n in zip(accumulate(counts), counts))
        return math.prod((Value.of(weight) ** n for weight, n in zip(problem.weights, counts)), start=Value.of(ways))
    # Gammas cancel best when each is paired with the nearest that lies a whole distance away.
    tops, bottoms = (sorted(side, key=lambda z: (z % 1, z)) for side in _gamma_arguments(problem, counts))
    if 8 * sum(abs(top - bottom) for top, bottom in zip(tops, bottoms)) < problem.N:
        ratios = (rising(b, int(t - b)) if t >= b else 1 / rising(t, int(b - t)) for t, b in zip(tops, bottoms))
        return Value.of(math.prod(ratios))
    ways = math.prod(_binomial(weight, problem.step, n) for weight, n in zip(problem.weights, counts))
    return Value.of(ways / _binomial(sum(problem.weights), problem.step, problem.N))


def type_probability(problem: Problem, counts: Sequence[int]) -> Value:
    """The probability of a type that the prior allows. Its digits cost the same at any N."""

    def enclose(bits: int) -> arb:
        tops, bottoms = _gamma_arguments(problem, counts)
        with precision(bits + 32 + max(map(size, tops + bottoms)) + len(tops).bit_length()):
            log = sum((to_arb(top).lgamma() - to_arb(bottom).lgamma() for top, bottom in zip(tops, bottoms)), arb(0))
            if not problem.step:
                log += sum(n * to_arb(weight).log() for weight, n in zip(problem.weights, counts) if n)
            return log.exp()

    return Value.certified(enclose, lambda: _exact_probability(problem, counts))


def fixed_scale(N: int, unit: int, lead: int, idle: int) -> Value:
    """lead^idle/unit^N: a fixed baseline's scale when `idle` draws are sure to give the letter of weight `lead`."""
    scale = Value.of(unit) ** (idle - N)
    return scale * Value.of(mpq(lead, unit)) ** idle if idle else scale


def risings(start: int, step: int, count: int) -> list[mpz]:
    """1, start, start·(start + step), …, up to `count` factors.

    >>> [int(n) for n in risings(5, -1, 3)]
    [1, 5, 20, 60]
    """
    return list(accumulate((start + step * i for i in range(count)), mul, initial=mpz(1)))


def largest_counts(blocks: Iterable[Block]) -> dict[int, int]:
    """For each letter that occurs, its largest count in a block."""
    return dict(sorted(pair for block in blocks for pair in block))


def masses_from_moments(problem: Problem, moments: Mapping[Block, mpz]) -> dict[Block, mpq]:
    """Masses, from the window's sums of weight·Π n_x·(n_x - 1)·…, with a factor for each draw of the block.

    Given the type, a block has that product over N·(N - 1)·… as its probability; Bayes' rule does the rest.
    """
    (whole, step), longest = whole_weights(problem), max(map(block_size, moments))
    letter = {x: risings(whole[x], step, count) for x, count in largest_counts(moments).items()}
    prior, draws = risings(sum(whole), step, longest), risings(problem.N, -1, longest)
    masses = {}
    for block, moment in moments.items():
        m = block_size(block)
        masses[block] = mpq(moment * prior[m], math.prod((letter[x][count] for x, count in block), start=draws[m]))
    return masses
