"""Expectations, quantiles, distances and listings by each method, against the law of the counts."""

import re
from fractions import Fraction
from functools import cache

import event_trials
import mpmath
import oracle
import pytest
from commands import run

import exactprob as ep
from exactprob.engines import Cost
from exactprob.laws import ConditionedLaw, expectations

N = 20
PRIORS = {
    "Proportional(1, 2, 2, 3)": ([1, 2, 2, 3], 0),
    "Dirichlet(1/2, 2, 2, 1)": ([Fraction(1, 2), 2, 2, 1], 1),
    "Urn(6, 9, 9, 14)": ([6, 9, 9, 14], -1),
}


def total(counts, power=1):
    return sum(n * x**power for x, n in enumerate(counts, 1))


STATISTICS = {
    "entropy(freq)": lambda n: sum(c * mpmath.log(mpmath.mpf(N) / c) for c in n if c) / N,
    "distinct": lambda n: sum(map(bool, n)),
    "max(count)": max,
    "min(count)": min,
    "variance(x)": lambda n: mpmath.mpf(N * total(n, 2) - total(n) ** 2) / N**2,
    "sum_letters(x*(count = 3))": lambda n: total([c == 3 for c in n]),
    "-abs(sum(x) - 55)": lambda n: -abs(total(n) - 55),
    "sum(log(x))": lambda n: sum(c * mpmath.log(x) for x, c in enumerate(n, 1)),
}


@cache
def law_given_the_window(prior):
    law = {n: p for n, p in oracle.count_law(*PRIORS[prior], N).items() if total(n) >= 52}
    whole = sum(law.values())
    return {n: event_trials.number(p / whole) for n, p in law.items()}


@pytest.fixture(params=["listed", "not listed"])
def method(request, monkeypatch):
    """With so few types a listing would nearly always win."""
    seconds = 0 if request.param == "listed" else 100
    monkeypatch.setattr(ConditionedLaw, "listing_cost", lambda law, statistic: Cost(seconds))
    with mpmath.workdps(80):
        yield


@pytest.mark.parametrize("prior", PRIORS)
def test_expectations_and_quantiles(prior, method):
    horizon = ep.Model(prior, "sum(x) >= 52").at(N)
    for text, statistic in STATISTICS.items():
        law = [(statistic(n), p) for n, p in law_given_the_window(prior).items()]
        assert event_trials.agrees(horizon.expectation(text), mpmath.fdot(law), 12), text
        found = mpmath.mpf(horizon.quantile(text, 0.3).decimal(12))
        assert sum(p for t, p in law if t < found - 1e-9) < 0.3 <= sum(p for t, p in law if t < found + 1e-9), text


@pytest.mark.parametrize("prior", PRIORS)
def test_the_distance_to_the_normal_law(prior, method):
    sums = {}
    for n, p in law_given_the_window(prior).items():
        sums[total(n)] = sums.get(total(n), 0) + p
    expected = event_trials.normal_distance(list(sums.items()))
    assert event_trials.agrees(ep.Model(prior, "sum(x) >= 52").at(N).normal_kolmogorov("x"), expected, 15)


@pytest.mark.parametrize("prior", PRIORS)
def test_the_joint_law_of_two_sums(prior):
    law = {n: p for n, p in oracle.count_law(*PRIORS[prior], N).items() if N * total(n, 2) - total(n) ** 2 >= N**2}
    horizon = ep.Model(prior, "variance(x) >= 1").horizon(N, ep.engines.Planning(avoid=frozenset({"types"})))
    assert horizon.prob().exact() == sum(law.values())
    pairs = sum(p * n[0] * n[3] for n, p in law.items()) / (N * (N - 1))
    assert horizon.block(1, 4).exact() == pairs / sum(law.values())
    assert "joint-law" in str(horizon.explain())


def test_moments_at_a_huge_horizon():
    horizon = ep.Model("Proportional(1, 2, 3)").at(10**15)
    assert horizon.expectation("chi2").exact() == 2
    assert horizon.expectation("variance(x)").exact() == Fraction(5, 9) * (1 - Fraction(1, 10**15))


def test_a_quantile_at_a_huge_horizon_takes_a_few_sums():
    horizon = ep.Model("Proportional(3, 1, 4, 1, 5, 9)").at(10**30)
    t = horizon.quantile("sum(x)", 0.975).exact()
    assert len(horizon.law.plans) <= 8
    assert horizon.conditional(f"sum(x) < {t}") < 0.975 <= horizon.conditional(f"sum(x) <= {t}")


def test_a_quantile_on_a_tie():
    coin = ep.Model("Bernoulli(1/2)").at(10**12 + 1)
    found = [coin.quantile("sum(x)", p).exact() for p in (0, "1/2", "1/2 + 10^-40", 1)]
    assert found == [0, 5 * 10**11, 5 * 10**11 + 1, 10**12 + 1]


JEFFREYS = "'Dirichlet(1/2, 1/2, 1/2, 1/2)'"


