"""The values that a claim's expressions take at one horizon."""

from collections.abc import Callable
from functools import lru_cache
from itertools import combinations
from typing import Any, TypeAlias

from exactprob.api import Horizon, Model
from exactprob.arithmetic import Value, maximum
from exactprob.errors import InputError, unknown
from exactprob.report.claim import Claim
from exactprob.sums import Planning
from exactprob.syntax import Node, evaluate

Horizons: TypeAlias = Callable[[Model, int, Planning], Horizon]

_ASPECTS = ("reachability", "projection", "randomness", "result")
_ON_C = {"C", "bad_set_term", "master_bound"}
_ON_DELTA = {"delta", "bad_mass", "good_set_term"}
"""The queries that rest on C only if δ is chosen as the best."""


def new_horizon(model: Model, N: int, planning: Planning) -> Horizon:
    return Horizon(model.geometry, N, planning)


def shared_horizons() -> Horizons:
    """Horizons that are kept for a while, so that claims about one model and N share their sums."""
    return lru_cache(maxsize=64)(new_horizon)


def open_horizon(model: Model, N: int, planning: Planning) -> Horizon:
    """The horizon whose window leaves out its edges, as a test with < in place of <= does."""
    horizon = new_horizon(model, N, planning)
    horizon.law.window = [slab._replace(open_lower=True, open_upper=True) for slab in horizon.law.window]
    return horizon


class Derivation:
    """A claim at one of its horizons. Its expressions may use every query, and `distance`."""

    def __init__(self, claim: Claim, N: int | None, horizons: Horizons = new_horizon) -> None:
        self.claim = claim
        self.horizons = [] if N is None else [horizons(model, N, claim.planning) for model in claim.models]
        self.subject = self.horizons[0] if self.horizons else claim.models[0]

    def value(self, node: Node | None = None) -> Value:
        """The value of an expression, by default the claim's query."""
        node = node or self.claim.query
        assert node is not None
        if node.uses("distance") and node.kind != "relation":
            return evaluate(node, {}, lambda part: self._distance() if part.head == "distance" else self.value(part))
        return self.subject.value(node, **self.claim.options)

    def _distance(self) -> Value:
        """The greatest total variation between the block laws of any two of the claim's models."""
        if not self.horizons or "m" not in self.claim.options:
            raise InputError("distance compares laws of m draws at a horizon, so it needs the keys N and m")
        laws = [horizon.block_law(self.claim.options["m"]) for horizon in self.horizons]
        return maximum(*(first.distance(second) for first, second in combinations(laws, 2)))

    def words(self) -> list[str]:
        """The words of the limit's regime that the query asks for: all four, or as in regime(randomness)."""
        assert self.claim.query is not None
        aspects = [arg.text for arg in self.claim.query.args] or _ASPECTS
        for aspect in aspects:
            if aspect not in _ASPECTS:
                raise unknown("part of a regime", aspect, _ASPECTS)
        regime = self.claim.models[0].regime()
        return [getattr(regime, aspect) for aspect in aspects]

    def engines(self) -> frozenset[str]:
        """The engines that have run at these horizons."""
        return frozenset(plan.engine.name for horizon in self.horizons for plan in horizon.law.plans)

    def seconds(self) -> float:
        """Their estimated cost."""
        return sum(plan.cost.seconds for horizon in self.horizons for plan in horizon.law.plans)

    def witness(self) -> dict[str, Any] | None:
        """The type that the constant C is taken from, as a certificate stores it, if the query rests on that."""
        assert self.claim.query is not None
        names, options = {node.head for node in self.claim.query.walk()}, self.claim.options
        tuned = "best" in names or options.get("delta", "").strip().lower() == "best"
        if not self.horizons or "C" in options or not names & (_ON_C | _ON_DELTA if tuned else _ON_C):
            return None
        counts, least = self.horizons[0].witness()
        return {"counts": [str(count) for count in counts], "least": least}
