"""The generating function that the exact engines share.

The shapes a are the weights of a Dirichlet prior, or minus the weights of an urn, and A is their sum. With
F = ∏ (1 - t·z^g[x])^(-a[x]) and u[x] = t·z^g[x] / (1 - t·z^g[x]), the *moment* of a block c is the sum over
the window of the coefficients of [t^N] F·∏ u[x]^c[x]. Up to a known factor, it is the mass of the block.
"""

import math
from collections.abc import Mapping
from functools import cache

from gmpy2 import comb, divexact, fac, mpq, mpz, remove

from exactprob.arithmetic import Rational, Value, rising, to_arb
from exactprob.model import Block, Problem, block_size
from exactprob.sums.engine import Masses
from exactprob.sums.exact.weights import log2_binomial, whole_weights


def shapes_after(problem: Problem, block: Block = ()) -> list[mpq]:
    counts = dict(block)
    return [problem.step * weight + counts.get(x, 0) for x, weight in enumerate(problem.weights)]


def common_unit(problem: Problem) -> mpz:
    """An integer that makes ∏ multisets(a[x] + c[x], n[x]) whole, for all integers c and all n with Σ n <= N.

    With q the shapes' denominator, it is q^N times the part of N! that is made of q's primes. No other prime is
    needed, because a binomial coefficient of a p-adic integer is a p-adic integer.
    """
    N, rest = problem.N, abs(whole_weights(problem)[1])
    unit, p = mpz(rest) ** N, 2
    while p <= min(rest, N):
        rest, divides = remove(rest, p)
        if divides:
            unit *= mpz(p) ** sum(N // p**i for i in range(1, N.bit_length()))
        p += 1
    return unit


def binomial(top: int, count: int) -> mpz:
    """C(top, count), for 0 <= count <= top. GMP's own takes quadratic time for a count below top/16."""
    count = min(count, top - count)
    return (
        comb(top, count) if count < 1000 or top < 16 * count else divexact(rising(top, count, -1).numerator, fac(count))
    )


def multisets(shape: mpq, n: int, unit: Rational = 1) -> mpz:
    """unit·[t^n] (1 - t)^(-shape), which must be whole.

    >>> multisets(mpq(1, 2), 2, 16), multisets(mpq(-4), 3)
    (mpz(6), mpz(-4))
    """
    if shape.denominator > 1:
        product = rising(shape, n)
        return divexact(product.numerator * (unit // product.denominator), fac(n))
    top = shape.numerator + n - 1 if shape > 0 else -shape.numerator
    return unit * binomial(top, n) * (1 if shape > 0 else (-1) ** (n % 2))


def term_bits(problem: Problem) -> float:
    """About the bits of common_unit·multisets(A, N), which bounds every coefficient."""
    N, q = problem.N, abs(whole_weights(problem)[1])
    total = math.ceil(sum(problem.weights)) + N * (problem.step > 0)
    return log2_binomial(total, min(N, total - N)) + (N * (math.log2(q) + 0.8) if q > 1 else 0) + 8


def masses_of(problem: Problem, moments: Mapping[Block, Rational], unit: Rational, *, outside: bool = False) -> Masses:
    """The masses, from ±unit times the moments of the window or, with `outside`, of its complement."""
    N, weight = problem.N, sum(problem.weights)
    total = cache(lambda: abs(multisets(problem.step * weight, N, unit)))
    factor = cache(lambda m: rising(weight, m, problem.step) / rising(N, m, -1))
    masses = {block: abs(moment) * factor(block_size(block)) for block, moment in moments.items()}
    if outside:
        masses = {block: total() - mass for block, mass in masses.items()}
    return Masses(masses, Value.certified(lambda bits: 1 / to_arb(total()), lambda: mpq(1, total())))
