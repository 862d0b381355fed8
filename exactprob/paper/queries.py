"""The queries of the master inequality, and its check.

`delta` is a number, an expression in N, m, k and epsilon, or "best". `C` and `C0` are the user's constants.
Every start of the program loads this module, so `inequality` is imported only where it is needed.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from exactprob.arithmetic import Value
from exactprob.errors import InputError
from exactprob.laws import ConditionedLaw
from exactprob.queries import Query, Scope, View
from exactprob.queries.distances import vanishing
from exactprob.queries.parameters import BLOCK_SIZE
from exactprob.queries.record import Parameter
from exactprob.queries.scope import unidentified
from exactprob.syntax import read_real, text_of
from exactprob.syntax.names import names_in

if TYPE_CHECKING:
    from exactprob.asymptotics import AsymptoticLaw
    from exactprob.limits import LimitLaw
    from exactprob.paper.inequality import Check, Terms, Witness

_CHECK_SHARE = 1 / 40
"""The part of the limit of cost that a check spends on one sum, since it has proved bounds to fall back on."""


class _Choice(NamedTuple):
    """The user's δ, C or C₀, with the user's names put in. It is read once the block size is known."""

    source: object
    kind: type
    """Part of a cache's key: Python calls 0.1 and Fraction(0.1) equal, and they are read differently."""


def is_best(delta: object) -> bool:
    """Whether the user asks for the δ that minimises the bound."""
    text = text_of(delta)
    return isinstance(text, str) and text.strip().lower() == "best"


def _choice(scope: Scope, source: object) -> _Choice | None:
    if source is None:
        return None
    if "k" in scope.names and "k" in names_in(str(text_of(source))):
        raise InputError("the name k clashes with the number of letters, which is what k means in delta, C and C0")
    return _Choice(scope.bound(source, but=("N", "m")), type(source))


def _optional_size(scope: Scope, source: object) -> int | None:
    return None if source is None else scope.block_size(source)


_M = Parameter("m", _optional_size, default=None, option=True)
_DELTA, _C, _C0 = (Parameter(name, _choice, default=None, option=True) for name in ("delta", "C", "C0"))


def _new_terms(law: ConditionedLaw | AsymptoticLaw, m: int | None, *choices: _Choice | None) -> Terms:
    from exactprob.paper.inequality import Choices, Terms

    own = {"N": law.N, "k": len(law.setting.alphabet), "epsilon": law.epsilon} | ({} if m is None else {"m": m})

    def read(choice: _Choice | None, what: str, *, zero: bool = False) -> Value | None:
        if choice is None:
            return None
        names = {name: Value.of(number) for name, number in own.items()}
        number = read_real(choice.source, what, names)
        if not isinstance(law, ConditionedLaw):
            number = law.varying(number)
        if number.sign() < (0 if zero else 1):
            raise InputError(f"{what} must be {'at least 0' if zero else 'positive'}, not {number.decimal(6)}")
        return number

    delta, C, C0 = choices
    chosen = Choices(
        m,
        "best" if delta and is_best(delta.source) else read(delta, "the split radius delta"),
        read(C, "the constant C"),
        read(C0, "the constant C0", zero=True),
    )
    if isinstance(law, ConditionedLaw):
        return Terms(law, chosen)
    from exactprob.paper.inequality.all_n import AsymptoticTerms

    return AsymptoticTerms(law, chosen)


def _terms(
    what: str,
    law: ConditionedLaw,
    m: int | None,
    delta: _Choice | None = None,
    C: _Choice | None = None,
    C0: _Choice | None = None,
) -> Terms:
    """The terms under these choices, which the horizon keeps. `what` names the query in a refusal."""
    law.setting.baseline(what)
    if all(isinstance(choice.source, Hashable) for choice in (delta, C, C0) if choice):
        return law.derived(_new_terms, m, delta, C, C0)
    return _new_terms(law, m, delta, C, C0)


def _corollary_1(name: str, law: LimitLaw, m: int, *choices: _Choice | None) -> Value:
    """The limit of a term, under the hypotheses and the tuning of Corollary 1."""
    mu = law.setting.baseline(name)
    interior = len(law.constraint_set.project(mu).support) == sum(map(bool, mu))
    if any(choices) or not (interior and law.window.thick and law.window.final == 0):
        raise unidentified(
            f"Corollary 1 gives the limit of {name} only for its own δ and constants, an interior P★, ε → 0 and N·ε → ∞"
        )
    return vanishing(law)


