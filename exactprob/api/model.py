"""A model: what the user states, before any N."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NoReturn

from exactprob.api.formulas import formula
from exactprob.api.horizon import Horizon
from exactprob.api.limit import Limit
from exactprob.api.methods import ModelQueries
from exactprob.api.model_keys import model_keys
from exactprob.api.register import QUERIES
from exactprob.arithmetic import DEFAULT_DIGITS, Value
from exactprob.engines import DEFAULT_MAX_COST, Planning
from exactprob.errors import InputError, quoted
from exactprob.model import GaussianSetting, Prior, Setting
from exactprob.queries import Scope
from exactprob.queries.scope import read_query
from exactprob.queries.workspace import Workspace
from exactprob.syntax import Node, read_horizon
from exactprob.syntax.grid import Lets, in_order, read_lets, texts_of

if TYPE_CHECKING:
    from exactprob.api.series import Series
    from exactprob.limits import Regime


class Model(ModelQueries):
    """A prior, constraints on empirical moments, and the radius of the window around them.

    >>> Model("Die(6)", where="sum(x) >= 11").at(2).prob().exact()
    Fraction(1, 12)
    >>> Model("1/2*Normal(0, 1) + 1/2*Normal(0, 4)", "mean(x) = 0").at(10).weight(1).exact()
    Fraction(2, 3)
    """

    N = None

    def __init__(
        self,
        prior: str | Prior,
        where: str | Iterable[str] = (),
        window: object = 0,
        alphabet: object = None,
        observed: object = None,
        let: object = None,
    ) -> None:
        self.template = Scope.of(QUERIES, prior, where, window, alphabet, observed).template
        self._name(read_lets(let))

    def _name(self, lets: Lets) -> None:
        for name in in_order({name: values.names for name, values in lets.items()}):
            self.template.check_name(name)
        self.lets = lets
        self.scope = Scope(QUERIES, self.template, Planning(), Workspace()).let(
            {name: each.definition for name, each in lets.items() if each.is_single}
        )
        if self.template.bound(self.scope.names).is_complete:
            self.scope.check_view()

    @property
    def setting(self) -> Setting | GaussianSetting:
        return self.scope.setting

    def let(self, /, **values: object) -> Model:
        """The model with these names, which replace any that it has.

        >>> Model("Bernoulli(p)", "count(1) >= t").let(p="1/3", t="N - 1").at(3).prob().exact()
        Fraction(7, 27)
        """
        model = object.__new__(Model)
        model.template = self.template
        model._name({**self.lets, **read_lets(values)})
        return model

    @staticmethod
    def load(source: str | os.PathLike[str] | Mapping[str, Any], **replacements: Any) -> Model:
        """A model of the paper by name, a TOML file, or its keys. Each replacement but None replaces a key whole.

        `let` replaces only the names that it gives.
        """
        return Model(**model_keys(source, **replacements))

    def keys(self) -> dict[str, Any]:
        """The keys of a model file, as text that reads back as this model."""
        return self.template.keys() | ({"let": texts_of(self.lets)} if self.lets else {})

    @property
    def observed_N(self) -> int | None:
        """The horizon that the observed counts give, if there are any."""
        return self.template.bound(self.scope.names).observed_N

    def at(
        self,
        N: object = None,
        *,
        observed: object = None,
        engine: str | None = None,
        max_cost: object = DEFAULT_MAX_COST,
    ) -> Horizon:
        """The model at one horizon, which `observed` counts also give.

        `engine` forces one, and `max_cost` limits each request, in seconds of counted work.
        """
        model = self if observed is None else Model.load(self.keys(), observed=observed)
        if N is None and model.observed_N is None:
            raise InputError("a horizon needs N or the observed counts, as in at(100) or at(observed=[60, 40])")
        return model.horizon(read_horizon(model.observed_N if N is None else N), Planning.read(engine, max_cost))

    def horizon(self, N: int, planning: Planning) -> Horizon:
        """`at`, for arguments that are read already."""
        return Horizon(self._unswept().afresh(planning).let({"N": N}))

    def _unswept(self) -> Scope:
        for values in self.lets.values():
            if not values.is_single:
                raise InputError(f"{quoted(values)} has several values: sweep it, or give it one with model.let(…)")
        return self.scope

    def value(self, text: str | Node, **options: object) -> Value:
        """Queries that need no N combined with arithmetic, such as "exp(-rate)". Options are m, delta, C and C0."""
        return self._unswept().afresh(Planning()).value(text, options)

    def limit(self, *, sigma: bool = False) -> Limit:
        """The limit as N grows. With `sigma`, the σ-reweighted law, which §6.2 rejects, stands in its place."""
        return Limit(self._unswept().limit(sigma=sigma))

    def series(self, query: str, order: object = 2, *, digits: int = DEFAULT_DIGITS, **options: object) -> Series:
        """The expansion in N, to `order` powers of N below its leading term. Options are m, delta, C and C0.

        >>> Model("Dirichlet(1, 1, 1)", "mean(x) = 2.2").series("posterior_mean(3)").coefficient(-1).exact()
        Fraction(-1, 5)
        """
        from exactprob.api.series import series

        return series(self._unswept().afresh(Planning()).given(options), read_query(query), order, digits)

    def regime(self) -> Regime:
        """Proposition 2 for this model: I★, whether the projection acts, and whether the limit is random."""
        return self.limit().regime()

    def formula(self, text: str, *, in_N: bool = False, **options: object) -> Any:
        """Queries combined with arithmetic, as a sympy expression in the symbols of `exactprob.symbolic`.

        The options m, delta, C and C0 replace their symbols. With `in_N`, the model's window replaces ε, and
        Corollary 1's radius δ. Alone, "epsilon" and "delta" give those two. N stays a symbol, at a horizon too.

        >>> Model("Die(6)", "mean(x) = 4", window="1/N").formula("good_set_term + transfer_term", m=2)
        2*C0*epsilon + 2*delta + 1/N
        """
        return formula(self.scope, text, options, in_N=in_N)

    def formulas(self, m: object, delta: object = None, C: object = None, C0: object = None) -> NoReturn:
        """Refused, since the report has each term's exact form at one N: see `Horizon.formulas`."""
        raise self.scope.unanswered("formulas")

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            advice = f"; it needs a horizon, as in model.at(N).{name}" if hasattr(Horizon, name) else ""
            raise AttributeError(f"a Model has no attribute {name!r}{advice}")

    def __reduce__(self) -> tuple[Any, ...]:
        """Balls do not pickle, so a model travels as text."""
        return Model.load, (self.keys(),)

    def __repr__(self) -> str:
        names = ", ".join(f"{name}={text!r}" for name, text in texts_of(self.lets).items())
        return f"{self.template}.let({names})" if names else str(self.template)
