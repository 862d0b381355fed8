"""Which parts of an expression can change with one name."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress

from exactprob.arithmetic import Value
from exactprob.caching import cached_property
from exactprob.errors import InputError, LimitError, NotExact
from exactprob.model.language import is_statistic, outermost
from exactprob.queries import Scope
from exactprob.queries.template import PLAIN_STATISTICS
from exactprob.syntax import FUNCTIONS, Node, parse
from exactprob.syntax.grid import expanded
from exactprob.syntax.names import names_in
from exactprob.syntax.ranges import Assigned, Values


def assigned(scope: Scope, node: Node) -> Assigned | Value:
    """What an expression is worth in this scope, for a name to take. It is a Value only if it has no closed form."""
    if node.kind == "name" and node.head == "best":
        return node.head
    value = scope.evaluate(node)
    if value.constant is not None:
        return value.constant
    if not scope.has_query(node):
        return expanded(node.text, scope.names)
    with suppress(NotExact, LimitError):
        return value.rational()
    return value


def ranges_of(call: Node) -> dict[str, Values]:
    return {arg.head: Values.read(arg.head, arg.args[0]) for arg in call.args[1:] if arg.kind == "keyword"}


class Dependence:
    """Where it cannot tell, it says that a part moves. Requires a scope in which the name has some value."""

    def __init__(self, scope: Scope, name: str) -> None:
        self.scope, self.name = scope, name

    def reaches(self, names: Iterable[str]) -> bool:
        """Whether any of these names is the name, or has a value that may change with it."""
        reached = self.scope.reached(names)
        definitions = (text for name in reached if isinstance(text := self.scope.names.get(name), str))
        return self.name in reached or any(self.scope.has_query(parse(text)) for text in definitions)

    @cached_property
    def moves_N(self) -> bool:
        return self.reaches(["N"])

    @cached_property
    def moves_prior(self) -> bool:
        return self.reaches(self.scope.template.shaping)

    @cached_property
    def moves_observed(self) -> bool:
        """Whether the counts that were seen may change, or the letters that they count."""
        template = self.scope.template
        return self.reaches(names_in(f"{template.observed} {template.alphabet}") - template.letters)

    @cached_property
    def moves_law(self) -> bool:
        return self.moves_N or self.reaches(self.scope.template.names)

    @cached_property
    def _moves_queries(self) -> bool:
        return self.moves_law or self.reaches([*self.scope.options, *self.scope.option_names()])

    def definition(self, node: Node) -> Node | None:
        """The expression that a name stands for, if it stands for one."""
        text = self.scope.names.get(node.head) if node.kind == "name" and node.head != self.name else None
        return parse(text) if isinstance(text, str) else None

    def moves(self, node: Node) -> bool:
        if definition := self.definition(node):
            return self.moves(definition)
        if node.kind == "name" and node.head in (self.name, "pi", *self.scope.names):
            return node.head == self.name
        if node.kind not in ("name", "call") or node.head in FUNCTIONS or node.head in PLAIN_STATISTICS:
            return any(map(self.moves, node.args))
        if node.head == "observed":
            return self.moves_observed or any(map(self.moves, node.args))
        if node.head in self.scope.register.binders and self.name in (ranges := ranges_of(node)):
            return self._moves_values(ranges)
        if node.uses("distance") or node.uses("divergence"):
            return True  # the other model may be a file, whose names are not to be seen here
        return self._moves_queries or self.reaches(names_in(node.text))

    def _moves_values(self, ranges: Mapping[str, Values]) -> bool:
        ends = (end for values in ranges.values() for item in values.items for end in self._ends(item))
        return any(self.moves(end) for end in ends if end.text != "inf")

    @staticmethod
    def _ends(item: Node) -> Iterable[Node]:
        return item.args if item.kind == "range" else [item]

    def within_at(self, call: Node) -> Dependence | None:
        """That of the query inside a call of `at`, if the values that the call gives stay as they are."""
        if call.head != "at" or call.kind != "call" or self._moves_values(ranges := ranges_of(call)):
            return None
        scope = self.scope
        for name, values in ranges.items():
            if not values.is_single or isinstance(value := assigned(scope, values.items[0]), Value):
                return None
            scope = scope.let({name: value})
        return Dependence(scope, self.name)

    def reduced(self, node: Node) -> Node:
        """The tree with each definition written out, and each part that is a fixed number as that number's Value."""
        if not (self.moves(node) or is_random(node)):
            return Node("number", self.scope.evaluate(node), (), node.text)
        if definition := self.definition(node):
            return self.reduced(definition)
        if node.kind == "call" and (node.head not in FUNCTIONS or is_statistic(node)):
            return node
        return node._replace(args=tuple(map(self.reduced, node.args)))


def is_random(node: Node) -> bool:
    """Whether it holds a statistic of the draws, outside any query."""
    return any(map(is_statistic, outermost(node)))


def prior_family(scope: Scope) -> tuple[str, tuple[Node, ...]]:
    """The family and the arguments of a prior that is no mixture. Any other has the family ""."""
    if not isinstance(text := scope.template.prior, str) or (prior := parse(text)).kind != "call":
        return "", ()
    listed = len(prior.args) == 1 and prior.args[0].kind == "list"
    return prior.head.lower(), prior.args[0].args if listed else prior.args


def check_used(scope: Scope, name: str, node: Node) -> None:
    """Refuse a name that would change nothing."""
    used = scope.reached({"N", *scope.template.names, *scope.option_names(), *names_in(node.text)})
    if name not in (*used, *scope.register.options):
        raise InputError(f"the name {name} is unused: neither the model nor {node.text} has it")
