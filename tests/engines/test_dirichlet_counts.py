"""Bounds on counts under a Dirichlet prior, at any N."""

import math
from collections import Counter
from itertools import product
from random import Random

import pytest
from conditions import plain_masses
from enclosures import check, masses_of
from gmpy2 import mpq
from problems import random_blocks, random_problem

from exactprob import budget
from exactprob.arithmetic import Ball, precision
from exactprob.engines import ENGINES, poisson_product
from exactprob.engines.dirichlet_counts import DirichletCounts
from exactprob.engines.engine import Cost
from exactprob.errors import Overrun
from exactprob.inversion.meter import Meter
from exactprob.inversion.poisson import Letter
from exactprob.model import Row, Sampling, reduced

HALVES = [mpq(j, 2) for j in range(1, 7)]


def dirichlet(shapes, N, bounds, rows=()):
    return reduced(N, Sampling.DIRICHLET, list(map(mpq, shapes)), rows, bounds).problem


def by_contours(shapes, N, bounds, bits=70):
    return DirichletCounts.of(Counter(Letter(mpq(a), *bound) for a, bound in zip(shapes, bounds)), N).mass(
        bits, Meter()
    )


def whole_shapes(shapes, N, bounds):
    """By inclusion and exclusion. A shape a is a cells: a count of c or more has c draws in its first i cells."""

    def tails(a, c):
        return [(math.comb(c + i - 2, i - 1), a - i + 1) for i in range(1, a + 1)] if c else [(1, a)]

    choices = [
        [(sign * ways, c, cells) for sign, c in ((1, lo), (-1, hi + 1)) for ways, cells in tails(a, c)]
        for a, (lo, hi) in zip(shapes, bounds)
    ]
    total = 0
    for choice in product(*choices):
        ways, starts, cells = zip(*choice)
        if sum(starts) <= N:
            total += math.prod(ways) * math.comb(N - sum(starts) + sum(cells) - 1, sum(cells) - 1)
    return mpq(total, math.comb(N + sum(shapes) - 1, sum(shapes) - 1))


def test_small_windows_and_their_blocks_agree_with_the_plain_sum(monkeypatch):
    monkeypatch.setattr(poisson_product, "_convolution_cost", lambda *_: Cost(math.inf))
    rng, cases = Random(3), 0
    while cases < 12:
        problem = random_problem(rng, step=1, rows=0, bounds=True, letters=rng.randint(3, 4), most=14)
        if ENGINES["poisson-product"].cost(problem, [()], 40):
            blocks, cases = random_blocks(rng, problem, 1), cases + 1
            masses = masses_of(problem, "poisson-product", blocks[1:], 40)
            for block, exact in plain_masses(problem, blocks).items():
                check(masses[block], exact, 30)


@pytest.mark.parametrize(
    ("shapes", "bounds"),
    [
        (HALVES, [(0, 1200)] * 6),
        ([mpq(1, 10**6), mpq(1, 3), mpq(5, 2)], [(0, 1500), (7, 1499), (100, 2000)]),
        ([mpq(201, 2), mpq(77, 3), 90], [(1000, 1100), (0, 3000), (0, 1400)]),
    ],
)
def test_fractional_shapes_agree_with_the_convolution(monkeypatch, shapes, bounds):
    monkeypatch.setattr(poisson_product, "_QUICK", math.inf)
    convolved, ball = (
        masses_of(dirichlet(shapes, 3000, bounds), "poisson-product")[()],
        by_contours(shapes, 3000, bounds),
    )
    with precision(200):
        assert ball.plain().contains(convolved)
        assert ball.plain().rel_accuracy_bits() > 60


@pytest.mark.parametrize(
    ("shapes", "N", "bounds"),
    [
        ([1, 2, 3, 1], 10**9, [(0, 4 * 10**8)] * 4),
        ([1, 2, 3], 10**20, [(10**18, 10**20), (5, 10**19), (0, 9 * 10**19)]),
        ([2, 2, 1, 1], 10**12, [(0, 10**12 // 3 - 1)] * 4),
        ([3, 1, 2], 3 * 10**9, [(10**9 - 50, 10**9 + 50), (10**9 - 2, 10**9 + 3), (0, 3 * 10**9)]),
    ],
)
def test_whole_shapes_agree_with_their_closed_form(shapes, N, bounds):
    check(masses_of(dirichlet(shapes, N, bounds), "poisson-product", bits=70)[()], whole_shapes(shapes, N, bounds), 60)


def test_twenty_like_letters_at_a_huge_N():
    k, N, most = 20, 10**15, 15 * 10**13
    ways = sum((-1) ** j * math.comb(k, j) * math.comb(N - j * (most + 1) + k - 1, k - 1) for j in range(7))
    mass = masses_of(dirichlet([1] * k, N, [(0, most)] * k), "poisson-product", bits=70)[()]
    check(mass, mpq(ways, math.comb(N + k - 1, k - 1)), 60)


@pytest.mark.parametrize(("shapes", "most"), [(HALVES, 10**9 - 10), ([mpq(601, 2), 200, 250], 8 * 10**8)])
def test_a_rare_escape_keeps_its_digits(shapes, most):
    """Past half of N only one count can escape, so the escapes are Beta-binomial tails that add up."""
    N, tails = 10**9, Ball.of(0)
    mass = masses_of(dirichlet(shapes, N, [(0, most)] * len(shapes)), "poisson-product", bits=70)[()]
    for a in shapes:
        tail = masses_of(dirichlet([sum(shapes) - a, a], N, (), [Row((0, 1), most + 1, N)]), "polya-tails")[()]
        with precision(200):
            tails -= Ball.of(tail)
    assert mass.centre == 1 and mass.offset.contains(tails.offset) and mass.offset.rel_accuracy_bits() > 60


def test_the_cheaper_route_is_taken():
    def takes_contours(shapes, N, bounds):
        problem = dirichlet(shapes, N, bounds)
        return poisson_product._route(problem, poisson_product._possible_counts(problem), 80)[1] is not None

    assert takes_contours(HALVES, 10**6, [(0, 400_000)] * 6)
    assert not takes_contours(HALVES, 1000, [(0, 400)] * 6)
    assert not takes_contours([10**7] * 6, 10**6, [(0, 167_000)] * 6)
    assert not takes_contours([1] * 30, 10**6, [(0, 60_000 + j**3) for j in range(30)])


def test_the_integrals_are_metered_near_their_estimate():
    problem = dirichlet(HALVES, 10**9, [(2 * 10**7, 10**9)] * 6)
    estimate = ENGINES["poisson-product"].cost(problem, [()], 128).seconds
    with budget.request(), budget.run(0, 3 * estimate):
        masses_of(problem, "poisson-product")
    with pytest.raises(Overrun), budget.request(), budget.run(0, estimate / 3):
        masses_of(problem, "poisson-product")


@pytest.mark.parametrize("N", [10**9, 10**15, 10**100])
def test_a_cancellation_past_any_memory_is_only_a_high_estimate(N):
    """The mass is near exp(-N/200), and the terms are near 1."""
    problem = dirichlet([N] * 4, N, [(0, N // 5), (0, 3 * N // 10), (0, 3 * N // 10), (0, N)])
    assert DirichletCounts.of(poisson_product._possible_counts(problem), N).work(80) > 10**6
