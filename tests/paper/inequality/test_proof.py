from fractions import Fraction

import pytest
from bounds_oracle import digits

import exactprob as ep
from exactprob import Value, Verdict
from exactprob.paper.inequality import Check, Choices, Terms

COIN = ep.Model.load("bernoulli")
DICE = ep.Model.load("brandeis")
HAIR = Fraction(1, 10**20)


def checked(change=lambda terms: None):
    """A window that holds a constant sequence, good types and bad ones."""
    horizon = ep.Model("Bernoulli(1/5)", "mean(x) >= 4/5", "N^(-1/2)").at(30)
    terms = Terms(horizon.law, Choices(2, Value.of(0.1)))
    change(terms)
    return Check(terms)


def scaled(owner, name, factor):
    method = getattr(owner, name)
    setattr(owner, name, lambda argument: method(argument) * factor)


FALSEHOODS = {
    "(6)": lambda terms, step, by: scaled(terms.window, "own_chance", 1 / by),
    "(6) lower": lambda terms, step, by: setattr(terms, "least_chance", step.true.most / by),
    "(8)": lambda terms, step, by: scaled(terms.window, "excess", step.ratio.most * by),
    "(10)": lambda terms, step, by: setattr(terms, "collisions", step.true.most * by),
    "good set": lambda terms, step, by: setattr(terms, "good_set_term", step.true.most * by),
    "Lemma 1": lambda terms, step, by: setattr(terms, "drift_bound", step.true.most * by),
    "transfer": lambda terms, step, by: setattr(terms, "transfer_term", step.true.most * by),
    "Lemma 2": lambda terms, step, by: setattr(terms, "least_chance", step.true.most * terms.C / by),
    "Lemma 3": lambda terms, step, by: setattr(terms, "bad_set_term", step.true.most * by),
    "(18)": lambda terms, step, by: setattr(terms, "good_set_term", step.true.most * by - terms.bad_mass),
    "(19)": lambda terms, step, by: setattr(terms, "master_bound", step.true.most * by),
    "Csiszár": lambda terms, step, by: setattr(terms, "csiszar_split", lambda _: step.true.most * by - terms.tv_window),
}


def test_every_step_has_a_falsehood():
    assert list(checked().steps) == list(FALSEHOODS)


@pytest.mark.parametrize("name", FALSEHOODS)
def test_a_step_is_refuted_by_a_hair_and_holds_by_a_hair(name):
    step = checked().steps[name]
    false, true = (checked(lambda terms, by=by: FALSEHOODS[name](terms, step, by)) for by in (1 - HAIR, 1 + HAIR))
    assert (false.steps[name].verdict, false.verdict, false.status) == (Verdict.REFUTED, Verdict.REFUTED, 1)
    assert not false
    assert true.steps[name].verdict is Verdict.HOLDS


def test_the_users_transfer_constant():
    assert COIN.at(50).check(5, C0=1).verdict is Verdict.VACUOUS
    check = COIN.at(50).check(5, C0=1 - HAIR)
    assert (check.named(Verdict.REFUTED), check.failed_constants) == (["Lemma 1", "Lemma 1 inner"], ["C0"])


def test_the_inner_half_of_lemma_1_can_fail_alone():
    # Near the uniform law, this projection moves faster at the window's edge than on average.
    horizon = ep.Model("Die(6)", "mean(x) = 3.8", "0.2").at(1000)
    assert horizon.check(1, C0=horizon.C0(), thorough=False).named(Verdict.REFUTED) == ["Lemma 1 inner"]


def test_the_users_bad_set_constant():
    horizon = ep.Model("Bernoulli(1/5)", "mean(x) >= 4/5").at(100)
    least = horizon.value("prob * exp(N * rate) * (N + 1)^2") ** -1
    assert horizon.check(2, C=least * (1 + HAIR), C0=1).verdict.holds
    check = horizon.check(2, C=least * (1 - HAIR), C0=1)
    assert (check.named(Verdict.REFUTED), check.failed_constants) == (["Lemma 2"], ["C"])


def test_lemma_3_is_refuted_where_the_bad_mass_is_out_of_reach():
    step = DICE.at(10**6).check(1, delta="1/sqrt(N)", C="10^-80").steps["Lemma 3"]
    assert not step.true.known
    assert step.verdict is Verdict.REFUTED


