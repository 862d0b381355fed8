"""A claim must have a value on the whole of its proof's scope."""

import pytest

import exactprob as ep


def verdict(name, claim, **sizes):
    return str(ep.prove(name, claim=claim, **sizes).verdicts[name])


@pytest.mark.parametrize(
    "part",
    [
        "abs(log(2 - N))",
        "0*log(2 - N)",
        "sqrt(N - 4)",
        "(N - 3)/(N - 3)",
        "(N - 4)^-2",
        "(N - 4)^(1/3)",
        "factorial(N - 4)",
        "binomial(N/2, 1)",
        "abs(Phiinv(3/N))",
        "abs(lgamma(N - 3))",
    ],
)
def test_a_part_with_no_value_somewhere_refutes_a_claim(part):
    assert verdict("coupling", f"3/N + {part}", m=3) == "refuted"


def test_a_pole_that_is_not_found_leaves_a_claim_undecided():
    assert verdict("coupling", "3/N + (N - 5000)^2/(N - 5000)^2", m=3) == "undecided"


@pytest.mark.parametrize(
    "claim", ["3/(N - 2)", "3/N + sqrt(N - 3)", "3/N + abs(log(N - 2))", "binomial(m, 2)/N", "3/N + 1/factorial(N - m)"]
)
def test_a_claim_needs_a_value_only_within_the_scope(claim):
    assert verdict("coupling", claim, m=3) == "holds"


def test_each_scope_is_its_proofs_own():
    assert verdict("uniform", "3/N + abs(log(2 - N))", m=3) == "refuted"
    assert verdict("tube", "2*epsilon*s/s") == "holds"
    assert verdict("tube", "2*epsilon^2/epsilon") == "refuted"
    assert verdict("tuning", "C/(N + 1)^2 + 0/log(N)") == "refuted"


def test_a_divisor_that_floats_take_for_zero_prints():
    model = ep.Model("Die(2)")
    formula = model.formula("1 + N/log(erf(30))")
    assert "N*log(erf(30))**(-1)" in str(formula)
    assert ep.Model("Die(2)", window=formula**2).at(1).value("log(epsilon)") > 1800
    assert "erf(30)" in str(model.value("1 + 1/log(erf(30))").sympy())


def test_a_report_is_true_only_if_its_claim_holds():
    assert ep.prove("coupling", m=3, claim="3/N") and not ep.prove("coupling", m=3, claim="2.99/N")
