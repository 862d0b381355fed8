"""Every ball under a fixed baseline holds the exact mass at any precision, and is tight when it has the bits."""

import math
import random

import mpmath
import oracle
import pytest
from enclosures import check, check_close, masses_of, multinomial, problem_of
from flint import fmpz_poly
from gmpy2 import mpq
from problems import random_blocks, random_problem

from exactprob import budget
from exactprob.engines import ENGINES
from exactprob.engines.engine import SPARE_BITS
from exactprob.engines.planner import Planning, plans
from exactprob.engines.window import WindowSums
from exactprob.errors import LimitError
from exactprob.inversion import row_masses
from exactprob.inversion.sieve import Sieve
from exactprob.model import Row

POISSON = ["poisson-fourier", "poisson-product"]


DIE = range(1, 7)


def one_row_masses(problem, blocks):
    """From the coefficients of a power of the generating polynomial."""
    ((g, lo, hi),), unit = problem.rows, math.lcm(*(int(w.denominator) for w in problem.weights))
    base = sum(fmpz_poly([0] * a + [int(w * unit)]) for a, w in zip(g, problem.weights))
    powers = {}
    for block in blocks:
        n, shift = problem.N - sum(c for _, c in block), sum(g[x] * c for x, c in block)
        law = powers[n] = powers.get(n) or (base**n).coeffs()
        yield mpq(int(sum(law[max(lo - shift, 0) : max(hi - shift + 1, 0)])), unit**n)


@pytest.mark.parametrize(
    ("name", "shape", "count"),
    [
        ("fourier", {"rows": 1}, 60),
        ("fourier", {"rows": 2, "span": 3}, 40),
        ("fourier", {"rows": 3, "span": 2, "letters": 4, "most": 7}, 20),
        ("fourier", {"rows": 1, "bounds": True, "letters": 3}, 20),
        ("fourier-counts", {"rows": 1, "span": 10**6, "letters": 3}, 25),
        *((name, {"rows": 0, "bounds": True, "letters": 4, "most": 9}, 15) for name in POISSON),
    ],
)
def test_small_problems_agree_with_the_oracle_at_any_precision(name, shape, count):
    rng, checked = random.Random(count), 0
    for _ in range(count):
        problem = random_problem(rng, step=0, **{"most": 9} | shape)
        blocks, bits = random_blocks(rng, problem, count=2), rng.choice([2, 3, 5, 9, 20, 64, 128])
        if ENGINES[name].cost(problem, blocks, bits):
            masses, checked = masses_of(problem, name, blocks[1:], bits), checked + 1
            three_axes = min(len(problem.all_rows()), len(problem.weights) - 1) >= 3
            aim = max(bits - SPARE_BITS, 20) if three_axes else bits
            for block in blocks:
                check(masses[block], oracle.window_mass(problem, block), bits >= 20 and aim - 12)
    assert checked > count / 2


