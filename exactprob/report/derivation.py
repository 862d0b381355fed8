"""The values that a claim's expressions take at one point."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeAlias

from exactprob.api import QUERIES, Horizon, Model
from exactprob.arithmetic import Value
from exactprob.engines import Planning
from exactprob.paper.queries import is_best, rests_on_C
from exactprob.queries import Scope
from exactprob.report.claim import Claim
from exactprob.report.regimes import words_of
from exactprob.search.queries import places_of
from exactprob.syntax import Node
from exactprob.syntax.grid import Point, horizon_of, written

Horizons: TypeAlias = Callable[[Model, int | None, Planning], Scope]
"""Gives the scope in which to work at one N, before it has N."""


def new_horizon(model: Model, N: int | None, planning: Planning) -> Scope:
    return model.scope.afresh(planning)


def shared_horizons() -> Horizons:
    """Horizons that are kept for a while, so that claims about one model and N share their sums."""
    return lru_cache(maxsize=64)(new_horizon)


def open_horizon(model: Model, N: int | None, planning: Planning) -> Scope:
    """The horizon whose window leaves out its edges, as a test with < in place of <= does."""
    return new_horizon(model, N, planning)._replace(open_window=True)


class Derivation:
    """A claim at one of its points, by default the first."""

    def __init__(self, claim: Claim, horizons: Horizons = new_horizon, point: Point | None = None) -> None:
        self.claim, self.point = claim, claim.grid[0] if point is None else point
        self.scope = horizons(claim.models[0], horizon_of(self.point), claim.planning).at(self.point, claim.options)

    def value(self, node: Node | None = None) -> Value:
        """The value of an expression, by default the claim's query."""
        node = node or self.claim.query
        assert node is not None
        return self.scope.value(node, {})

    def words(self) -> dict[str, str]:
        """The words of the limit's regime that the query asks for, by part."""
        assert self.claim.query is not None
        return words_of(self.scope, self.claim.query)

    def engines(self) -> frozenset[str]:
        """The engines that have run at these horizons."""
        return frozenset(plan.engine.name for plan in self.scope.workspace.plans)

    def seconds(self) -> float:
        """Their estimated cost."""
        return self.scope.workspace.seconds

    def _has_searches(self) -> bool:
        calls = (node for expression in self.claim.expressions for node in expression.walk() if node.kind == "call")
        return any(call.head in QUERIES and QUERIES[call.head].binds_names for call in calls)

    def rests_on_witness(self) -> bool:
        """Whether an expression takes the constant C from a type of the window."""
        if self._has_searches():
            return False  # they work at other points too, where one stored type would give no C
        names = {node.head for expression in self.claim.expressions for node in expression.walk()}
        tuned = "best" in names or is_best(self.claim.keys.get("delta"))
        return bool(self.scope.N) and "C" not in self.claim.keys and rests_on_C(names, best_delta=tuned)

    def witness(self) -> dict[str, Any] | None:
        """That type, as a certificate stores it."""
        if not self.rests_on_witness() or self.scope.letter_law().empty:
            return None
        counts, least = Horizon(self.scope).witness()
        return {"counts": [str(count) for count in counts], "least": least}

    def attained(self) -> dict[str, dict[str, str]]:
        """Where each extreme of the query is attained, as a certificate stores it."""
        assert self.claim.query is not None
        places = places_of(self.scope, self.claim.query)
        return {call: {name: written(value) for name, value in place.items()} for call, place in places.items()}
