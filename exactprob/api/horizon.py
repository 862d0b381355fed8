"""A model at one N."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from exactprob.api.explaining import explanation
from exactprob.api.formulas import formula
from exactprob.api.limit import ModelView
from exactprob.api.methods import HorizonQueries
from exactprob.api.register import QUERIES
from exactprob.arithmetic import Value, to_fraction
from exactprob.display import Table
from exactprob.engines import Planning
from exactprob.laws import ConditionedLaw
from exactprob.model import GaussianSetting, Setting
from exactprob.paper import DIGITS
from exactprob.paper import queries as paper
from exactprob.queries import Scope
from exactprob.syntax import Node
from exactprob.syntax.grid import Point

if TYPE_CHECKING:
    from exactprob.limits.gaussian import GaussianLaw
    from exactprob.paper.inequality import Check, Witness
    from exactprob.paper.terms_report import TermsReport


def _unpickled(keys: Mapping[str, Any], names: Point, planning: Planning) -> Horizon:
    return Horizon(Scope.of(QUERIES, **keys).afresh(planning).let(names))


class Horizon(ModelView, HorizonQueries):
    """A model at one N, from `model.at(N)`. Each query is a method, and `value(text)` combines them.

    `delta` is a number, an expression in N, m, k and epsilon, or "best". `C` and `C0` are the user's constants.
    """

    def __init__(self, scope: Scope) -> None:
        assert scope.N is not None
        super().__init__(scope)
        self.N = scope.N

    @property
    def setting(self) -> Setting | GaussianSetting:
        return self.scope.setting

    @property
    def law(self) -> ConditionedLaw | GaussianLaw:
        return self.scope.law

    def value(self, text: str | Node, **options: object) -> Value:
        """Queries combined with arithmetic, such as "m*(m-1)/(2*N) / tv_split". Options are m, delta, C and C0."""
        return self.scope.value(text, options)

    def types(self) -> Iterator[tuple[tuple[int, ...], Fraction | Value]]:
        """Each possible type in the window, as counts in the order of the alphabet, with its prior probability.

        The probabilities add up to `prob`. Types come one at a time, so a window may hold any number of them.
        """
        from exactprob.laws.type_chances import type_chances

        types = type_chances(self.scope.letter_law())
        return ((counts, chance if isinstance(chance, Value) else to_fraction(chance)) for counts, chance in types)

    def explain(self) -> Table:
        """The integer window, and each engine that has run at this horizon with its estimated cost."""
        return explanation(self.scope)

    def formula(self, text: str, *, in_N: bool = False, **options: object) -> Any:
        """Queries combined with arithmetic, as a sympy expression: see `Model.formula`. N stays a symbol."""
        return formula(self.scope, text, options, in_N=in_N)

    def formulas(self, m: object, delta: object = None, C: object = None, C0: object = None) -> TermsReport:
        """Each term of the master inequality: its formula, its leading order, and its exact form at this N."""
        from exactprob.paper.terms_report import TermsReport

        options = {"m": m, "delta": delta, "C": C, "C0": C0}
        self.value("master_bound", **options)  # refuses what has no bound, in the words of every other query
        self.formula("epsilon")  # and a model that changes with N
        options = {name: self.scope.bound(each, but=("N", "m")) for name, each in options.items()}
        return TermsReport(self.scope.constraint_set(), options, self.N, self.value)

    def check(
        self,
        m: object = None,
        delta: object = None,
        C: object = None,
        C0: object = None,
        *,
        digits: int = DIGITS,
        thorough: bool = True,
    ) -> Check:
        """The master inequality and each step of its proof: true values, bounds and proved verdicts.

        Unless it is `thorough`, it leaves out the steps over types, as a sweep does.
        """
        return paper.check(self.scope, m, delta, C, C0, digits=digits, thorough=thorough)

    def bound_below(self, target: object, m: object, delta: object = None, C: object = None, C0: object = None) -> bool:
        """Whether `master_bound` is below the target, with no more work than it takes to tell.

        An empty window has no bound, and neither has a horizon that is shorter than the block.
        """
        return paper.bound_below(self.scope, target, m, delta, C, C0)

    def witness(self) -> Witness:
        """The type that gives C, and whether its divergence is proved least. It is the same on every run."""
        return paper.witness(self.scope.letter_law())

    def __reduce__(self) -> tuple[object, ...]:
        """Balls do not pickle, so what was computed stays behind."""
        return _unpickled, (self.scope.template.keys(), self.scope.names, self.scope.planning)

    def __repr__(self) -> str:
        return f"{self.scope.template.bound(self.scope.names)}.at({self.N})"
