"""The master inequality (19) in symbols, its assembly from its parts, and Corollary 1."""

import sympy
from sympy import exp, log, sqrt

from exactprob.symbolic.certificates import Argument, at_most, equal
from exactprob.symbolic.expressions import C0, C, Expr, N, delta, epsilon, k, m, shown

COLLISIONS = m * (m - 1) / (2 * N)
_HEIGHT = C * (N + 1) ** (2 * k)

TERMS = {
    "good_set_term": m * delta + COLLISIONS,
    "bad_set_term": _HEIGHT * exp(-2 * N * delta**2),
    "transfer_term": C0 * m * epsilon,
}
CONSTANTS = {"bad_set_term": C, "transfer_term": C0}
"""The constant of which a term is a multiple."""
MASTER_BOUND = sympy.Add(*TERMS.values())

TUNED_DELTA = sqrt((k + 1) * log(N + 1) / N)
BEST_DELTA = sqrt(-sympy.LambertW(-(m**2) / (4 * N * _HEIGHT**2), -1, evaluate=False) / (4 * N))
BEST_BAD_SET_TERM = m / (4 * N * delta)
"""The bad-set term at the δ where the bound's slope is 0."""

_TUNED_TERM = C / (N + 1) ** 2
_ORDER = (1 + C + C0 + sqrt(2) * sqrt(k + 1)) * (m * epsilon + m * sqrt(log(N) / N) + m**2 / N)


def tuning(statement: Expr = _TUNED_TERM) -> Argument:
    """Corollary 1's δ makes the bad-set term equal to the statement."""
    term = TERMS["bad_set_term"].xreplace({delta: TUNED_DELTA})
    # Over one base the exponents add up, where they would otherwise be separate atoms.
    powers = sympy.powsimp(term.replace(exp, lambda x: (N + 1) ** sympy.expand(x / log(N + 1))))
    claim = f"at δ² = (k+1)·log(N+1)/N, the bad-set term is {shown(statement).text}"
    return Argument(claim, "all N, k and C", [equal("C·(N+1)^(2k)·exp(-2Nδ²) is as stated", powers, statement)])


def order(statement: Expr = _ORDER) -> Argument:
    """At Corollary 1's δ the bound is at most the statement, which by default is (20) with its constant written out."""
    from_two = {N: sympy.Symbol("n", integer=True, positive=True) + 1}
    radius = sqrt(2) * sqrt(k + 1) * sqrt(log(N) / N)
    others = _TUNED_TERM + TERMS["transfer_term"]
    bound, relaxed = (TERMS["good_set_term"].xreplace({delta: each}) + others for each in (TUNED_DELTA, radius))
    steps = [
        tuning().steps[0]._replace(claim="the bad-set term is C/(N+1)²"),
        at_most("N + 1 ≤ N²", N + 1, N**2, from_two),
        equal(
            "r² - δ² = (k+1)/N·(log N² - log(N+1)) for r² = 2(k+1)·log(N)/N, so δ ≤ r",
            radius**2 - TUNED_DELTA**2,
            (k + 1) / N * (log(N**2) - log(N + 1)),
        ),
        at_most("the bound, with r for δ, is at most the statement", bound, statement, from_two, via=relaxed),
    ]
    default = "(1 + C + C₀ + √(2k+2))·(mε + m·√(log(N)/N) + m²/N)"
    claim = f"at that δ the bound is at most {default if statement is _ORDER else shown(statement).text}"
    return Argument(claim, "all N ≥ 2, m, k, ε, C and C₀", steps, "the logarithm increases", domains=[from_two])


def assembly(statement: Expr = MASTER_BOUND) -> Argument:
    """The parts of Appendix B imply that tv_total is at most the statement.

    Each part says that a quantity is its bound less a slack, and the slacks are free. So a counterexample is a set
    of numbers that meets every part and breaks the statement.
    """
    slack = iter(sympy.symbols("s:9", nonnegative=True))
    bad, good = sympy.symbols("bad good", nonnegative=True)
    beta = bad / (bad + good)
    good_types = (COLLISIONS - next(slack)) + (m * delta - next(slack)) - next(slack)
    split = (1 - beta) * good_types + beta * (1 - next(slack)) - next(slack)
    window = m * (C0 * epsilon - next(slack)) - next(slack)
    tv_split, tv_total = sympy.symbols("tv_split tv_total", real=True)
    where = {
        C: (beta + next(slack)) * C / TERMS["bad_set_term"],
        tv_split: split,
        tv_total: split + window - next(slack),
    }
    split_bound = TERMS["good_set_term"] + TERMS["bad_set_term"]
    steps = [
        at_most("(18): tv_split ≤ the good-set and bad-set terms", tv_split, split_bound, where),
        at_most("(19): tv_total ≤ the statement", tv_total, statement, where),
    ]
    bound = "the sum of the three terms" if statement is MASTER_BOUND else shown(statement).text
    uses = (
        "(10); Lemmas 1 and 3; TV(Q^m, P^m) ≤ m·TV(Q, P); and that TV is convex, is at most 1, "
        "and obeys the triangle inequality"
    )
    return Argument(f"the parts of the proof give tv_total ≤ {bound}", "all N, m, k, δ, ε, C and C₀", steps, uses)
