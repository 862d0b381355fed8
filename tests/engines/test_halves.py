"""Meeting in the middle, against a sum over all types in fractions, whose statistics are compared in whole numbers."""

import operator
from functools import cache
from itertools import combinations, pairwise
from math import comb, factorial, prod
from random import Random
from typing import NamedTuple

import oracle
import pytest
from enclosures import check, problem_of
from gmpy2 import mpq
from oracle import RELATIONS

from exactprob import Model
from exactprob.arithmetic import Ball, Value, endpoints
from exactprob.engines import ENGINES, Planning, WindowSums, halves, planner
from exactprob.errors import LimitError
from exactprob.model import Row, Sampling, letter_sums, reduced
from exactprob.model.letter_sums import LetterSum
from exactprob.model.terms import General
from exactprob.separable.enclosure import by_route
from exactprob.separable.plans.routes import SidePlanner
from exactprob.separable.question import Chernoff, Route, RunPlan, Tilt


@cache
def all_types(N, k):
    return [
        tuple(b - a - 1 for a, b in pairwise((-1, *bars, N + k - 1))) for bars in combinations(range(N + k - 1), k - 1)
    ]


def chance(sampling, weights, counts):
    def rising(start, count):
        return prod((start + int(sampling) * i for i in range(count)), start=mpq(1))

    N = sum(counts)
    return prod(map(rising, weights, counts)) / rising(sum(weights), N) * factorial(N) / prod(map(factorial, counts))


def random_statistic(rng, sampling, weights, N):
    """A statistic, and a rising function of it that is rational."""
    k = len(weights)
    law = [weight / sum(weights) for weight in weights]
    whole = [rng.choice([1, 2, 3, 4, 6, 9]) for _ in law]
    spread = [rng.choice([0, 1, -3, 10**25, 10**60 + 1, mpq(1, 7)]) for _ in law]
    tables = [[mpq(rng.randint(-3, 3), rng.choice([1, 2])) for _ in range(N + 1)] for _ in law]
    tiny = mpq(1, 10**50)
    return rng.choice(
        [
            (letter_sums.kl(law, N), lambda c: prod((n / p) ** n for n, p in zip(c, law))),
            (letter_sums.tv(law, N), lambda c: sum(abs(n - N * p) for n, p in zip(c, law))),
            (letter_sums.chi2(law, N), lambda c: sum(n * n / p for n, p in zip(c, law))),
            (letter_sums.entropy(k, N), lambda c: -prod(n**n for n in c)),
            (letter_sums.distinct(k), lambda c: -c.count(0)),
            (letter_sums.log_type_prob(sampling, weights, N), lambda c: chance(sampling, weights, c)),
            (letter_sums.linear_sum([Value.of(x).log() for x in whole]), lambda c: prod(map(pow, whole, c))),
            (
                letter_sums.linear_sum([Value.of(2).sqrt() * x for x in whole]),
                lambda c: sum(map(operator.mul, whole, c)),
            ),
            (letter_sums.linear_sum(spread), lambda c: sum(map(operator.mul, spread, c))),
            (
                LetterSum(tuple(General(lambda n, table=table: table[n] + tiny * n * n) for table in tables)),
                lambda c: sum(table[n] + tiny * n * n for table, n in zip(tables, c)),
            ),
        ]
    )


class Case(NamedTuple):
    problem: object
    merged: dict
    types: dict
    """The probability of each type in the event."""
    prior: tuple


