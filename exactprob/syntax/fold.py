"""The one walk of a tree, which gives it a meaning in any algebra: Values, sympy expressions or expansions in N."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from itertools import pairwise
from operator import add
from typing import Any, Generic, TypeAlias, TypeVar

from exactprob.arithmetic import (
    RELATIONS,
    Value,
    binomial,
    factorial,
    maximum,
    minimum,
    normal_cdf,
    normal_quantile,
    pi,
)
from exactprob.errors import InputError, quoted, unknown
from exactprob.syntax.parser import Node

T = TypeVar("T")
Resolver: TypeAlias = Callable[[Node], T | None]

FUNCTIONS: dict[str, Callable[..., Value]] = {
    "sqrt": Value.sqrt,
    "exp": Value.exp,
    "log": Value.log,
    "ln": Value.log,
    "erf": Value.erf,
    "Phi": normal_cdf,
    "Phiinv": normal_quantile,
    "lgamma": Value.lgamma,
    "factorial": factorial,
    "binomial": binomial,
    "abs": abs,
    "floor": lambda x: Value.of(math.floor(x)),
    "ceil": lambda x: Value.of(math.ceil(x)),
    "min": minimum,
    "max": maximum,
}
"""The functions of the language, each defined by what it does to Values."""

_ARITY = {"binomial": 2, "min": None, "max": None}
"""The number of arguments, where it is not 1. None is any."""


class Algebra(ABC, Generic[T]):
    """What the operations of the language do to one kind of thing. Each `node` is the operation's own."""

    @abstractmethod
    def constant(self, value: Value) -> T: ...

    def negated(self, term: Any) -> T:
        return -term

    def total(self, terms: Sequence[Any]) -> T:
        return reduce(add, terms)

    @abstractmethod
    def quotient(self, top: Sequence[T], bottom: Sequence[T]) -> T:
        """One product over another. Only `bottom` may be empty."""

    @abstractmethod
    def power(self, node: Node, base: T, exponent: T) -> T: ...

    @abstractmethod
    def call(self, node: Node, args: Sequence[T]) -> T:
        """The function `node.head` of FUNCTIONS, on the right number of arguments."""

    @abstractmethod
    def compare(self, node: Node, left: T, right: T) -> int:
        """The sign of left - right."""

    def shortcut(self, node: Node) -> T | None:
        """The meaning of a call of FUNCTIONS, where more is known about it than its arguments' meanings tell."""
        return None

    def indicator(self, node: Node) -> T | None:
        """The meaning of a statement, in an algebra where it need not be simply true or false."""
        return None

    def admit(self, node: Node, meaning: T) -> T:
        """The meaning of each node passes here, to be refused if the algebra has limits."""
        return meaning


def fold(
    tree: Node,
    algebra: Algebra[T],
    names: Mapping[str, T],
    resolve: Resolver[T] | None = None,
    known: Iterable[str] = (),
) -> T:
    """The meaning of a tree, given those of its variables. A statement counts 1 if it holds, and 0 if not.

    `resolve` gives the meaning of any further name or call that it knows, and `known` lists those for messages.
    """

    def meaning(node: Node) -> T:
        return algebra.admit(node, combined(node))

    def holds(node: Node) -> bool:
        match node.kind:
            case "relation":
                signs = (algebra.compare(node, *sides) for sides in pairwise(map(meaning, node.args)))
                return all(RELATIONS[relation](sign, 0) for relation, sign in zip(node.head, signs))
            case "and":
                return all(map(holds, node.args))
            case "or":
                return any(map(holds, node.args))
            case "not":
                return not holds(node.args[0])
        raise InputError(f"{quoted(node.text)} is a number, and only comparisons combine with and, or and not")

    def combined(node: Node) -> T:
        match node.kind:
            case "number":
                return algebra.constant(Value.of(node.head))
            case "sum":
                terms = zip(node.head, map(meaning, node.args))
                return algebra.total([term if sign == "+" else algebra.negated(term) for sign, term in terms])
            case "product":
                top, bottom = ([meaning(arg) for s, arg in zip(node.head, node.args) if s == sign] for sign in "*/")
                return algebra.quotient(top, bottom)
            case "power":
                return algebra.power(node, *map(meaning, node.args))
            case _ if node.is_statement:
                found = algebra.indicator(node)
                return algebra.constant(Value.of(int(holds(node)))) if found is None else found
            case "name" if node.head in names:
                return names[node.head]
            case "name" if node.head == "pi":
                return algebra.constant(pi())
            case "call" if node.head in FUNCTIONS:
                if not node.args or _ARITY.get(node.head, 1) not in (None, len(node.args)):
                    raise InputError(f"{quoted(node.text)} has the wrong number of arguments")
                if (found := algebra.shortcut(node)) is not None:
                    return found
                return algebra.call(node, [meaning(arg) for arg in node.args])
            case "name" | "call":
                if resolve and (found := resolve(node)) is not None:
                    return found
                raise _undefined(node, list(names), known)
        raise InputError(f"{quoted(node.text)} stands where a number is expected")

    return meaning(tree)


def _undefined(node: Node, names: Sequence[str], known: Iterable[str]) -> InputError:
    if node.head in names:
        return InputError(f"{quoted(node.text)} is not a function; write {node.head}*(…) for a product")
    if node.head in FUNCTIONS:
        example = "5, 2" if node.head == "binomial" else "0.2" if node.head == "Phiinv" else "2"
        return InputError(f"{node.head} needs its argument in brackets, as in {node.head}({example})")
    if node.head in ("N", "m", "x"):
        return InputError(f"{node.head} has no value here")
    if node.head == "e":
        return InputError("write exp(1) for e, and exp(x) for e^x")
    if node.head in ("log2", "log10"):
        return InputError(f"write log(x)/log({node.head[3:]}) for {node.head}(x)")
    return unknown("function" if node.kind == "call" else "name", node.head, [*known, *names, *FUNCTIONS])
