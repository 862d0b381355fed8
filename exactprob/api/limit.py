"""A model as N grows, and what a horizon shares with it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from exactprob.api.methods import LimitQueries
from exactprob.arithmetic import Value
from exactprob.laws import BlockLaw
from exactprob.queries import Scope
from exactprob.queries.record import Draws
from exactprob.syntax import Node

if TYPE_CHECKING:
    from exactprob.limits import Regime


class ModelView:
    """What a model offers both at one N and as N grows, beside its queries."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        scope.check_view()

    def block_law(self, m: object) -> BlockLaw:
        """The law of the counts in m draws, given the window."""
        return self.scope.block_law(m)

    def limit(self, *, sigma: bool = False) -> Limit:
        """The limit as N grows. With `sigma`, the σ-reweighted law, which §6.2 rejects, stands in its place."""
        return Limit(self.scope.limit(sigma=sigma))

    def regime(self) -> Regime:
        """Proposition 2 for this model: I★, whether the projection acts, and whether the limit is random."""
        from exactprob.limits import regime

        law = self.scope.limit().law
        return law.regime() if self.scope.draws is Draws.GAUSSIAN else regime(law)


class Limit(ModelView, LimitQueries):
    """A model as N grows, from `model.limit()`. Each method gives the limit of the horizon's query of that name."""

    N = None

    def value(self, text: str | Node, **options: object) -> Value:
        """The limit of queries combined with arithmetic, such as "sqrt(N)*prob" or "-log(prob)/N"."""
        return self.scope.value(text, options)

    def __repr__(self) -> str:
        sigma = self.scope.draws is Draws.LETTERS and self.scope.law.sigma
        return f"{self.scope.setting}.limit({'sigma=True' if sigma else ''})"
