"""The two kinds of proof, and the one kind of refutation.

An expression is a quotient of polynomials in its atoms: symbols, roots, and values of functions. It is 0 if the
numerator is the zero polynomial. It is at least 0 if its atoms are, and no coefficient above or below is negative.
Atoms are taken as independent, which can miss a proof but cannot make a false one. A statement without a proof is
refuted only by a point of its domain, at which Values prove it false. So `judge` alone, which compares two numbers,
gives every refutation, and only the proofs for all points at once are this module's own.
"""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, reduce
from math import comb, floor
from typing import NamedTuple, TypeAlias

import sympy
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx
from gmpy2 import mpq

from exactprob.arithmetic import Value, Verdict, judge
from exactprob.errors import ExactprobError, InputError, Undecided, quoted
from exactprob.symbolic.expressions import Condition
from exactprob.symbolic.sealing import Expr, guarded, substituted, symbols, to_value

MAX_DEGREE = 200
MAX_TERMS = 200_000
"""No certificate is sought past these."""

_TRIES = 1500
_MOST_SEARCHES = 8
_MODEST = (1, 1, 2, 3, 7)
_WHOLE = (*_MODEST, 10**3, 10**9)
_SMALL = (mpq(1, 2), mpq(1, 10**3), mpq(1, 10**9))

Quotient: TypeAlias = tuple[fmpq_mpoly, fmpq_mpoly]
Domain: TypeAlias = Mapping[Expr, Expr]
"""Symbols in terms of others, which range freely over what their assumptions allow."""


class Step(NamedTuple):
    """One checked claim, with its certificate or its counterexample."""

    claim: str
    verdict: Verdict
    reason: str


class Argument(NamedTuple):
    """A statement with its steps, and the standard facts that join them."""

    statement: str
    scope: str
    steps: Sequence[Step]
    uses: str = ""
    derived: Sequence[tuple[str, Expr]] = ()
    """Each formula that was derived and not given, after the case in which it holds."""
    domains: Sequence[Domain] = ({},)
    """Together they are the points that the statement is about."""


class _NoQuotient(Exception):
    """The expression divides by 0, or is past the limits."""


def _atoms(expression: Expr) -> set[Expr]:
    if expression.is_Add or expression.is_Mul:
        return set().union(*map(_atoms, expression.args))
    if expression.is_Pow and expression.exp.is_Rational:
        return _atoms(expression.base) if expression.exp.is_Integer else {sympy.root(expression.base, expression.exp.q)}
    return set() if expression.is_Rational else {expression}


def _admit(degree: int, terms: int) -> None:
    if degree > MAX_DEGREE or terms > MAX_TERMS:
        raise _NoQuotient


def _times(a: fmpq_mpoly, b: fmpq_mpoly) -> fmpq_mpoly:
    degree = max(int(a.total_degree() + b.total_degree()), 0)
    _admit(degree, min(len(a) * len(b), comb(degree + a.context().nvars(), degree)))
    return a * b


def _plus(a: Quotient, b: Quotient) -> Quotient:
    common = a[1].gcd(b[1])
    return _times(a[0], b[1] / common) + _times(b[0], a[1] / common), _times(a[1], b[1] / common)


def _product(a: Quotient, b: Quotient) -> Quotient:
    return _times(a[0], b[0]), _times(a[1], b[1])


def _quotient(expression: Expr, atoms: Sequence[Expr]) -> Quotient:
    """A negative atom is minus its variable. The denominator is not 0 wherever the expression is defined."""
    ring = fmpq_mpoly_ctx.get(("x", len(atoms) + 1))
    one = ring.constant(1)
    variables = {atom: -x if guarded(atom).is_negative else x for atom, x in zip(atoms, ring.gens())}

    @cache
    def convert(part: Expr) -> Quotient:
        if part.is_Rational:
            return one * fmpq(part.p, part.q), one
        if part in variables:
            return variables[part], one
        if not part.is_Pow:
            return reduce(_plus if part.is_Add else _product, map(convert, part.args))
        top, bottom = convert(sympy.root(part.base, part.exp.q))
        _admit(abs(part.exp.p), 0)
        if part.exp < 0 and not top:
            raise _NoQuotient
        return reduce(_product, [(top, bottom) if part.exp > 0 else (bottom, top)] * abs(part.exp.p))

    return convert(expression)


