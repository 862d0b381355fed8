"""The record of a query: its meaning, its parameters, and a definition for each view of a model that answers it."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from enum import Flag, auto
from functools import cache
from itertools import product
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias

from exactprob.arithmetic import Value
from exactprob.errors import InputError, quoted, unknown
from exactprob.model.language import USAGES
from exactprob.syntax import Node

REQUIRED = inspect.Parameter.empty

Function: TypeAlias = Callable[..., Any]

Formulary: TypeAlias = Any
"""What writes a model's formulas. It needs sympy and the paper's proofs, so it is made in a higher layer."""


class View(Flag):
    """A way to look at a model. It fixes what a definition takes before its arguments, and what it gives."""

    MODEL = auto()
    """Takes the ConstraintSet and gives a Value. It needs no N, so it also serves at a horizon and in the limit."""
    SCOPE = auto()
    """Takes the Scope itself and gives a Value, from other queries under other values of the names."""
    HORIZON = auto()
    """Takes the ConditionedLaw and gives a Value."""
    ALL_N = auto()
    """Takes the AsymptoticLaw, whose N is a Value too, and gives a Value. A horizon's definition serves."""
    LIMIT = auto()
    """Takes the LimitLaw and gives the limit as a Value, or an Expansion in N where more is known."""
    LOG_LIMIT = auto()
    """The same for the query's logarithm, where that does not follow from the query's own expansion."""
    FORMULA = auto()
    """Takes a Formulary and, unread, the arguments that are not options. Gives a sympy expression, or None."""
    FORMULA_ALONE = auto()
    """What the query's symbol stands for, which is its formula when nothing else is asked."""


class Draws(Flag):
    """What a model draws. Gaussian definitions take a GaussianSetting, a GaussianLaw and a GaussianLimitLaw."""

    LETTERS = auto()
    GAUSSIAN = auto()
    ANY = LETTERS | GAUSSIAN


class Parameter(NamedTuple):
    name: str
    read: Callable[[Any, Any], object]
    """From the Scope and what the user gave, which in text is a Node, to what a definition takes."""
    default: object = REQUIRED
    variadic: bool = False
    keywords: bool = False
    """Whether it takes all further keywords, as a mapping."""
    unevaluated: bool = False
    """Whether it is a query that is evaluated in another scope, where names may have other values."""
    option: bool = False
    """Whether it may also be given once, beside the text, for every query in it that takes it."""
    annotation: object = object
    missing: str | None = None
    """What to say if it is left out, where the query's usage would not tell. It may use {query}."""

    @property
    def required(self) -> bool:
        return self.default is REQUIRED and not (self.variadic or self.keywords)

    @property
    def usage(self) -> str:
        if self.keywords:
            return f"NAME={self.name}"
        if self.variadic:
            return f"{self.name}, …"
        return f"{self.name}=[…]" if self.default == () else self.name


@cache
def signature(parameters: tuple[Parameter, ...], *leading: str) -> inspect.Signature:
    """As Python sees the parameters, after any leading ones such as self."""
    plain, variadic = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.VAR_POSITIONAL
    listed = [inspect.Parameter(name, plain) for name in leading]
    for each in parameters:
        kind = variadic if each.variadic else plain
        if each.keywords:
            listed.append(inspect.Parameter(each.name, inspect.Parameter.VAR_KEYWORD, annotation=each.annotation))
            continue
        listed.append(inspect.Parameter(each.name, kind, default=each.default, annotation=each.annotation))
    return inspect.Signature(listed, return_annotation=Value)


class Definition(NamedTuple):
    """A function of a view and of the arguments, once they are read."""

    function: Function
    parameters: tuple[Parameter, ...]

    def completed(self, given: Mapping[str, object]) -> list[object]:
        """An argument for each parameter, with the defaults. Requires the others to be given."""
        return [
            given.get(each.name, () if each.variadic or each.keywords else each.default) for each in self.parameters
        ]


