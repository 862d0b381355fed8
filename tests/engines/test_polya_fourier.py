"""Digits for urns and Dirichlet priors on three or more letters."""

import random

import oracle
import pytest
from enclosures import check
from flint import arb
from gmpy2 import mpq
from problems import random_blocks, random_problem

from exactprob import budget
from exactprob.arithmetic import Ball, Value, endpoints, precision
from exactprob.engines import polya_fourier, polya_recurrence, polya_residues, polya_tails, three_letters
from exactprob.engines.planner import Planning, plans
from exactprob.inversion.blocks import origin, starts_of
from exactprob.inversion.layout import lay_out
from exactprob.inversion.plans.polya import PolyaLattice
from exactprob.model import Problem, Row


def urn(N, balls, g, lo, hi):
    return Problem(N, -1, tuple(map(mpq, balls)), (Row(g, lo, hi),))


def enclosed(problem, bits):
    return Ball.of(polya_fourier.ENGINE.solve(problem, [()], bits).masses[()])


def bounds(ball):
    return [ball.centre + end for end in endpoints(ball.offset)]


@pytest.mark.parametrize(("rows", "count"), [(1, 30), (2, 10)])
def test_small_urns_agree_with_the_oracle_when_starved(rows, count):
    rng, checked = random.Random(0), 0
    while checked < count:
        problem, bits = random_problem(rng, step=-1, rows=rows, span=5 - rows), rng.randint(2, 6)
        blocks = random_blocks(rng, problem, count=1)
        if polya_fourier.ENGINE.cost(problem, blocks, bits):
            for block, ball in polya_fourier.ENGINE.solve(problem, blocks, bits).masses.items():
                lo, hi = bounds(Ball.of(ball))
                assert lo <= mpq(oracle.window_mass(problem, block)) <= hi, (problem, block, bits)
            checked += 1


@pytest.mark.parametrize(
    "problem",
    [
        urn(600, [500, 700, 400], (0, 1, 2), 560, 570),
        urn(600, [500, 700, 400], (0, 1, 2), 900, 900),
        urn(600, [500, 700, 400], (0, 1, 2), 200, 1200),
        urn(600, [500, 700, 400], (0, 1, 2), 0, 100),
        urn(500, [900, 1, 900], (0, 1, 2), 451, 451),
        urn(400, [10**18, 10**17, 10**18, 10**16], (0, 2, 3, 7), 0, 500),
        urn(900, [10**6, 600, 200], (0, 1, 2), 1, 1800),
    ],
)
def test_larger_urns_agree_with_the_recurrence(problem):
    masses, scale = polya_recurrence.ENGINE.solve(problem, [()], None)
    truth = masses[()] * Value.of(scale).rational()
    for bits in (2, 50):
        lo, hi = bounds(enclosed(problem, bits))
        assert lo <= truth <= hi and (hi - lo) * 2 ** (bits - 4) <= min(truth, 1 - truth)