@pytest.mark.parametrize("N", [30, 10**12 + 20])
@pytest.mark.parametrize("m", [1, 2])
@pytest.mark.parametrize(
    "model",
    [
        COIN,
        ep.Model("Bernoulli(1/5)", "mean(x) = 4/5"),
        ep.Model("Bernoulli(1/5)", "mean(x) = 1"),
        ep.Model("Bernoulli(1/5)", "mean(x) = 1/4", "1/10"),
        ep.Model("Bernoulli(1/2)", "mean(x) = 1/2", "N^(-1/2)"),
        ep.Model("Bernoulli(1/5)", "mean(x) <= 1/2"),
        ep.Model("Die(1)"),
        ep.Model("Die(4)", ["freq(1) = 0", "mean(x) <= 3.9"]),
        ep.Model("Die(3)"),
        ep.Model("Die(3)", "mean(x) = 2"),
        ep.Model("Die(3)", "mean(x) = 17/7 + 1/2", "1/2"),
        ep.Model("Die(3)", "mean(x) = 2.1", "2"),
        ep.Model("Categorical(1/2, 0, 1/4, 1/4)", "freq(1) = 0"),
    ],
    ids=repr,
)
def test_equalities_are_never_undecided(model, m, N):
    check = model.at(N, max_cost=20).check(m)
    assert check.verdict.holds
    assert all(step.verdict.holds for step in check.steps.values())
    assert "undecided" not in str(check)


@pytest.mark.parametrize("N", [5000, 20_000, 10**6])
def test_a_deficit_far_below_its_first_enclosure(N):
    check = ep.Model("Proportional(1, 5*10^9)", "mean(x) >= 1.55").at(N).check(1)
    assert check.steps["Csiszár"].verdict is Verdict.HOLDS
    assert "undecided" not in str(check)


def test_a_single_type_at_exactly_delta_makes_18_an_equality():
    check = ep.Model("Bernoulli(1/5)", "mean(x) = 4/5", "1/sqrt(200)").at(5).check(1, delta="epsilon")
    assert check.verdict.holds
    assert check.steps["(18)"].true.most == check.steps["(18)"].bound.most
    assert check.steps["good set"].true.most == check.steps["good set"].bound.most


@pytest.mark.parametrize("delta", [None, "1/5", "best"])
def test_with_no_sum_in_reach_bounds_hold_the_truth(delta):
    horizon = ep.Model("Die(3)", "mean(x) = 2.5", "N^(-1/2)")
    rough, full = horizon.at(60, max_cost="1e-9").check(3, delta), horizon.at(60).check(3, delta)
    assert rough.verdict is full.verdict
    assert rough.steps["Csiszár"].verdict is None
    for name in "transfer", "Lemma 2", "Lemma 3", "(18)", "(19)":
        bounds, true = rough.steps[name].true, full.steps[name].true
        assert true.known
        assert not bounds.known or bounds.most.constant == 0
        assert digits(bounds.least) <= digits(true.most) <= digits(bounds.most), name
    assert "only part of the window" in str(rough)
    assert "given by proved bounds" in str(rough)


@pytest.mark.parametrize("m", [2, 3, 6])
def test_couplings_hold_the_distances_over_types(m):
    model = ep.Model("Die(3)", "mean(x) = 2.5", "N^(-1/2)")
    rough, full = (model.at(12, max_cost=cost).check(m).types for cost in ("1e-9", 1000))
    assert rough.coupled
    assert not full.coupled
    for counts in full.types:
        (own, centre), (true_own, true_centre) = (t.distances(counts, t.window.distance(counts)) for t in (rough, full))
        assert own.least <= true_own.most <= own.most
        assert centre().least <= true_centre().most <= centre().most


def test_sampled_types_lie_in_the_window_and_reach_its_ends():
    coin, dice = COIN.at(10**12).check(2).types, DICE.at(10**12).check(2).types
    assert {heads for _, heads in coin.types} == {8 * 10**11 - 10**6, 8 * 10**11 + 10**6}
    assert not dice.complete
    assert 1 < len(dice.good) < len(dice.types)
    for counts in dice.types:
        assert min(counts) >= 0
        assert sum(counts) == 10**12
        assert abs(sum(n * x for x, n in enumerate(counts, 1)) - 45 * 10**11) <= 10**6


def unmet(horizon):
    check = horizon.check(1, thorough=False)
    assert check.verdict.holds
    return [each.name for each in check.hypotheses if not each.met]


def test_hypotheses_are_listed_and_refute_nothing():
    assert [unmet(COIN.at(N)) for N in (4, 5)] == [unmet(DICE.at(N)) for N in (1296, 1297)] == [["rounding"], []]
    assert unmet(ep.Model("Categorical(1/2, 0, 1/2)", "mean(x) = 2.5", 0.5).at(20)) == ["(A2)", "(A4)"]
    assert unmet(ep.Model("Die(3)", "mean(x) > 2.5", 0.5).at(20)) == ["(A3)"]
    assert unmet(ep.Model("Die(3)", "mean(x) = 3", 0.5).at(20)) == ["(A4)"]


def test_a_check_needs_a_block_size():
    with pytest.raises(ep.InputError, match="block size"):
        COIN.at(25).check()


def test_the_dominant_term():
    horizon = COIN.at(100)
    found = [horizon.check(5, thorough=False, **choice).dominant for choice in ({}, {"delta": 0.1}, {"C0": 10})]
    assert found == ["good_set_term", "bad_set_term", "transfer_term"]