class Query:
    """A query is named and described by its first definition."""

    def __init__(self, function: Function, parameters: tuple[Parameter, ...], misuse: str | None = None) -> None:
        self.name: str = function.__name__
        self.meaning = function.__doc__ or ""
        self.parameters = parameters
        self.misuse = misuse
        self.definitions: dict[tuple[View, Draws], Definition] = {}

    def define(
        self, views: View, *parameters: Parameter, draws: Draws = Draws.LETTERS
    ) -> Callable[[Function], Function]:
        """Decorate a further definition. It has the query's own parameters, unless others are given."""

        def add(function: Function) -> Function:
            definition = Definition(function, parameters or self.parameters)
            self.definitions |= dict.fromkeys(product(views, draws), definition)
            return function

        return add

    def definition(self, view: View, draws: Draws = Draws.LETTERS) -> Definition | None:
        return self.definitions.get((view, draws))

    @property
    def binds_names(self) -> bool:
        """Whether it takes NAME=values after its first argument."""
        return any(each.keywords for each in self.parameters)

    def written(self, arguments: list[str]) -> str:
        return f"{self.name}({', '.join(arguments)})" if arguments else self.name

    @property
    def usage(self) -> str:
        """How it is written in text, such as 'predict(x, given=[…])'."""
        return self.written([each.usage for each in self.parameters if not each.option])

    def arguments(self, call: Node, definition: Definition, options: Mapping[str, object]) -> list[object]:
        """An argument for each parameter of the definition: from the call, or else an option, or else the default."""
        # `distinct = 4` is an equation, though it looks like a keyword.
        equated = () if self.binds_names else USAGES
        call = call._replace(args=tuple(arg.positional() if arg.head in equated else arg for arg in call.args))
        if call.args and self.binds_names:
            call = call._replace(args=(call.args[0].positional(), *call.args[1:]))
        positional = [arg for arg in call.args if arg.kind != "keyword"]
        keywords = {arg.head: arg.args[0] for arg in call.args if arg.kind == "keyword"}
        if len(positional) + len(keywords) < len(call.args):
            raise self._misused(call, "an argument is given twice")
        try:
            given = {**options, **signature(definition.parameters).bind_partial(*positional, **keywords).arguments}
        except TypeError as error:
            raise self._misused(call, str(error)) from None
        for parameter in definition.parameters:
            if parameter.required and parameter.name not in given:
                if parameter.missing:
                    raise InputError(parameter.missing.format(query=self.name))
                raise self._misused(call, f"missing a required argument: {parameter.name!r}")
        return definition.completed(given)

    def _misused(self, call: Node, fault: str) -> InputError:
        return InputError(self.misuse or f"cannot read {quoted(call.text)}: {fault}; write {self.usage}")


def query(
    views: View, *parameters: Parameter, draws: Draws = Draws.LETTERS, misuse: str | None = None
) -> Callable[[Function], Query]:
    """Declare a query by its definition for these views. `misuse` replaces the message for wrong arguments."""

    def declare(function: Function) -> Query:
        record = Query(function, parameters, misuse)
        record.define(views, draws=draws)(function)
        return record

    return declare


class Register(dict[str, Query]):
    """The queries that some modules declare, by name."""

    def __init__(self, *modules: ModuleType) -> None:
        found = [each for module in modules for each in vars(module).values() if isinstance(each, Query)]
        for each in found:
            if self.setdefault(each.name, each) is not each:
                raise ValueError(f"two queries are named {each.name}")
        parameters = [parameter for each in found for parameter in each.parameters]
        self.options = tuple(dict.fromkeys(parameter.name for parameter in parameters if parameter.option))
        self.binders = frozenset(each.name for each in found if any(p.unevaluated for p in each.parameters))
        """The queries within which a name may have another value."""

    def given(self, options: Mapping[str, object], *further: str) -> dict[str, object]:
        """The options that are not None. An unknown one is refused, in a message that also offers `further`."""
        for name in options:
            if name not in self.options:
                raise unknown("option", name, [*self.options, *further])
        return {name: option for name, option in options.items() if option is not None}