def _vanishes(expression: Expr) -> bool:
    if logs := expression.atoms(sympy.log):
        expression = substituted(expression, {each: sympy.expand_log(each) for each in logs})
    return not _quotient(expression, list(_atoms(expression)))[0]


def _coefficients(polynomial: fmpq_mpoly, whole: Sequence[tuple[fmpq_mpoly, int]]) -> Iterator[fmpq]:
    """Those that are not 0, in the basis (x - a)(x - a - 1)… of each variable x that is a whole number from a on."""
    if not whole:
        yield from polynomial.coeffs()
        return
    (x, root), *others = whole
    while polynomial:
        polynomial, remainder = divmod(polynomial, x - root)
        yield from _coefficients(remainder, others)
        root += 1


def _nonnegative(expression: Expr, *, strictly: bool = False) -> bool:
    """A numerator with coefficients of one sign has no zero unless it has one where its atoms are least."""
    atoms = list(_atoms(expression))
    top, bottom = _quotient(expression, atoms)
    if not top:
        return not strictly
    used = [atom for atom, *degrees in zip(atoms, top.degrees(), bottom.degrees()) if any(degrees)]
    variables = list(zip(top.context().gens(), map(guarded, atoms)))
    least: dict[str | int, int] = {
        str(x): int(bool(atom.is_positive)) for x, atom in variables if atom.is_integer or not atom.is_nonzero
    }
    if strictly and not top.subs(least):
        return False
    whole = [(x, 1 if atom.is_positive else 0) for x, atom in variables if atom.is_integer]
    signs = {c > 0 for side in (top, bottom) for c in _coefficients(side, whole)}
    return len(signs) == 1 and all(atom.is_nonnegative or atom.is_negative for atom in map(guarded, used))


def _points(free: Sequence[Expr]) -> Iterator[dict[Expr, Value]]:
    """Small whole numbers first, then all scales. A bound is tightest at a corner, so most symbols share a scale."""
    draw = random.Random(0)

    def coordinate(x: Expr, zeros: float, usual: mpq | int | None) -> mpq | int:
        if not x.is_positive and draw.random() < zeros:
            return 0
        if usual is None:
            return draw.choice(_MODEST)
        if draw.random() < 0.6:
            return max(usual, 1) if x.is_integer else usual
        return draw.choice(_WHOLE if x.is_integer else _WHOLE + _SMALL)

    for attempt in range(_TRIES if free else 1):
        zeros = draw.choice((0, 0.5, 0.9, 0.9))
        far = _WHOLE[-1] if attempt < _TRIES * 3 // 4 else 10**100
        usual = None if attempt < _TRIES // 20 else draw.choice((mpq(1, far), 1, far))
        yield {x: Value.of(coordinate(x, zeros, usual)) for x in free}


def _trials(named: set[Expr], where: Domain) -> Iterator[dict[Expr, Value]]:
    """Values for these symbols, at points of the domain."""
    free = sorted(set().union(*(symbols(where.get(x, x)) for x in named)), key=str)
    for point in _points(free):
        with suppress(ExactprobError):
            values = {x: to_value(where.get(x, x), point) for x in sorted(named, key=str)}
            if all(value.ball(64) > 0 for x, value in values.items() if x.is_positive):
                yield values


def _written(values: Mapping[Expr, Value]) -> str:
    return ", ".join(f"{x} = {_brief(value)}" for x, value in values.items())