def test_a_listing_is_refused_soon_past_the_horizon_that_it_names():
    model = ep.Model("Die(6)", "mean(x^2)^2 - mean(x)^2 >= 200")
    with pytest.raises(ep.LimitError, match="up to about") as refusal:
        model.at(10**9, max_cost=0.1).prob().decimal()
    fitting = int(re.search(r"about (\d+)", str(refusal.value))[1])
    assert 0 < model.at(fitting, max_cost=0.1).prob() < 1
    with pytest.raises(ep.LimitError):
        model.at(fitting * 3 // 2, max_cost=0.1).prob().decimal()


@pytest.mark.parametrize("query", ["conditional(kl >= 10/N)", "expectation(kl)", "normal_kolmogorov(x)"])
def test_the_command_line_finds_a_horizon_that_fits(query):
    def asked(N):
        return run(f"value '{query}' --prior 'Proportional(1, 2, 3, 4, 5)' -N {N} --max-cost 0.2")

    fitting = int(re.search(r"up to about (\d+)", asked(10**9).err)[1])
    assert (asked(fitting).status, asked(3 * fitting).status) == (0, 3)


@pytest.mark.parametrize(
    ("queries", "model"),
    [
        ("'quantile(kl, 0.95)'", "'Die(6)'"),
        ("'quantile(sum(x), 0.3)'", JEFFREYS),
        ("'conditional(mean(x) >= 3.2)'", f"{JEFFREYS} --where 'mean(x) >= 3'"),
        ("prob 'posterior_sd(1)' 'block(1, 2, 3)'", f"{JEFFREYS} --where 'mean(x) >= 3'"),
        ("'weight(1)'", "'Dirichlet(1/2, 1/2, 1/2, 1/2)/2 + Dirichlet(1/2, 1/2, 1/2, 1/3)/2' --where 'mean(x) >= 3'"),
    ],
)
def test_a_request_of_several_sums_fits_at_the_horizon_that_is_advised(queries, model):
    def asked(N):
        return run(f"value {queries} --prior {model} -N {N} --max-cost 0.3")

    fitting = re.search(r"a smaller N, (up to about|such as) (\d+)", asked(10**6).err)[2]
    assert asked(fitting).status == 0


def test_a_search_gives_no_advice_that_holds_for_one_of_its_sums_alone():
    die = ep.Model("Die(6)", ["mean(x) >= 4", "mean(x^2) <= 18"])
    with pytest.raises(ep.LimitError, match="; try a smaller N, or raise"):
        die.at(2000, max_cost=0.1).quantile("count(1)", 0.9)
    with pytest.raises(ep.LimitError, match="; try a smaller N, or raise"):
        ep.Model("Die(6)").at(10**6, max_cost=0.5).quantile("kl", 0.95).decimal()


def test_a_quantile_on_a_grid_pays_for_no_digits_that_its_probes_do_not_need():
    horizon = ep.Model("Dirichlet(3.5, 5.5, 2.5, 4.5, 6.5)").at(10**6, max_cost=3)
    found = horizon.quantile("sum(x)", 0.9).exact()
    below, at = (horizon.conditional(f"sum(x) <= {level}") for level in (found - 1, found))
    assert below.decimal(7, round="down") < "0.9000000" <= at.decimal(7, round="down")


def test_the_mean_of_an_extreme_count_is_refused_before_any_sum():
    horizon = ep.Model("Die(6)").at(10**8, max_cost=1)
    with pytest.raises(ep.LimitError, match="the mean of an extreme count"):
        horizon.expectation("max(count)").decimal()
    assert not horizon.law.plans


@pytest.mark.parametrize("text", ["kl", "entropy(freq)"])
def test_a_quantile_of_zero_takes_no_bisection(text):
    horizon = ep.Model("Die(6)").at(60)
    assert horizon.quantile(text, "6^-60").exact() == 0
    assert len(horizon.law.plans) <= 4


def test_no_smaller_horizon_is_advised_where_none_fits():
    refusal = run("value prob --prior 'Die(6)' --where 'kl >= 0.1' -N 1000 --max-cost 1e-9").err
    assert refusal.rstrip().endswith("s; raise the limit with --max-cost")


def test_a_power_of_zero_hides_no_undefined_value():
    with pytest.raises(ep.InputError, match="no value"):
        ep.Model("Die(3)").at(4).expectation("(count(1)/count(2))^0").decimal()


def test_a_refusal_names_a_horizon_that_fits():
    model = ep.Model("Die(5)", "kl*max(freq) >= 0.01")
    with pytest.raises(ep.LimitError, match="up to about") as refusal:
        model.at(10**6, max_cost=1).prob().decimal()
    assert 0 < model.at(int(re.search(r"about (\d+)", str(refusal.value))[1]), max_cost=1).prob() < 1


@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize(
    "statistic",
    [
        "abs(sum(x) - 52)",
        "max(sum(x) - 55, 0)^2",
        "min(count(1), count(2), 4)",
        "count(2)*(sum(x) >= 54)",
        "abs(abs(count(1) - count(3)) - 2)*count(4)",
    ],
)
def test_a_piecewise_polynomial_has_the_mean_of_its_listing(prior, statistic, monkeypatch):
    model = ep.Model(prior, "count(4) >= 3")
    listed = model.at(N).expectation(statistic).exact()
    monkeypatch.setattr(expectations, "QUICK_LISTING", 0)
    monkeypatch.delattr(expectations, "_by_listing")
    assert model.at(N).expectation(statistic).exact() == listed


def test_the_mean_deviation_of_a_coin_is_de_moivres_at_any_horizon():
    coin = ep.Model("Bernoulli(1/2)").at(10**12)
    assert coin.expectation("abs(count(1) - N/2)").decimal() == coin.value("N/2*binomial(N, N/2)/2^N").decimal()
