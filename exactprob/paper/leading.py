"""The leading orders of the master inequality's terms as N grows, with C and C₀ held fixed and positive."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import sympy

from exactprob.asymptotics import Expansion, NotUniform, Order, expansion_of
from exactprob.asymptotics.eventual import EVENTUALLY, converges, exactly, infinite, leading, limit_of
from exactprob.asymptotics.terms import each
from exactprob.errors import InputError, LimitError, Undecided
from exactprob.paper.formulas import Formulary
from exactprob.paper.proofs.master import CONSTANTS, TERMS
from exactprob.symbolic.expressions import C0, C, Expr, N
from exactprob.symbolic.sealing import unsealed
from exactprob.syntax import parse
from exactprob.syntax.sympy_text import sympy_text


class _Term(NamedTuple):
    """A quantity is `factor` times its expansion, up to a ratio that tends to 1."""

    factor: Expr
    expansion: Expansion


def _expansion(expression: Expr) -> Expansion:
    return expansion_of(parse(sympy_text(expression.xreplace({C: 1, C0: 1}))), EVENTUALLY)


def _lambert(x: Expr, branch: Expr) -> Expr:
    """On its lower branch, W(x)/log(-x) tends to 1 as x rises to 0. No constant factor of x changes that."""
    if not infinite(1 / _expansion(-x)):
        raise NotUniform("the argument of Lambert's W does not tend to 0")
    return sympy.log(-x)


def _term(expression: Expr, constant: Expr | None = None) -> _Term:
    """A term of the bound is a multiple of its constant, unless that stands in the best δ alone."""
    expression = unsealed(expression)
    outside = expression.xreplace(dict.fromkeys(expression.atoms(sympy.LambertW), sympy.Dummy()))
    factor = constant if constant is not None and outside.has(constant) else sympy.S.One
    return _Term(factor, _expansion(expression.replace(sympy.LambertW, _lambert)))


def _monomial(order: Order) -> Expr:
    bases = N, sympy.log(N), sympy.log(sympy.log(N))
    return sympy.Mul(*(base ** sympy.Rational(str(power)) for base, power in zip(bases, order)))


def _leading_term(x: Expansion) -> Expr:
    if x.is_zero:
        return sympy.S.Zero
    if not (lead := leading(x)):
        raise NotUniform("its leading term is not known")
    order, c = lead
    exponent = sympy.Add(*(a.sympy() * _monomial(power) for power, _, a in each(x.exponent)))
    return c.sympy() * _monomial(order) * sympy.exp(exponent)


def _leading_sum(terms: Sequence[_Term]) -> Expr:
    """The terms are not negative, so each leads unless its share of their sum tends to 0."""
    whole = sum((term.expansion for term in terms), exactly(0))
    shares = [term.expansion / whole if len(terms) > 1 else exactly(1) for term in terms]
    leaders = [term for term, share in zip(terms, shares) if not converges(share) or limit_of(share)]
    parts = (term.factor * _leading_term(term.expansion) for term in leaders)
    coefficient, rest = sympy.factor_terms(sympy.Add(*parts)).as_independent(N, as_Add=False)
    return coefficient * rest


def leading_orders(model: Formulary) -> dict[str, Expr | None]:
    """For ε, δ, each term and the bound, a simple term whose ratio to it tends to 1, or None where none is found."""

    def term(name: str) -> _Term:
        return _term(model.term(name), CONSTANTS.get(name)) if name in TERMS else _term(model.definition(name))

    def order(name: str) -> Expr | None:
        try:
            return _leading_sum([*map(term, TERMS if name == "master_bound" else [name])])
        except (Undecided, InputError, LimitError):
            return None

    return {name: order(name) for name in ("epsilon", "delta", *TERMS, "master_bound")}
