"""One limit of cost bounds all the work of a request."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from problems import fixed

import exactprob as ep
from exactprob import budget
from exactprob.engines import Cost, planner
from exactprob.engines.engine import Engine
from exactprob.inversion.meter import Meter
from exactprob.model import Problem, Row
from exactprob.prices import ball_work

DIE = ep.Model("Die(6)", "sum(x) >= 4*N")
N = 10**6
SEVERAL = " + ".join(f"at(prob, N={N + i})" for i in range(10))


def one_sum():
    with budget.request():
        DIE.at(N).prob().decimal()
        return budget.spent()


def test_a_stopped_run_costs_only_what_it_counted():
    with budget.request():
        with pytest.raises(ep.LimitError), budget.run(estimate=5, allowance=1):
            Meter().spend(0.75 / ball_work(53))
            Meter().spend(0.75 / ball_work(53))
        assert budget.spent() == pytest.approx(0.75, rel=0.1)
    assert budget.spent() == 0


def test_types_are_counted_as_they_are_summed():
    problem = Problem(300, 0, fixed(1, 2, 3, 4), (Row((0, 1, 3, 7), 0, 900),))
    with pytest.raises(ep.LimitError, match="more work"), budget.run(estimate=0, allowance=0.01):
        planner.ENGINES["types"].solve(problem, [()], None)


def test_an_inner_run_has_no_more_than_the_outer_one():
    with budget.run(estimate=0, allowance=1), budget.run(estimate=0, allowance=100):
        assert budget.limit() == 1


@pytest.mark.parametrize("query", [SEVERAL, f"sup(prob, N={N}..{N + 9})"])
def test_sums_that_fit_one_by_one_are_refused_together(query):
    [refused] = ep.sweep(DIE, query, N, max_cost=4 * one_sum())
    assert refused.status == 3 and "past the limit of" in refused.note
    [answered] = ep.sweep(DIE, query, N, max_cost=40 * one_sum())
    assert answered.decimal


def test_each_point_of_a_sweep_is_a_request():
    options = {"N": f"{N}..{N + 9}", "max_cost": 2 * one_sum()}
    alone = list(ep.sweep(DIE, "prob", **options))
    with ThreadPoolExecutor(2) as executor:
        assert alone == list(ep.sweep(DIE, "prob", executor=executor, **options))
    assert all(answer.decimal for answer in alone)
    assert ep.check(DIE, "prob <= 1/2", **options)


def test_each_use_of_a_value_is_a_request():
    values = [DIE.at(N + i, max_cost=2 * one_sum()).prob() for i in range(6)]
    with pytest.raises(ep.LimitError, match="past the limit of"):
        sum(values[:3]).decimal()
    assert all(value.decimal() for value in values[3:])


@pytest.mark.parametrize(("max_cost", "fits"), [(0.5, False), (90, False), (110, True)])
def test_work_past_its_estimate_goes_as_far_as_the_limit(monkeypatch, max_cost, fits):
    fourier = planner.ENGINES["fourier"]

    def laborious(*problem):
        budget.charge(100)
        return fourier.solve(*problem)

    engine = Engine("fourier", False, lambda *_: Cost(0.01), laborious)
    monkeypatch.setattr(planner, "ENGINES", {"fourier": engine})
    prob = DIE.at(N, max_cost=max_cost).prob()
    if fits:
        assert 0 < prob < 1
    else:
        with pytest.raises(ep.LimitError, match=f"more work than was estimated.*limit of {max_cost} s"):
            prob.decimal()


@pytest.mark.parametrize(
    ("work", "ending"),
    [
        (1.5, "would go past the limit of 1 s; raise the limit with --max-cost"),
        (500, "needs 500 s or more, past the limit of 1 s; raise the limit with --max-cost"),
        (3.15e10, "needs 1000 years or more, past the limit of 1 s"),
    ],
)
def test_a_stopped_run_says_how_far_to_raise_the_limit(monkeypatch, work, ending):
    engine = Engine("fourier", False, lambda *_: Cost(0.01), lambda *_: budget.expect(work))
    monkeypatch.setattr(planner, "ENGINES", {"fourier": engine})
    with pytest.raises(ep.LimitError, match=f"{ending}$"):
        DIE.at(N, max_cost=1).prob().decimal()


def test_a_verdict_needs_no_more_than_a_few_digits_do():
    model = ep.Model("Dirichlet(3.5, 5.5, 2.5, 4.5, 6.5)", "mean(x) <= 3.1")
    with pytest.raises(ep.LimitError):
        model.at(N, max_cost=0.5).prob().decimal(15)
    prob = model.at(N, max_cost=0.5).prob()
    assert (prob < 0.5, prob < 0.2) == (True, False)


def test_a_verdict_under_a_dirichlet_prior_is_priced_as_fifteen_digits_are():
    def estimate(use):
        with pytest.raises(ep.LimitError) as refusal:
            use(ep.Model("Dirichlet(3.5, 5.5, 2.5, 4.5, 6.5)", "mean(x) <= 3.1").at(N, max_cost=1e-6).prob())
        return float(re.search(r"estimated (\S+) s", str(refusal.value))[1])

    assert estimate(lambda prob: prob.ball(80)) < 2 * estimate(lambda prob: prob.decimal(15))
