"""The terms of the master inequality as a report: in symbols, to leading order, and exactly at one N."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

import sympy

from exactprob.arithmetic import Value, is_rational
from exactprob.arithmetic.printing import written
from exactprob.display import Cell, Math, Report, Table
from exactprob.errors import LimitError, NotExact, Undecided
from exactprob.laws import ConstraintSet
from exactprob.model import Linear
from exactprob.paper.formulas import BOUND, SYMBOLS, Formulary
from exactprob.paper.leading import leading_orders
from exactprob.paper.proofs.dirichlet import on_lattice
from exactprob.paper.proofs.master import CONSTANTS, TERMS, TUNED_DELTA
from exactprob.symbolic.expressions import Expr, N, delta, k, m, shown
from exactprob.symbolic.sealing import unsealed

Query: TypeAlias = Callable[..., Value]
"""A query's value at the horizon, from its name and the options."""

_LONGEST, _LONGEST_TERM = 400, 83
"""The most characters that are worth reading, and what 100 columns leave for one term beside the names."""

_SHORT_DEGREE = 6
"""Past this, the exact forms of the proof's own constants fill pages, so they are not tried."""


def _fitted(cell: Math) -> Cell:
    fits = len(cell.text) <= _LONGEST and max(map(len, cell.text.split())) <= _LONGEST_TERM
    return cell if fits else f"too long to print, at {len(cell.text)} characters"


def _formula(expression: Expr | None) -> Cell:
    try:
        return "none was found" if expression is None else _fitted(shown(expression))
    except LimitError:
        return "too long to print"


def _exact(value: Value) -> Cell:
    """A huge power stays a power."""
    try:
        form = value.form()
        return _fitted(Math(written(form), written(form, latex=True)))
    except NotExact:
        return "no closed form is known"
    except (LimitError, Undecided):
        return "out of reach"


def _times(constant: Expr, factor: Cell) -> Cell:
    if not isinstance(factor, Math):
        return factor
    return _fitted(Math(f"{constant}*({factor.text})", rf"{shown(constant).latex} \left({factor.latex}\right)"))


def _exponential(exponent: Cell) -> Cell:
    """Multiplied out, the proof's own C is a product of N factors."""
    if not isinstance(exponent, Math):
        return exponent
    return Math(f"exp({exponent.text})", rf"\exp\left({exponent.latex}\right)")


def _is_short(cell: Cell) -> bool:
    """Whether a constant is written into its term, and does not stay a name there."""
    return isinstance(cell, Math) and len(cell.text) <= 30 and not cell.text.startswith("exp")


def _degree(constraint_set: ConstraintSet) -> int:
    """The highest degree of a constraint's polynomial for the tilt: its span, in units of its lattice."""
    statistics = (slab.statistic for slab in constraint_set.slabs)
    functions = (each.g for each in statistics if isinstance(each, Linear) and is_rational(each.g))
    return max((max(on_lattice(g)) for g in functions), default=0)


def _exact_forms(model: Formulary, options: Mapping[str, object], horizon: int, value: Query) -> dict[str, Cell]:
    cells: dict[str, Cell] = {}
    for name in (*SYMBOLS, *TERMS):
        own = name in ("C", "C0") and options[name] is None and value(name, **options).constant is None
        constant = CONSTANTS.get(name)
        if model.best and name in ("delta", "good_set_term", "bad_set_term"):
            cells[name] = "no closed form but that of the formula, in Lambert's W"
        elif options["delta"] is None and name in ("delta", "good_set_term"):
            # A Value would split log(N + 1) into the logarithms of its prime factors.
            at = {m: value("m", **options).sympy(), N: sympy.Integer(horizon), k: model.known[k]}
            cells[name] = _formula((SYMBOLS | TERMS)[name].xreplace({delta: TUNED_DELTA}).xreplace(at))
        elif own and _degree(model.constraint_set) > _SHORT_DEGREE:
            cells[name] = "out of reach: the tilt may be a root of high degree"
        elif own and name == "C":
            cells[name] = _exponential(_exact(value(name, **options).log()))
        elif constant is not None and not _is_short(cells[constant.name]):
            cells[name] = _times(constant, _exact(value(name, **{**options, constant.name: 1})))
        else:
            cells[name] = _exact(value(name, **options))
    parts = [cell for name in TERMS if isinstance(cell := cells[name], Math)]
    bound = _fitted(Math(*map(" + ".join, zip(*parts)))) if len(parts) == len(TERMS) else None
    return cells | {"master_bound": bound if isinstance(bound, Math) else "the sum of the three terms"}


class TermsReport(Report):
    """`formulas` and `orders` hold sympy expressions by name, and `exact` holds cells."""

    def __init__(
        self, constraint_set: ConstraintSet, options: Mapping[str, object], horizon: int, value: Query
    ) -> None:
        model = Formulary(constraint_set, options, in_N=True)
        self._title = f"exact form at N = {horizon}"
        self._sizes = f"k = {model.known[k]} and m = {unsealed(model.m)}"
        radii = {name: model.definition(name) for name in ("epsilon", "delta")}
        terms = {name: term.xreplace({k: model.known[k]}) for name, term in BOUND.items()}
        self.formulas = {name: unsealed(formula) for name, formula in (radii | terms).items()}
        self.orders = leading_orders(model)
        self.exact = _exact_forms(model, options, horizon, value)

    def tables(self) -> list[Table]:
        formulas, orders = ([[name, _formula(each[name])] for name in each] for each in (self.formulas, self.orders))
        held = f"For {self._sizes}. A constant that is not given, C or C0, is held fixed and positive as N grows."
        return [
            Table(["quantity", "formula"], formulas, wrap=True),
            Table(["quantity", "leading order"], orders, notes=[held], wrap=True),
            Table(["quantity", self._title], [[name, cell] for name, cell in self.exact.items()], wrap=True),
        ]
