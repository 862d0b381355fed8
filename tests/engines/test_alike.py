"""The engines for letters that are all alike."""

import math
from collections import Counter
from random import Random

import pytest
from conditions import plain_masses, random_condition
from enclosures import check, holds
from gmpy2 import mpq
from problems import fixed, random_blocks

from exactprob import Model
from exactprob.arithmetic import Value
from exactprob.engines import ENGINES, Planning, WindowSums, fourier_dual, partition_sums, partitions
from exactprob.engines.alike import Alike
from exactprob.engines.planner import plans
from exactprob.laws.shortcuts import window_sums
from exactprob.model import Sampling, letter_sums, reduced
from exactprob.model.conditions import SumCondition
from exactprob.model.escapes import some_count_outside
from exactprob.model.letter_sums import LetterSum
from exactprob.model.terms import General


def random_alike(rng, whole=False):
    while True:
        k, step = rng.randint(3, 5), rng.choice(list(Sampling))
        weight = {0: mpq(1, k), 1: mpq(rng.randint(1, 7), rng.choice([1, 2, 9])), -1: mpq(rng.randint(1, 5))}[step]
        N = rng.randint(2, min(11, int(k * weight)) if step < 0 else 11)
        wavy = LetterSum((General(lambda n: n * n % 5, known_unit=rng.choice([None, 1])),) * k)
        statistics = [rng.choice([None, None, None, wavy]) for _ in range(rng.choice([1, 1, 1, 2, 3]))]
        sums = [random_condition(rng, [weight] * k, step, N, each) for each in statistics]
        bounds = [(rng.choice([0, 0, 1]), rng.randint(N // k, N))] * k if rng.random() < 0.3 else ()
        problem = reduced(N, step, [weight] * k, (), bounds, sums).problem
        if problem and problem.sums and Alike.of(problem) and (not whole or all(each.unit for each in sums)):
            return problem


def by_partitions(problem, blocks):
    masses, scale = ENGINES["partitions"].solve(problem, blocks, None)
    return {block: Value.of(scale).rational() * masses[block] for block in blocks}


@pytest.mark.parametrize("spare_bits", [64, -6])
def test_partitions_agree_with_the_plain_sum_for_any_middle_and_any_keys(monkeypatch, spare_bits):
    rng, plan = Random(spare_bits), partitions._plan.__wrapped__
    monkeypatch.setattr(partition_sums, "SPARE_BITS", spare_bits)
    monkeypatch.setattr(partitions, "_plan", lambda alike: plan(alike)._replace(middle=rng.randint(0, 6)))
    for _ in range(70):
        problem = random_alike(rng)
        blocks = random_blocks(rng, problem, 2, 3)
        assert by_partitions(problem, blocks) == plain_masses(problem, blocks)


def test_ties_need_the_error_of_the_keys(monkeypatch):
    statistic = letter_sums.kl(fixed(1, 1, 1, 1), 9)
    tied = [statistic.compared("=", statistic.exact(counts)) for counts in [(4, 2, 2, 1), (5, 3, 1, 0), (3, 3, 2, 1)]]
    problems = [reduced(9, Sampling.FIXED, fixed(1, 1, 1, 1), (), (), [each]).problem for each in tied]
    monkeypatch.setattr(partitions, "_plan", partitions._plan.__wrapped__)
    assert all(by_partitions(each, [()]) == plain_masses(each) for each in problems)
    verdict = partition_sums._Field.verdict
    monkeypatch.setattr(partition_sums._Field, "verdict", lambda field, total: bool(verdict(field, total)))
    assert not any(by_partitions(each, [()]) == plain_masses(each) for each in problems)


def test_the_dual_agrees_with_the_plain_sum(monkeypatch):
    rng = Random(3)
    monkeypatch.setattr(fourier_dual, "_FEWEST_LETTERS", 0)
    for _ in range(25):
        problem = random_alike(rng, whole=True)
        if len(problem.sums) == 1 and ENGINES["fourier-dual"].cost(problem, [()], 50):
            check(ENGINES["fourier-dual"].solve(problem, [()], 50).masses[()], plain_masses(problem)[()], 35)


@pytest.mark.parametrize(("sampling", "weight"), [(0, mpq(1, 8)), (1, mpq(1, 3)), (1, mpq(5)), (-1, mpq(40))])
def test_unlikely_counts_need_their_bound(sampling, weight):
    problem = reduced(
        120, Sampling(sampling), [weight] * 8, (), (), [letter_sums.distinct(8).compared(">=", 7)]
    ).problem
    exact = WindowSums(problem, Planning("subsets")).prob.rational()
    mass, escape = fourier_dual.enclosure(Alike.of(problem), -2, 40)
    assert holds(mass + escape.union(0), exact)
    assert not holds(mass, exact)


def partitions_of(N, largest):
    if not N:
        yield ()
    for part in range(min(N, largest), 0, -1):
        yield from ((part, *rest) for rest in partitions_of(N - part, part))


def unlisted(k, N, *sums, bounds=(), engine=None):
    problem = reduced(N, Sampling.FIXED, [mpq(1, k)], (), bounds, sums, (k,)).problem
    return window_sums(problem, Planning(engine), []).prob if problem else Value(0)


def test_letters_past_listing_agree_with_a_sum_over_partitions():
    rng, k, N = Random(4), 2**70, 12
    shapes = list(partitions_of(N, N))

    def at(statistic, parts):
        term = statistic.terms[0]
        return sum((term.exact(n) for n in parts), term.exact(0) * (k - len(parts)))

    def chance(parts):
        repeats = math.prod(map(math.factorial, [*parts, *Counter(parts).values()]))
        return mpq(math.perm(k, len(parts)) * math.factorial(N), repeats * k**N)

    statistics = [letter_sums.kl([mpq(1, k)], N), letter_sums.chi2([mpq(1, k)], N), letter_sums.distinct(1)]
    for _ in range(30):
        sums = [
            SumCondition.of(each.terms, rng.choice(["=", "<=", ">=", ">", "!="]), at(each, rng.choice(shapes[-20:])))
            for each in rng.sample(statistics, rng.choice([0, 1, 1, 2]))
        ]
        sums += [some_count_outside([(0, rng.randint(1, 3))])] if not sums or rng.random() < 0.3 else []
        most = rng.choice([3, 5, N, N])
        kept = [parts for parts in shapes if parts[0] <= most and all(each.admits(at(each, parts)) for each in sums)]
        value, exact = unlisted(k, N, *sums, bounds=[(0, most)]), sum(map(chance, kept))
        assert value.decimal() == Value(exact).decimal()
        assert value.rational() == exact


def test_a_collision_among_a_million_draws_has_one_value_by_every_route():
    k, N = 2**64, 10**6
    pairs = mpq(math.comb(N, 2), k)
    crowded = unlisted(k, N, some_count_outside([(0, 1)]))
    assert pairs - pairs**2 / 2 < crowded < pairs
    divergence = letter_sums.kl([mpq(1, k)], N).compared(">", Value(mpq(k, N)).log())
    assert unlisted(k, N, divergence).decimal(25) == crowded.decimal(25)
    assert unlisted(k, N, letter_sums.distinct(1).compared("<", N)).decimal(25) == crowded.decimal(25)


@pytest.mark.parametrize(
    ("name", "k", "N", "event"),
    [
        ("partitions", 20, 60, "kl >= 1/4"),
        ("fourier-dual", 1000, 2000, "chi2 >= 1100"),
        ("subsets", 100, 500, "distinct <= 95"),
        ("subsets", 100, 10**9, "distinct <= 95"),
    ],
)
def test_the_planner_picks_each_engine_somewhere(name, k, N, event):
    (part,) = Model(f"Die({k})", event).at(N).law.parts
    assert plans(part.reduction.problem, [()], 80, Planning())[0].engine.name == name