def test_symmetry_gives_one_half_for_a_huge_urn():
    N = 10**18 + 1
    lo, hi = bounds(enclosed(urn(N, [N, 2 * N, 2 * N, N], (0, 1, 2, 3), 0, 3 * N // 2), 64))
    assert lo <= mpq(1, 2) <= hi and hi - lo < mpq(1, 2**62)


@pytest.mark.parametrize("N", [10**15, 10**60])
def test_a_lone_third_ball_reduces_to_two_letters(N):
    K, s = 10 * N, 4 * N // 10
    with budget.request(), budget.run(0, 1):
        ball = enclosed(urn(N, [K, 1, K], (0, 1, 2), 0, s), 50)
    with precision(400):
        drawn = arb(N) / (2 * K + 1)
        rests = [urn(N - 1, [K, K], (0, 1), 0, (s - 1) // 2), urn(N, [K, K], (0, 1), 0, s // 2)]
        first, second = (polya_tails.ENGINE.solve(rest, [()], 100).masses[()].plain() for rest in rests)
        assert ball.plain().overlaps(drawn * first + (1 - drawn) * second) and ball.plain().rel_accuracy_bits() > 45


def test_the_planner_uses_it_for_huge_urns():
    plan = plans(urn(10**12, [10**12] * 3, (0, 1, 2), 0, 10**12), [()], 128, Planning())[0]
    assert (plan.engine.name, plan.cost.seconds < 1) == ("polya-fourier", True)


def dirichlet(N, shapes, *rows):
    return Problem(N, 1, tuple(map(mpq, shapes)), tuple(Row(*row) for row in rows))


def exact_masses(engine, problem, blocks):
    masses, scale = engine.solve(problem, blocks, None)
    return [masses[block] * Value.of(scale).rational() for block in blocks]


BLOCKS = [(), ((1, 1),), ((0, 3), (2, 1))]


@pytest.mark.parametrize("rows", [1, 2])
def test_small_dirichlet_priors_agree_with_the_oracle_when_starved(rows):
    rng = random.Random(rows)
    for _ in range(24 // rows**2):
        problem = random_problem(rng, step=1, rows=rows, span=4 - rows, letters=4, most=9)
        problem = problem._replace(weights=tuple(rng.choice([3, 10, 100]) + shape for shape in problem.weights))
        blocks = random_blocks(rng, problem, count=1)
        if len(problem.weights) > 2:
            for block, ball in polya_fourier.ENGINE.solve(problem, blocks, rng.randint(2, 6)).masses.items():
                check(ball, oracle.window_mass(problem, block))


@pytest.mark.parametrize(
    ("shapes", "row"),
    [
        (["21/2", "41/3", 12], ((0, 1, 2), 330, 600)),
        (["21/2", "41/3", 12], ((0, 1, 2), 300, 300)),
        (["21/2", "41/3", 12], ((0, 1, 2), 0, 12)),
        (["1/9", 30, "71/2", 20], ((0, 2, 3, 7), 1000, 1100)),
        ([10**9, 10**12, "1001/2"], ((0, 1, 5), 0, 304)),
        ([300, "401/2", 300], ((0, 1, 2), 100, 600)),
    ],
)
def test_fractional_shapes_agree_with_the_recurrence(shapes, row):
    problem = dirichlet(300, shapes, row)
    masses = polya_fourier.ENGINE.solve(problem, BLOCKS, 60).masses
    for block, truth in zip(BLOCKS, exact_masses(polya_recurrence.ENGINE, problem, BLOCKS)):
        check(masses[block], truth, 28)


@pytest.mark.parametrize(("lo", "hi"), [(20, 40), (19, 19), (0, 2)])
def test_whole_shapes_at_a_huge_N_agree_with_residues(lo, hi):
    unit = 10**17
    problem = dirichlet(10 * unit, [9, 14, 11, 8], ((0, 1, 2, 4), lo * unit, hi * unit))
    masses = polya_fourier.ENGINE.solve(problem, BLOCKS, 70).masses
    for block, truth in zip(BLOCKS, exact_masses(polya_residues.ENGINE, problem, BLOCKS)):
        check(masses[block], truth, 38)


def test_two_constraints_on_a_posterior_agree_with_the_sum_of_tails():
    problem = dirichlet(10**4, ["301/2", "401/2", "201/2"], ((0, 1, 2), 9000, 2 * 10**4), ((0, 1, 4), 0, 13600))
    reference = Ball.of(three_letters.ENGINE.solve(problem, [()], 80).masses[()]).plain()
    mass = enclosed(problem, 60).plain()
    assert mass.overlaps(reference) and min(mass.rel_accuracy_bits(), reference.rel_accuracy_bits()) > 30


def test_the_planner_uses_it_for_a_posterior_at_any_N():
    problem = dirichlet(10**12, ["41/2"] * 6, (tuple(range(6)), 3 * 10**12, 5 * 10**12))
    plan = plans(problem, [()], 80, Planning())[0]
    assert (plan.engine.name, plan.cost.seconds < 1) == ("polya-fourier", True)


@pytest.mark.parametrize("shape", [mpq(1, 10**30), 10**400])
def test_a_shape_too_extreme_to_lay_out_is_left_to_the_other_engines(shape):
    problem = dirichlet(10**4, [30, 40, 50, shape], ((0, 1, 2, 3), 23_000, 29_000))
    assert polya_fourier.ENGINE.cost(problem, [()], 80) is None
    assert plans(problem, [()], 80, Planning())


def test_short_blocks_share_a_run_when_a_shape_has_a_long_denominator():
    """A rational that stands for a real shape has one."""
    problem = dirichlet(10**6, [20 + mpq(1, 3**70), 30, 25], ((0, 1, 2), 1_100_000, 2_000_000))
    starts = dict(zip(BLOCKS, starts_of(BLOCKS, problem.N, [problem.rows[0].g])))
    with precision(200):
        layout = lay_out(problem, starts, (), PolyaLattice(problem, origin(problem), 20))
    assert list(layout.places) == BLOCKS