def _refutation(claim: str, left: Expr, relation: str, right: Expr, where: Domain) -> Step:
    for values in _trials(symbols(left) | symbols(right), where):
        with suppress(ExactprobError):
            a, b = to_value(left, values), to_value(right, values)
            if not (a - b).ball(256).contains(0) and judge(a, relation, b) is Verdict.REFUTED:
                at = _written(values)
                sides = f"the sides are {a.decimal(6)} and {b.decimal(6)}, which differ by {abs(a - b).decimal(3)}"
                return Step(claim, Verdict.REFUTED, f"at {at}, {sides}" if at else sides)
    return Step(claim, Verdict.UNDECIDED, "neither a certificate nor a counterexample was found")


def _brief(value: Value) -> str:
    text = value.decimal(6) if value.constant is None else str(value.constant)
    return text if len(text) <= 24 else value.decimal(6)


def equal(claim: str, left: Expr, right: Expr, where: Domain | None = None) -> Step:
    """Whether left = right on the domain, wherever both are defined.

    >>> x = sympy.Symbol("x", positive=True)
    >>> equal("", sympy.log(x**2), 2 * sympy.log(x)).verdict, equal("", (x + 1) ** 2, x**2 + 1).verdict
    (<Verdict.HOLDS: 'holds'>, <Verdict.REFUTED: 'refuted'>)
    """
    with suppress(_NoQuotient, Undecided):
        if _vanishes(substituted(left - right, where or {})):
            return Step(claim, Verdict.HOLDS, "the difference reduces to 0")
    return _refutation(claim, left, "=", right, where or {})


def at_most(claim: str, left: Expr, right: Expr, where: Domain | None = None, *, via: Expr | None = None) -> Step:
    """Whether left <= right on the domain, wherever both are defined. Other steps have shown that left <= `via`."""
    with suppress(_NoQuotient, Undecided):
        if _nonnegative(substituted(right - (left if via is None else via), where or {})):
            return Step(claim, Verdict.HOLDS, "the difference has no negative coefficient")
    return _refutation(claim, left, "<=", right, where or {})


def _is_met(condition: Condition, where: Domain) -> bool:
    """Whether it is proved on the whole domain, given that its expression has a value there."""
    with suppress(_NoQuotient, Undecided, InputError):
        expression = substituted(condition.expression, where)
        if condition.must_be == "whole":
            return bool(guarded(expression).is_integer)
        if condition.must_be == "nonzero" and _nonnegative(-expression, strictly=True):
            return True
        return _nonnegative(expression, strictly=condition.must_be != "nonnegative")
    return False


_FAILS: dict[str, Callable[[Value], bool]] = {
    "positive": lambda x: x <= 0,
    "nonnegative": lambda x: x < 0,
    "nonzero": lambda x: x == 0,
    "whole": lambda x: x != floor(x),
}


def defined(claim: str, conditions: Sequence[Condition], domains: Sequence[Domain]) -> Step:
    """Whether a formula has a value at every point of these domains."""
    unproved = [(each, where) for where in domains for each in conditions if not _is_met(each, where)]
    for (part, expression, must_be), where in unproved[:_MOST_SEARCHES]:
        for values in _trials(symbols(expression), where):
            with suppress(ExactprobError):
                if _FAILS[must_be](to_value(expression, values)):
                    return Step(claim, Verdict.REFUTED, f"at {_written(values)}, {quoted(part)} has no value")
    if unproved:
        return Step(claim, Verdict.UNDECIDED, f"{quoted(unproved[0][0].part)} is not proved to have a value everywhere")
    return Step(claim, Verdict.HOLDS, "each divisor and each argument has the sign that it needs")


def every(claim: str, cases: Iterable[Step]) -> Step:
    """One step for many cases, each of whose claims names its case. A refuted one outranks an undecided one."""
    undecided, reasons = None, []
    for case in cases:
        failure = Step(claim, case.verdict, f"for {case.claim}: {case.reason}")
        if case.verdict is Verdict.REFUTED:
            return failure
        if case.verdict is Verdict.UNDECIDED:
            undecided = undecided or failure
        reasons.append(case.reason)
    count = f"in each of {len(reasons)} cases, " if len(reasons) > 1 else ""
    return undecided or Step(claim, Verdict.HOLDS, count + (reasons[0] if reasons else "there is no such case"))