_HAS_FACTOR_C: dict[str, bool] = {}
"""For each query that takes C, whether C enters it directly, and not only through the best δ."""


def _term(
    *parameters: Parameter, vanishes: bool = True, formula: bool = True, factor_C: bool = False
) -> Callable[[Callable[[Terms], Value]], Query]:
    """Declare a query as a function of the inequality's Terms, under those choices that it takes.

    One that is a `formula` in N and the choices also has an expansion for all N.
    """
    names = [parameter.name for parameter in parameters]

    def declare(function: Callable[[Terms], Value]) -> Query:
        name = function.__name__
        record = Query(function, parameters)

        @record.define(View.HORIZON | View.ALL_N if formula else View.HORIZON)
        def _(law: ConditionedLaw, m: int | None, *choices: _Choice | None) -> Value:
            return function(_terms(name, law, m, **dict(zip(names[1:], choices))))

        if vanishes:
            record.define(View.LIMIT, BLOCK_SIZE._replace(default=1), _DELTA, _C, _C0)(partial(_corollary_1, name))
        if formula:
            record.define(View.FORMULA)(lambda formulary: formulary.term(name))
        if _C in parameters:
            _HAS_FACTOR_C[name] = factor_C
        return record

    return declare


@_term(_M, _DELTA, _C)
def delta(terms: Terms) -> Value:
    """The split radius δ: Corollary 1's, unless it is given or is "best"."""
    return terms.delta


delta.define(View.FORMULA_ALONE)(lambda formulary: formulary.radius)


@_term(_M, _DELTA, _C, formula=False)
def bad_mass(terms: Terms) -> Value:
    """β_N, the probability given the window that the type is further than δ from P•."""
    return terms.bad_mass


@_term(_M, _C, vanishes=False, factor_C=True)
def C(terms: Terms) -> Value:
    """The constant of the bad-set term, from the witness type at this N."""
    return terms.C


@_term(_M, _C0, vanishes=False)
def C0(terms: Terms) -> Value:
    """The constant of the transfer term: TV(P•, P★)/ε, the least at this N."""
    return terms.C0


@_term(BLOCK_SIZE, _DELTA, _C)
def good_set_term(terms: Terms) -> Value:
    """m·δ + m(m-1)/(2N)."""
    return terms.good_set_term


@_term(_M, _DELTA, _C, factor_C=True)
def bad_set_term(terms: Terms) -> Value:
    """C·(N+1)^(2k)·exp(-2Nδ²)."""
    return terms.bad_set_term


@_term(BLOCK_SIZE, _C0)
def transfer_term(terms: Terms) -> Value:
    """C₀·m·ε."""
    return terms.transfer_term


@_term(BLOCK_SIZE, _DELTA, _C, _C0, factor_C=True)
def master_bound(terms: Terms) -> Value:
    """The master inequality's bound on tv_total: the sum of its three terms."""
    return terms.master_bound


@_term(BLOCK_SIZE, formula=False)
def csiszar_bound(terms: Terms) -> Value:
    """A sharper bound on tv_total, from Csiszár's conditioning inequality."""
    return terms.csiszar_bound


def rests_on_C(names: Collection[str], *, best_delta: bool) -> bool:
    """Whether any of these names is a query whose value depends on the constant C."""
    return any(name in names and (factor or best_delta) for name, factor in _HAS_FACTOR_C.items())


def _hurried(law: ConditionedLaw) -> ConditionedLaw:
    planning = law.planning.within(law.planning.max_cost * _CHECK_SHARE)
    return ConditionedLaw(law.constraint_set, law.N, planning)


def check(scope: Scope, m: object, *choices: object, digits: int, thorough: bool) -> Check:
    """The inequality and each step of its proof at a horizon, under the choices of δ, C and C₀."""
    from exactprob.paper.inequality import Check

    size = _optional_size(scope, m)
    terms = _new_terms(scope.letter_law().derived(_hurried), size, *(_choice(scope, each) for each in choices))
    return Check(terms, digits, thorough=thorough)


def bound_below(scope: Scope, target: object, m: object, *choices: object) -> bool:
    """Whether a horizon has a master bound below the target, under the choices of δ, C and C₀."""
    size = scope.block_size(m)
    terms = _terms("master_bound", scope.letter_law(), size, *(_choice(scope, each) for each in choices))
    level = scope.let({"m": size}).real(target, "the target")
    return size <= terms.N and terms.below(level)


def witness(law: ConditionedLaw) -> Witness:
    from exactprob.paper import inequality

    law.setting.baseline("the witness type")
    return law.derived(inequality.witness)
