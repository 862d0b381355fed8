"""Where a query is evaluated: a view of a model, the names that have values there, and the options.

Every start of the program loads this package, so `limits` is imported only where a query needs it.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from gmpy2 import mpq

from exactprob import budget
from exactprob.arithmetic import Value
from exactprob.engines import Planning
from exactprob.errors import InputError, quoted
from exactprob.laws import BlockLaw, ConditionedLaw, ConstraintSet, Law
from exactprob.laws.constraint_set import circular
from exactprob.model import GaussianSetting, Setting
from exactprob.model.language import check_spelling, is_statistic
from exactprob.queries.record import Definition, Draws, Parameter, Query, Register, View, signature
from exactprob.queries.template import WORDS, Instance, OneHorizon, Template
from exactprob.queries.workspace import Workspace
from exactprob.syntax import (
    FUNCTIONS,
    Node,
    evaluate,
    parse,
    read_horizon,
    read_rational,
    read_real,
    read_tree,
    text_of,
    whole,
)
from exactprob.syntax.grid import NO_NAMES, Point, expanded, reached
from exactprob.syntax.names import names_in, unbound
from exactprob.syntax.ranges import Assigned, Values

if TYPE_CHECKING:
    from exactprob.asymptotics import Stretch
    from exactprob.limits import LimitLaw

MAX_BLOCK = 1_000_000


@lru_cache(maxsize=4)
def limit_law(constraint_set: ConstraintSet, planning: Planning, sigma: bool) -> LimitLaw:
    """One for all the horizons of a sweep."""
    from exactprob.limits import LimitLaw

    if isinstance(constraint_set, OneHorizon):
        raise unidentified("a limit needs one model for every N, and this prior, alphabet or statistic changes with N")
    return LimitLaw(constraint_set, planning, sigma=sigma)


def unidentified(reason: str) -> InputError:
    from exactprob.asymptotics import Unidentified

    return Unidentified(reason)


def _level(register: Register, model: ConstraintSet, node: Node) -> Value:
    """A query in the level of a constraint. All that need a horizon depend on the window."""
    if (query := register.get(node.head)) and not query.definition(View.MODEL):
        raise circular()
    scope = Scope.of(register, model.setting.prior)
    return scope._replace(instance=model, names={"N": model.N} if model.N else {}, N=model.N).evaluate(node)


def refuse_lone_extremes(tree: Node) -> None:
    """The max of one number is that number, which is never what was meant."""
    for node in tree.walk():
        if node.kind != "call" or node.head not in ("max", "min") or not node.args or is_statistic(node):
            continue
        search = "sup" if node.head == "max" else "inf"
        if any(arg.kind == "keyword" and arg.args[0].kind == "range" for arg in node.args):
            raise InputError(f"{node.head} takes numbers; write {search}({', '.join(arg.text for arg in node.args)})")
        if len(node.args) == 1:
            raise InputError(
                f"{quoted(node.text)} has only one number to choose from; over a range, write "
                f"{search}({node.args[0].text}, N=25..400)"
            )


def read_query(source: object) -> Node:
    """A tree is taken to be from a stored file, which may hold the max of one number."""
    if not isinstance(source, str | Node):
        raise InputError(f'a query is text, such as "log(prob)", not {quoted(source)}')
    node = parse(source) if isinstance(source, str) else source
    if node.is_statement:
        raise InputError(
            f"{quoted(node.text)} is not a number; to judge it use exactprob check, and for the probability of an "
            f"event write conditional({node.text})"
        )
    if isinstance(source, str):
        refuse_lone_extremes(node)
    return node


class Scope(NamedTuple):
    """It never changes: other values of the names, the limit or other options give another scope."""

    register: Register
    template: Template
    planning: Planning
    workspace: Workspace
    view: View = View.MODEL
    names: Point = NO_NAMES
    """What N, m and the user's own names stand for. An expression among them follows the names that it uses."""
    N: int | None = None
    options: Mapping[str, object] = NO_NAMES
    sigma: bool = False
    """In the limit, whether the σ-reweighted law stands in its place."""
    open_window: bool = False
    """Whether every end of the window is strict."""
    breadth: int = 1
    """How many points the scans around this scope have together."""
    instance: Instance | None = None
    """What stands in the place of the template's own, for a query in the level of a constraint."""
    stretch: Stretch | None = None
    """The horizons of View.ALL_N, with their law."""

    @staticmethod
    def of(register: Register, *parts: object, **keys: object) -> Scope:
        """A model before any N, from its prior and its other keys."""
        return Scope(register, Template(register, partial(_level, register), *parts, **keys), Planning(), Workspace())

    def afresh(self, planning: Planning) -> Scope:
        """The same, with nothing computed yet."""
        return self._replace(planning=planning, workspace=Workspace())

    def let(self, point: Point) -> Scope:
        """With these values for some names or options. A value for N makes it a horizon."""
        scope = self
        for name, value in point.items():
            scope = scope.defining(name, value)
        if "N" not in scope.names:
            return scope
        return scope._replace(view=View.HORIZON, N=read_horizon(scope.bound(scope.names["N"])))

    def defining(self, name: str, value: Assigned) -> Scope:
        """`let`, for a value that may use names which get their own values later."""
        options = {**self.options, name: value} if name in self.register.options else self.options
        names = self.names if name != "m" and name in self.register.options else {**self.names, name: value}
        return self._replace(names=names, options=options)

    def given(self, options: Mapping[str, object]) -> Scope:
        """With those of these options that are not None. A block size that can be worked out here is checked."""
        given = self.register.given(options)
        scope = self._replace(options={**self.options, **given})
        if "m" not in given:
            return scope
        if not (sizes := Values.read("m", given["m"])).is_single:
            raise InputError(f"m is one block size here, and {quoted(sizes.text)} needs a sweep")
        if "m" in scope.reached(sizes.names):
            return scope.let({"m": self.block_size(sizes.definition)})
        if scope.reached(sizes.names) <= self.names.keys():
            scope.block_size(sizes.definition)
        return scope.let({"m": sizes.definition})

    def at(self, point: Point, options: Mapping[str, object]) -> Scope:
        """At a point of a grid, which holds any block size, with the other options."""
        return self.let(point).given({**options, "m": point.get("m")})

    def without_N(self) -> Scope:
        names = {name: value for name, value in self.names.items() if name != "N"}
        return self._replace(view=View.MODEL, names=names, N=None, sigma=False)

    def limit(self, *, sigma: bool = False) -> Scope:
        """With `sigma`, the σ-reweighted law stands in the place of the limit."""
        return self.without_N()._replace(view=View.LIMIT, sigma=sigma)

    def over(self, stretch: Stretch) -> Scope:
        return self.without_N()._replace(view=View.ALL_N, stretch=stretch)

    @property
    def _instance(self) -> Instance:
        return self.instance or self.template.bound(self.names).instance(self.N)

    @property
    def setting(self) -> Setting | GaussianSetting:
        return instance if isinstance(instance := self._instance, GaussianSetting) else instance.setting

    @property
    def model(self) -> Instance:
        """What a definition for View.MODEL takes."""
        return self.law.constraint_set if self.view is View.HORIZON and self.draws is Draws.LETTERS else self._instance

    @property
    def law(self) -> Any:
        """What a definition for `view` takes."""
        if self.view is View.ALL_N:
            return self.stretch
        instance = self._instance
        if self.view is View.MODEL:
            return instance
        if isinstance(instance, GaussianSetting) and not self.sigma:
            from exactprob.limits.gaussian import GaussianLaw, GaussianLimitLaw

            N = self.N
            return self.workspace.kept(
                (instance, N), lambda: GaussianLaw(instance, N) if N else GaussianLimitLaw(instance)
            )
        if isinstance(instance, GaussianSetting):
            raise self._needs_letters()
        if self.N is None:
            return limit_law(instance, self.planning, self.sigma)
        if (observed := instance.setting.observed) and sum(observed) != self.N:
            raise InputError(f"the observed counts add up to {sum(observed)}, and N = {self.N}; leave N out")
        return self.workspace.law(instance, self.N, self.planning, self.open_window)

    def check_view(self) -> None:
        """Refuse at once a model that has no law here, unless it has names to which a search may yet give values."""
        if not self.template.bound(self.names).free:
            _ = self.law

    @property
    def draws(self) -> Draws:
        return Draws.GAUSSIAN if self.template.is_gaussian else Draws.LETTERS

    def constraint_set(self) -> ConstraintSet:
        """That of a model of letters. A Gaussian model is refused."""
        if isinstance(model := self.model, GaussianSetting):
            raise self._needs_letters()
        return model

    def letter_law(self) -> ConditionedLaw:
        """The law at a horizon of a model of letters. A Gaussian model is refused."""
        if not isinstance(self.law, ConditionedLaw):
            raise self._needs_letters()
        return self.law

    def _needs_letters(self) -> InputError:
        *others, last = [
            query.written([each.name for each in query.parameters if each.required])
            for query in self.register.values()
            if any(draws is Draws.GAUSSIAN for _, draws in query.definitions) and not query.binds_names
        ]
        return InputError(
            f"this needs a finite alphabet. A Gaussian model has the queries {', '.join(others)} and {last}"
        )

    def reached(self, names: Iterable[str]) -> set[str]:
        """These names, and those that their values use."""
        return reached(names, {name: names_in(value) for name, value in self.names.items() if isinstance(value, str)})

    def option_names(self) -> set[str]:
        """The names that the options use."""
        return {name for option in self.options.values() for name in names_in(str(text_of(option)))}

    def bound(self, source: Any, *, but: Iterable[str] = ()) -> Any:
        """Text, a tree or a list of them with the names put in. A query within keeps its names until it runs."""
        if isinstance(source, list | tuple) and not isinstance(source, Node):
            return type(source)(self.bound(item, but=but) for item in source)
        text = text_of(source)
        if not isinstance(text, str) or not names_in(text):
            return source
        names = {name: self.names[name] for name in self.names.keys() - {*but} - self.template.letters}
        written_out = expanded(text, names, self.register)
        if written_out == text:
            return source
        return parse(written_out) if isinstance(source, Node) else written_out

    def queries_in(self, node: Node) -> list[Query]:
        """Those that a tree asks, itself or through the user's names. A bare `inf` is the end of a range."""
        words = self.reached(names_in(node.text))
        trees = [node, *(parse(text) for word in words if isinstance(text := self.names.get(word), str))]
        parts = (part for tree in trees for part in tree.walk() if part.text != "inf")
        heads = (part.head for part in parts if part.kind in ("name", "call"))
        return [self.register[head] for head in heads if head in self.register]

    def has_query(self, node: Node) -> bool:
        return bool(self.queries_in(node))

    def real(self, source: object, what: str) -> Value:
        """A number that may use the scope's names and queries. `what` names it in a refusal."""
        if isinstance(source, Node) and self.has_query(source):
            return self.evaluate(source)
        return read_real(self.bound(read_tree(source) or source), what)

    def rational(self, source: object, what: str) -> mpq:
        return read_rational(self.bound(read_tree(source) or source), what)

    def block_size(self, source: object) -> int:
        return whole(self.rational(source, "the block size m"), "the block size m", 1, MAX_BLOCK)

    def block_law(self, m: object) -> BlockLaw:
        if not isinstance(self.law, Law):
            raise self._needs_letters()
        return BlockLaw(self.law, self.block_size(m), self.planning)

    def value(self, text: object, options: Mapping[str, object]) -> Value:
        """Queries combined with arithmetic. In the limit, the limit of the whole."""
        node = read_query(text)
        return (self.given(options) if options else self).evaluate(node)

    @budget.as_request
    def evaluate(self, node: Node) -> Value:
        """`value`, for a tree that is checked already."""
        if self.view is not View.LIMIT:
            return evaluate(node, {}, self._value, self.register)
        from exactprob.queries.expansions import limit_value

        return limit_value(self, node)

    @budget.as_request
    def call(self, query: Query, positional: Sequence[object], keywords: Mapping[str, object]) -> Value:
        """One query, with arguments from Python."""
        view, definition = self._definition(query)
        try:
            given = signature(definition.parameters).bind(*positional, **keywords).arguments
        except TypeError as error:
            raise TypeError(f"{query.name}(): {error}") from None
        answer = self.apply(view, definition, definition.completed(given))
        if isinstance(answer, Value):
            return answer
        from exactprob.asymptotics.eventual import limit_of

        return limit_of(answer)

    def _query(self, node: Node) -> Query | None:
        """The query that a name or a call asks for, if it asks for one."""
        if node.head in self.names:
            raise InputError(f"{quoted(node.text)} is not a function; write {node.head}*(…) for a product")
        if node.kind == "name" and node.head == "N":
            raise self.unanswered("N")
        check_spelling(node)
        if is_statistic(node):
            raise InputError(
                f"{quoted(node.text)} is a statistic, and not one number; write expectation({node.text}), "
                f"observed({node.text}) or conditional({node.text} >= …)"
            )
        if node.kind == "name" and node.head not in self.register and node.head not in (*FUNCTIONS, "x", "e"):
            raise unbound(node.head, [*self.register, *self.names])
        return self.register.get(node.head)

    def _definition(self, query: Query) -> tuple[View, Definition]:
        views = (self.view, View.MODEL, View.SCOPE)
        for view in views:
            if definition := query.definition(view, self.draws):
                return view, definition
        if any(query.definition(view) for view in views):
            raise self._needs_letters()
        raise self.unanswered(query.name)

    def unanswered(self, name: str) -> InputError:
        """Why something that a horizon has is not to be had here."""
        if self.view is View.LIMIT:
            return unidentified(f"the paper's results do not give the limit of {name}")
        if self.view is View.ALL_N:
            return InputError(f"{name} has no expansion in N")
        return InputError(f"{name} needs a horizon: give -N, or in Python use model.at(N)")

    def _read(self, parameter: Parameter, source: object) -> object:
        """Names are put in, except where the argument's reader has a use for them."""
        if parameter.unevaluated or parameter.keywords or parameter.option:
            return parameter.read(self, source)
        source = self.bound(source)
        try:
            return parameter.read(self, source)
        except InputError:
            for name in self._unbound(source):
                raise unbound(name, [*WORDS, *self.names]) from None
            raise

    def _unbound(self, source: object) -> list[str]:
        """The names in an argument that mean nothing here."""
        trees = [each for each in (source if type(source) is tuple else [source]) if isinstance(each, Node)]
        if any(node.head in self.register.binders for tree in trees for node in tree.walk() if node.kind == "call"):
            return []
        words = {node.head for tree in trees for node in tree.walk() if node.kind == "name"}
        known = {*WORDS, *self.register, *FUNCTIONS, *self.names, "N", "e"}
        return [] if self.template.letters else sorted(words - known)

    def apply(self, view: View, definition: Definition, sources: Sequence[object]) -> Any:
        arguments = [self._read(parameter, source) for parameter, source in zip(definition.parameters, sources)]
        if view is View.SCOPE:
            return definition.function(self.without_N() if self.view is View.ALL_N else self, *arguments)
        return definition.function(self.model if view is View.MODEL else self.law, *arguments)

    def _named(self, name: str) -> Value:
        if name in ("N", "m"):
            return Value.of(self.N if name == "N" else self.block_size(self.names["m"]))
        return self.evaluate(parse(value)) if isinstance(value := self.names[name], str) else Value.of(value)

    def answer(self, node: Node) -> tuple[View, Any] | None:
        """What the query that a name or a call asks for gives, with the view that gives it."""
        if (query := self._query(node)) is None:
            return None
        view, definition = self._definition(query)
        return view, self.apply(view, definition, query.arguments(node, definition, self.options))

    def _value(self, node: Node) -> Value | None:
        if node.kind == "name" and node.head in self.names:
            return self._named(node.head)
        return found[1] if (found := self.answer(node)) else None