@pytest.mark.parametrize("digits", [7, 12, 16, 21])
def test_the_bits_that_three_axes_give_up_seldom_cost_a_second_run(digits):
    """These numbers of digits leave a Value the fewest bits to spare."""
    runs = []
    for N in range(10**12, 10**12 + 8):
        rows = ((0, 1, 2, 3), 2 * N, 3 * N), ((0, 1, 0, 1), 0, 2 * N // 5), ((0, 0, 0, 1), 0, N // 4)
        sums = WindowSums(problem_of([1] * 4, N, *rows), Planning(engine="fourier"))
        sums.prob.decimal(digits)
        runs += sums.plans
    assert 8 <= len(runs) <= 10


@pytest.mark.parametrize("seed", range(30))
def test_skewed_laws_and_long_blocks_agree_with_polynomial_powers(seed):
    rng, problem = random.Random(seed), None
    while not (problem and problem.rows):
        weights = [mpq(rng.randint(1, 9), 10 ** rng.choice([0, 0, 0, 1, 3])) for _ in range(rng.randint(2, 5))]
        g, N = [rng.randint(0, 9) for _ in weights], rng.choice([60, 400])
        centre = sum(rng.choices(g, [rng.random() ** rng.choice([1, 20]) + 1e-9 for _ in g], k=N))
        reach = [0, 1, math.isqrt(N), N, 9 * N]
        problem = problem_of(weights, N, (g, centre - rng.choice(reach), centre + rng.choice(reach)))
    blocks, bits = random_blocks(rng, problem, longest=rng.choice([2, N])), rng.choice([2, 30, 128])
    masses = masses_of(problem, blocks=blocks[1:], bits=bits)
    for block, exact in zip(blocks, one_row_masses(problem, blocks)):
        check(masses[block], exact, bits > 2 and bits - 12)


def test_every_block_of_a_batch_has_relative_accuracy():
    problem = problem_of([1, 2, 1], 300, ((0, 1, 2), 380, 400))
    blocks = [tuple((x, c) for x, c in ((0, 200 - j), (2, j)) if c) for j in range(201)]
    masses, exact = masses_of(problem, blocks=blocks), list(one_row_masses(problem, blocks))
    assert 0 in exact
    for block, mass in zip(blocks, exact):
        check(masses[block], mass, 118)


def test_a_thousand_digits():
    problem = problem_of([1] * 6, 700, (DIE, 3100, 3170))
    check(masses_of(problem, bits=3400)[()], *one_row_masses(problem, [()]), 3390)


@pytest.mark.parametrize(
    ("weights", "g", "counts"),
    [
        ([4, 1], (0, 1), [2 * 10**17, 8 * 10**17]),
        ([4, 1], (0, 1), [10**100 - 3, 3]),
        ([10**21, 1], (0, 1), [25 * 10**21, 0]),
        ([1, 1, 1], (0, 3, 5), [10**30, 1, 1]),
        ([1, 2, 3], (0, 1, 1000), [0, 0, 10**18]),
    ],
)
def test_a_window_of_one_type_at_huge_N(weights, g, counts):
    s = sum(a * n for a, n in zip(g, counts))
    check_close(masses_of(problem_of(weights, sum(counts), (g, s, s)))[()], multinomial(weights, counts))


def test_two_equations_on_a_sublattice_at_huge_N():
    weights, counts = [1, 2, 3], [5 * 10**17, 10**17 + 1, 7 * 10**16]
    rows = [(g, s, s) for g in ((0, 7, 30), (4, 19, 2)) for s in [sum(a * n for a, n in zip(g, counts))]]
    check_close(masses_of(problem_of(weights, sum(counts), *rows))[()], multinomial(weights, counts))


def test_a_nearly_periodic_law_needs_its_side_peak():
    N, weights = 10**10, [10**12, 3, 10**12]
    for s in (3 * N // 2, 3 * N // 2 + 1):
        types = [(N - j - (s - j) // 2, j, (s - j) // 2) for j in range(s % 2, 80, 2)]
        with mpmath.workdps(150):
            reference = sum(multinomial(weights, counts) for counts in types)
        check_close(masses_of(problem_of(weights, N, ((0, 1, 2), s, s)))[()], reference)


def test_a_half_line_at_the_mean():
    N = 2 * 10**18
    with mpmath.workdps(150):
        reference = (1 + multinomial([1, 1], [N // 2] * 2)) / 2
    check_close(masses_of(problem_of([1, 1], N, ((0, 1), N // 2, N)))[()], reference)


def test_a_nearly_certain_window_keeps_the_digits_of_its_complement():
    N = 10**6
    masses = masses_of(problem_of([1, 1], N, ((0, 1), 3, N)))
    for block, n, missing in ((), N, 3), (((1, 1),), N - 1, 2):
        assert masses[block].centre == 1
        with mpmath.workdps(150):
            check_close(masses[block].offset, -mpmath.ldexp(sum(math.comb(n, j) for j in range(missing)), -n))


@pytest.mark.parametrize(
    ("problem", "names", "bits"),
    [
        (problem_of([1, 2, 3], 10**13, ((0, 123457, 10**6), 0, 4 * 10**18)), ["fourier", "fourier-counts"], 50),
        (problem_of([2, 3, 3], 10**5, each=(25100, 37600)), ["fourier", *POISSON], 64),
        (problem_of([1] * 64, 10**6, each=(0, 15900)), POISSON, 128),
        (problem_of([1] * 1000, 10**5, each=(80, 101)), POISSON, 128),
    ],
)
def test_independent_methods_agree_past_the_reach_of_exact_ones(problem, names, bits):
    first, *others = (masses_of(problem, name, bits=bits)[()] for name in names)
    assert all(mass.overlaps(first) and mass.rel_accuracy_bits() > bits - 10 for mass in (first, *others))


def test_one_run_serves_the_window_and_every_letter():
    N = 10**12
    sums = WindowSums(problem_of([1] * 6, N, (DIE, 9 * N // 2 - 10**6, 9 * N // 2 + 10**6)), Planning())
    sums.prob.decimal(digits=30)
    ratios = [float(sums.ratios([((x, 1),)])[0].decimal(digits=30)) for x in range(6)]
    assert sum(ratios) == pytest.approx(6) and [plan.engine.name for plan in sums.plans] == ["fourier"]


def test_the_estimate_hardly_grows_with_N_and_skips_other_priors():
    problems = [problem_of([1] * 6, N, (DIE, 4 * N, 5 * N)) for N in (10**4, 10**100)]
    small, huge = (ENGINES["fourier"].cost(problem, [()], 128).seconds for problem in problems)
    assert huge < 5 * small
    urn = problems[0]._replace(sampling=-1, bounds=((0, 9000),) * 6)
    assert all(
        engine.cost(urn, [()], 128) is None
        for engine in map(ENGINES.get, ["fourier", "fourier-counts", "hoeffding", "poisson-fourier", "poisson-product"])
    )


def test_many_prices_at_a_modest_N_are_sieved(monkeypatch):
    rng, sieve, calls = random.Random(0), Sieve.cells, []
    monkeypatch.setattr(Sieve, "cells", lambda *arguments: calls.append(1) or sieve(*arguments))
    # The odd prices are rare, so there is a side peak to find.
    g = [2 * a for a in rng.sample(range(400), 30)] + [1, 333]
    problem = problem_of([50] * 30 + [1, 1], 100, (g, 43000, 43000))
    check(masses_of(problem, bits=64)[()], *one_row_masses(problem, [()]), 56)
    assert calls


@pytest.mark.parametrize("kind", ["sixteen decimals", "reciprocals"])
def test_huge_spans_against_the_saddle_point(kind):
    """The chance of one sum is its saddle-point term, up to a relative error of order 1/N."""
    rng, k, N = random.Random(1), 40, 10**70
    unit = math.lcm(*range(1, k + 1))
    g = [unit // x if kind == "reciprocals" else rng.randrange(unit) for x in range(1, k + 1)]
    s = N * sum(g) // k
    with mpmath.workdps(150):
        variance = mpmath.mpf(k * sum(a * a for a in g) - sum(g) ** 2) / k**2
        mass = masses_of(problem_of([1] * k, N, (g, s, s)))[()]
        check_close(mass, 1 / mpmath.sqrt(2 * mpmath.pi * N * variance))
    modest = problem_of([1] * k, 10**6, (g, 10**6 * sum(g) // k, 10**6 * unit))
    assert abs(masses_of(modest)[()] - 0.5) < 0.001


def test_rows_that_do_not_matter_add_no_dimension():
    N = 10**9
    alone = problem_of([1] * 20, N, (range(20), 11 * N, 19 * N))
    bounded = WindowSums(problem_of([1] * 20, N, (range(20), 11 * N, 19 * N), each=(0, N // 5)), Planning())
    assert bounded.prob.ball(128).overlaps(masses_of(alone)[()]) and bounded.prob.ball(128).rel_accuracy_bits() > 110


def test_a_negligible_tail_is_bounded_and_not_summed(monkeypatch):
    problem = problem_of([1, 1], 400, ((0, 1), 130, 330))
    invert, summed = row_masses.invert, []
    monkeypatch.setattr(row_masses, "invert", lambda *a, **k: summed.append(a[0].rows) or invert(*a, **k))
    blocks = [(), ((1, 1),)]
    for bits in 2, 64:
        masses = masses_of(problem, blocks=blocks[1:], bits=bits)
        for block, exact in zip(blocks, one_row_masses(problem, blocks)):
            check(masses[block], exact, bits - 12)
    assert set(summed) == {(Row((0, 1), 0, 129),)}


@pytest.mark.parametrize(
    "problem",
    [
        problem_of([1, 2, 3], 10**6, ((0, 1, 2), 15 * 10**5, 2 * 10**6)),
        problem_of([10**9, 10**9, 1], 3000, ((0, 1, 500), 1700, 10**6)),
        problem_of([3, 1, 4, 1, 5], 2000, ((0, 99, 450, 725, 1999), 25 * 10**5, 10**7)),
        problem_of([1, 1, 1, mpq(1, 10**6)], 300, ((0, 1, 2, 9), 350, 2700), ((0, 1, 0, 0), 0, 80)),
    ],
)
def test_the_estimate_is_near_the_metered_work(problem):
    with budget.request() as account:
        masses_of(problem)
    assert 1 / 4 < account.spent / ENGINES["fourier"].cost(problem, [()], 128).seconds < 3


def test_work_far_past_the_estimate_is_refused():
    problem = problem_of([1, 2, 3], 2000, ((0, 123456789, 10**9), 8 * 10**11, 9 * 10**11))
    with pytest.raises(LimitError, match="more work than was estimated"), budget.run(1, allowance=30):
        masses_of(problem)


WIDE_ROW = (0, 1414213562, 2718281828, 3141592653), 25 * 10**15, 10**17


@pytest.mark.parametrize(
    ("name", "problem"),
    [
        ("fourier-counts", problem_of([1, 2, 3, 4], 10**7, WIDE_ROW, ((0, 1, 0, 0), 0, 10**6))),
        ("fourier-slope", problem_of([1, 2, 3], 10**18, ((0, 3**60, 2**96), 2**96 * 8 * 10**17, 10**50))),
        ("poisson-fourier", problem_of([1] * 64, 10**12, each=(0, 10**12 // 64 + 200_000))),
        ("poisson-product", problem_of([1] * 6, 10**7, each=(0, 10**7 // 6 + 500))),
    ],
)
def test_each_special_engine_is_clearly_the_cheapest_somewhere(name, problem):
    best, second, *_ = plans(problem, [()], 80, Planning())
    assert best.engine.name == name and 4 * best.cost.seconds < second.cost.seconds


def test_rows_of_a_huge_index_are_priced_without_finding_their_cones():
    rng, N = random.Random(0), 10**30
    forms = [[rng.randint(0, 10**6) for _ in DIE] for _ in range(5)]
    levels = [sum(x * value for x, value in zip(DIE, g)) * N // 21 for g in forms]
    problem = problem_of([1] * 6, N, *((g, level, level + 10) for g, level in zip(forms, levels)))
    assert ENGINES["fourier"].cost(problem, [()], 80).seconds > 100


def test_hundreds_of_side_peaks_are_listed_by_their_lattice():
    """Each prime from 11 to 19 divides one denominator alone, which gives φ many peaks."""
    N, unit = 7000, math.lcm(*range(1, 21))
    problem = problem_of([1] * 20, N, ([unit // x for x in range(1, 21)], N * unit // 5, N * unit))
    estimate = ENGINES["fourier"].cost(problem, [()], 80).seconds
    with budget.run(estimate, allowance=3 * estimate):
        mass = masses_of(problem, bits=80)[()]
    assert estimate < 1 and mass.overlaps(masses_of(problem, "fourier-counts", bits=4)[()])
