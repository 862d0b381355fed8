from random import Random

from enclosures import holds, masses_of, problem_of
from flint import arb

from exactprob.arithmetic import Value, precision
from exactprob.engines import Planning, WindowSums, fourier_slope
from exactprob.laws.shortcuts import window_sums
from exactprob.model import letter_sums


def wide_problem(rng, N):
    weights, top = [rng.randint(1, 9) for _ in range(3)], rng.randint(10**8, 10**9)
    g = 0, rng.choice([rng.randrange(top), top // 3 + 1, 1, top - 1]), top
    edge = sum(rng.choices(g, rng.choice([weights, weights, (1, 1, 1), (1, 2, 9)]), k=N))
    ends = rng.choice([(0, edge), (edge, N * top), (edge, edge + top // rng.choice([1, 50]))])
    return problem_of(weights, N, (g, *ends))


def by_tails(problem, blocks=()):
    return masses_of(problem, "three-letters", blocks, 150)


def test_masses_agree_with_the_sum_of_tails():
    rng, blocks = Random(1), [((1, 2),)]
    for _ in range(6):
        problem = wide_problem(rng, 3000)
        masses, reference = masses_of(problem, "fourier-slope", blocks, 50), by_tails(problem, blocks)
        for block, mass in masses.items():
            with precision(200):
                assert (mass - reference[block]).sign() is None
            assert mass.offset.rel_accuracy_bits() > 40


def test_the_types_outside_the_strip_need_their_bound():
    rng, missed = Random(2), 0
    for _ in range(8):
        problem = wide_problem(rng, 100)
        coarse, error = fourier_slope.coarsened(problem, 1)
        exact, near = (WindowSums(each, Planning()).prob.rational() if each else 0 for each in (problem, coarse))
        assert holds(error * arb(0, 1), exact - near)
        missed += exact != near
    assert missed > 3


def test_logarithms_on_three_letters_agree_with_inversion_on_the_counts():
    N, plans = 10**12, []
    condition = letter_sums.linear_sum([Value(x).log() for x in (1, 2, 3)]).compared(">=", N * 4 // 5)
    sums = window_sums(
        problem_of([2, 3, 5], N, ((0, 1, 2), 1, 2 * N))._replace(rows=(), sums=(condition,)), Planning(), plans
    )
    other = window_sums(sums.problem, Planning("fourier-counts"), [])
    assert sums.prob.decimal(8) == other.prob.decimal(8)
    assert plans[0].engine.name == "fourier-slope"


def test_a_window_with_no_likely_type_is_left_to_other_engines():
    narrow, wide = (
        problem_of([7, 8, 1], 169796, ((0, 82297, 87623), 9427834310, 9427834310 + by)) for by in (1, 10**5)
    )
    assert fourier_slope.ENGINE.cost(narrow, [()], 400) is None
    assert fourier_slope.ENGINE.cost(wide, [()], 400)