def random_case(rng):
    k = rng.randint(2, 6)
    N = rng.randint(1, (0, 0, 40, 22, 11, 7, 6)[k])
    sampling = rng.choice(list(Sampling))
    weights = [mpq(rng.choice(sizes)) for sizes in [rng.choice([[1], [1, 2], [1, 2, 3, 7, 1000]])] * k]
    if sampling == Sampling.FIXED:
        weights = [weight / sum(weights) for weight in weights]
    else:
        factor = -(-N // k) + rng.randint(0, 2) if sampling == Sampling.URN else mpq(rng.randint(1, 5), 2)
        weights = [weight * factor for weight in weights]
    types = {counts: mass for counts in all_types(N, k) if (mass := chance(sampling, weights, counts))}
    statistic, rank = random_statistic(rng, sampling, weights, N)
    seen, other = (rng.choice([rng.choice(list(types)), min(types, key=rank), max(types, key=rank)]) for _ in range(2))
    first, second = rng.choice(list(RELATIONS)), rng.choice(list(RELATIONS))
    condition = statistic.compared(first, statistic.exact(seen))
    kept = {counts for counts in types if RELATIONS[first](rank(counts), rank(seen))}
    if rng.random() < 0.4:
        join = rng.choice([operator.and_, operator.or_])
        condition = join(condition, statistic.compared(second, statistic.exact(other)))
        kept = join(kept, {counts for counts in types if RELATIONS[second](rank(counts), rank(other))})
    rows, bounds = [], []
    for _ in range(rng.choice([0, 0, 1, 2])):
        g = tuple(rng.randint(-2, 3) for _ in weights)
        centre = sum(map(operator.mul, g, seen))
        rows.append(Row(g, centre - rng.choice([0, 0, 2, 99]), centre + rng.choice([0, 0, 3])))
        kept = {counts for counts in kept if rows[-1].lo <= sum(map(operator.mul, g, counts)) <= rows[-1].hi}
    if rng.random() < 0.2:
        bounds = [(n - rng.randint(0, 4), n + rng.randint(0, 4)) for n in seen]
        kept = {counts for counts in kept if all(lo <= n <= hi for n, (lo, hi) in zip(counts, bounds))}
    problem, merged = reduced(N, sampling, weights, rows, bounds, [condition])
    return Case(problem, merged, {counts: types[counts] for counts in kept}, (sampling, weights))


def cases(seed, count):
    rng = Random(seed)
    while count:
        case = random_case(rng)
        if case.problem and case.problem.sums:
            count -= 1
            yield rng, case


def holds(enclosure, truth):
    ball = Ball.of(enclosure)
    if ball.offset.rad() > 1e9:
        return ball.offset.contains(0)
    lo, hi = endpoints(ball.offset)
    return lo <= truth - ball.centre <= hi


@pytest.mark.parametrize("seed", range(3))
def test_both_engines_agree_with_the_sum_over_types(seed):
    for rng, (problem, merged, types, (_, weights)) in cases(seed, 30):
        prob = sum(types.values())
        x = rng.randrange(len(weights))
        block = ((merged[x], 1),)
        after = sum(mass * counts[x] for counts, mass in types.items()) / mpq(problem.N) * sum(weights) / weights[x]
        truths = {(): prob, block: after}
        assert ENGINES["halves"].exactly.solve(problem, list(truths), None).masses == truths
        bits = rng.choice([2, 30, 80, 200])
        for each, mass in ENGINES["halves"].solve(problem, list(truths), bits).masses.items():
            assert holds(mass, truths[each])
            assert not truths[each] or Ball.of(mass).offset.rad() * 2 ** (bits - 28) <= float(truths[each])
        assert WindowSums(problem, Planning()).empty == (not types)


def absurd_plan(rng, question):
    def tilt(size):
        return Tilt(mpq(rng.uniform(-size, size)), tuple(mpq(rng.uniform(-size, size)) for _ in question.rows))

    k = len(question.weights)
    starts = [rng.randint(-3, question.N + 3) for _ in range(k)]
    theta = mpq(rng.choice([-1, 0, 1, 5]), 2 ** rng.choice([10, 16, 100, 110]))
    return RunPlan(
        tuple(range(start, start + rng.randint(0, 3)) for start in starts),
        tilt(2 ** rng.choice([0, 16, 108])),
        tilt(rng.choice([0, 3])),
        rng.choice([None, Chernoff(theta, tilt(2), rng.choice([0, 6, 40]))]),
        tuple(rng.randrange(k) for _ in range(k)),
        rng.randint(0, k),
        rng.choice([None, 1, 60, 130]),
        rng.random() < 0.7,
        10**7,
    )


@pytest.mark.parametrize("seed", range(3))
def test_any_plan_encloses_the_truth(seed):
    for rng, (problem, _, types, _) in cases(100 + seed, 40):
        if planner := halves._planner(problem):
            for _ in range(4):
                segment = rng.randint(0, len(problem.sums[0].cuts))
                route = Route(segment, absurd_plan(rng, planner.question), absurd_plan(rng, planner.question))
                mass = by_route(planner.keys, route, lambda bits: halves._linear_mass(problem, bits))  # noqa: B023
                assert holds(mass, sum(types.values())), route


def sums_of(N, law, condition, rows=(), sampling=Sampling.FIXED):
    return WindowSums(reduced(N, sampling, law, rows, (), [condition]).problem, Planning("halves"))


def in_proportion(*weights):
    return [mpq(weight, sum(weights)) for weight in weights]


@pytest.mark.parametrize("sampling", Sampling)
@pytest.mark.parametrize("level", ["1", "5/4", "3/2"])
def test_truncated_tails_keep_their_digits(sampling, level):
    """√2 times whole values has the event of one row, which the other engines sum."""
    N, values = 800, (0, 1, 3, 5)
    weights = in_proportion(9, 6, 3, 1) if sampling == Sampling.FIXED else [mpq(200 * w) for w in (9, 6, 3, 1)]
    root, least = Value.of(2).sqrt(), int(mpq(level) ** 2 * N)
    condition = letter_sums.linear_sum([root * x for x in values]).compared(">=", root * (least - mpq(1, 2)))
    by_row = WindowSums(reduced(N, sampling, weights, [Row(values, least, 5 * N)]).problem, Planning()).prob
    sums, opposite = (sums_of(N, weights, each, sampling=sampling) for each in (condition, condition.complement()))
    assert sums.prob.decimal(15) == by_row.decimal(15) == (1 - opposite.prob).decimal(15)
    assert len(sums.plans) == len(opposite.plans) == 1


def test_long_fractions_stay_exact():
    N, law = 3000, in_proportion(1, 2)
    condition = letter_sums.chi2(law, N).compared(">", 4)
    truth = 1 - mpq(sum(comb(N, n) * 2 ** (N - n) for n in range(1000 - 51, 1000 + 52)), 3**N)
    problem = reduced(N, Sampling.FIXED, law, [], (), [condition]).problem
    assert ENGINES["halves"].exactly.solve(problem, [()], None).masses[()] == truth


def test_a_tail_of_300_digits_and_its_complement():
    """Only a type with one letter has this divergence."""
    N, law = 700, in_proportion(1, 1, 1)
    condition = letter_sums.kl(law, N).compared(">=", Value.of(3).log())
    truth = (3 * Value.of(3) ** -N).decimal(20)
    assert sums_of(N, law, condition).prob.decimal(20) == truth
    assert (1 - sums_of(N, law, condition.complement()).prob).decimal(20) == truth


def test_an_event_past_the_greatest_value_is_empty_and_its_complement_certain():
    law = in_proportion(1, 2, 3, 4)
    condition = letter_sums.kl(law, 200).compared(">", Value.of(10).log())
    assert sums_of(200, law, condition).empty
    assert sums_of(200, law, condition.complement()).prob.ball(80) == 1


def test_half_a_billion_tied_permutations_are_cheap():
    counts, law = tuple(range(12)), in_proportion(*[1] * 12)
    statistic = LetterSum((General(lambda n: Value.of(2).log() * 13 ** min(n, 12)),) * 12)
    ties = statistic.compared("=", statistic.exact(counts))
    problem = reduced(66, Sampling.FIXED, law, [], [(0, 11)] * 12, [ties]).problem
    truth = factorial(12) * chance(Sampling.FIXED, law, counts)
    assert WindowSums(problem, Planning("halves")).prob.decimal(20) == Value.of(truth).decimal(20)


def test_work_out_of_reach_is_refused_at_once():
    law = in_proportion(*range(1, 10))
    for N in 10**6, 10**30:
        with pytest.raises(LimitError, match="would take an estimated"):
            sums_of(N, law, letter_sums.chi2(law, N).compared(">=", 15)).prob.decimal()


def test_the_limit_of_cost_reaches_the_sum_of_the_rows(monkeypatch):
    limits = []

    def recorded(problem, planning):
        limits.append(planning.max_cost)
        return WindowSums(problem, planning)

    monkeypatch.setattr(halves, "WindowSums", recorded)
    model = Model("Proportional(1, 2, 3, 4)", ["kl >= 1/100", "mean(x) >= 3"])
    model.at(60, engine="halves", max_cost=777).prob().decimal()
    assert set(limits) == {777}


@pytest.mark.parametrize("sampling", list(Sampling))
@pytest.mark.parametrize("window", [(0, 7_000_000), (6_000_000, 9_000_000), (8_000_000, 10**9), (2_753_481, 2_753_481)])
def test_a_wide_row_is_taken_as_a_letter_sum(sampling, window):
    weights = [mpq(w, 14 if sampling == Sampling.FIXED else 1) for w in (5, 3, 2, 1, 3)]
    rows = [Row((0, 162_603, 397_575, 1_436_183, 2_193_303), *window), Row((0, 1, 1, 0, 1), 1, 6)]
    problem = reduced(8, sampling, weights, rows).problem
    blocks = [(), ((1, 1),)]
    _, (masses, _) = planner.solve(problem, blocks, 80, Planning("halves"))
    for block in blocks:
        check(masses[block], oracle.window_mass(problem, block))


def test_the_planner_meets_in_the_middle_for_a_wide_row_at_a_modest_N():
    problem = problem_of([1] * 6, 300, ((32761, 195364, 430336, 1144900, 1468944, 2226064), 0, 916390 * 300))
    plan = planner.plans(problem, [()], 80, Planning())[0]
    assert plan.engine.name == "halves" and plan.cost.seconds < 2


@pytest.mark.parametrize("prior", ["Dirichlet(1/2, 9/2, 1/2, 5/2, 2, 5/2)", "Urn(324, 648, 324, 216, 756, 648)"])
def test_three_decimals_at_a_small_N_fit_a_low_limit(prior):
    model = Model(prior, "mean([3.336, 2.282, 7.389, 3.794, 0.205, 8.997]) >= 4.5")
    assert 0 < model.at(108, max_cost=1).prob() < 1
    by_halves, by_steps = (model.at(12, engine=name).prob().decimal() for name in ("halves", "polya-stepping"))
    assert by_halves == by_steps


def test_a_wide_row_that_is_quickly_summed_is_not_planned_in_halves():
    problem = problem_of([1] * 4, 30, ((0, 17, 400, 901), 0, 9000))
    assert problem.has_wide_row
    assert "halves" not in {plan.engine.name for plan in planner.plans(problem, [()], 80, Planning())}


def test_a_vast_sum_is_priced_without_its_saddle_point(monkeypatch):
    monkeypatch.setattr(SidePlanner, "_chernoff", None)
    law, N = in_proportion(*range(1, 9)), 10**9
    problem = sums_of(N, law, letter_sums.kl(law, N).compared(">=", mpq(1, 1000))).problem
    assert halves.estimate(problem, [()], 80).seconds > 10**6


def test_a_far_corner_is_in_reach_at_a_large_N():
    model = Model("Die(8)", "sum(sqrt(x)) > (N - 1)*sqrt(8) + sqrt(7) - 1/100")
    digits = model.at(10**9, engine="halves").prob().decimal()
    assert digits == ((10**9 + 1) / Value(8) ** 10**9).decimal()
