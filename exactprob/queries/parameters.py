"""The kinds of argument that queries take, and how each is read from text or from Python."""

from collections.abc import Sequence
from typing import NamedTuple

from gmpy2 import mpq

from exactprob.arithmetic import Value
from exactprob.errors import InputError, quoted
from exactprob.model import Block, Event, Language, Statistic, read_function, read_statement
from exactprob.model.events import All
from exactprob.model.language import check_words, is_statistic
from exactprob.queries.record import Draws, Parameter, View
from exactprob.queries.scope import MAX_BLOCK, Scope
from exactprob.syntax import Node, read_items, read_tree, text_of


class Unevaluated(NamedTuple):
    """An argument as it was given, and where. The query evaluates it itself, in a scope made from that one."""

    scope: Scope
    source: object


def _letter(scope: Scope, source: object) -> int:
    return scope.constraint_set().setting.letter(source)


def _letters(scope: Scope, source: object) -> Block:
    """One letter or several. A Gaussian model takes none."""
    if scope.draws is Draws.GAUSSIAN and source == ():
        return ()
    return scope.constraint_set().setting.block(read_items(source, "letters of a block", MAX_BLOCK))


def _block(scope: Scope, sources: Sequence[object]) -> Block:
    if not (block := _letters(scope, sources[0] if len(sources) == 1 else sources)):
        raise InputError("block needs at least one letter, as in block(1)")
    return block


def _function(scope: Scope, source: object) -> tuple[mpq, ...]:
    """Its value at each letter. A Gaussian model has no letters, and takes only x itself."""
    if scope.draws is Draws.GAUSSIAN and text_of(source) == "x":
        return ()
    return read_function(source, scope.constraint_set().setting.alphabet)


def _language(scope: Scope) -> Language:
    """At the horizon. Before there is one, the observed counts may give N."""
    setting = scope.constraint_set().setting
    N = scope.law.N if scope.view is View.HORIZON else sum(setting.observed or [1])
    return setting.language(N, lambda node: Value.of(N) if node.text == "N" else scope.evaluate(node))


def _event(scope: Scope, sources: Sequence[object]) -> Event:
    if not sources:
        raise InputError("conditional needs a constraint, as in conditional(count(1) <= 3)")
    language, words = _language(scope), [*scope.register, *scope.names]
    return All.of([language.event(read_statement(source, words)) for source in sources])


def _statistic(scope: Scope, source: object) -> Statistic | None:
    if source is None:
        return None
    if (node := read_tree(source)) is None:
        raise InputError(f'a statistic is text, such as "chi2" or "sum(x)", not {quoted(source)}')
    check_words(node, [*scope.register, *scope.names])
    return _language(scope).statistic(node)


def _place(scope: Scope, source: object, count: int, what: str) -> int:
    """A number counted from 1, as an index."""
    number = scope.rational(source, f"the number of a {what}")
    if number.denominator != 1 or not 1 <= number <= count:
        raise InputError(f"there is no {what} {quoted(number)}: the model has {count}, counted from 1")
    return int(number) - 1


def _constraint(scope: Scope, source: object) -> int:
    return _place(scope, source, len(scope.constraint_set().setting.constraints), "constraint")


def _component(scope: Scope, source: object) -> int:
    return _place(scope, source, len(scope.setting.prior.components), "component")


def _possible_component(scope: Scope, source: object) -> int:
    place = _component(scope, source)
    if not scope.setting.prior.weights[place]:
        raise InputError(f"component {place + 1} has weight 0, so it is no part of the model")
    return place


def real(name: str, what: str) -> Parameter:
    """Any real number. `what` names it in a refusal."""

    def read(scope: Scope, source: object) -> Value:
        if isinstance(source, Node) and is_statistic(source):
            raise InputError(
                f"{what} is a number, and {quoted(source.text)} is a statistic; check the arguments' order"
            )
        return scope.real(source, what)

    return Parameter(name, read)


LETTER = Parameter("x", _letter)
BLOCK = Parameter("x", _block, variadic=True)
GIVEN = Parameter("given", _letters, default=())
FUNCTION = Parameter("f", _function)
FUNCTION_OR_X = FUNCTION._replace(default="x")
EVENT = Parameter("event", _event, variadic=True, annotation=str | Node)
STATISTIC = Parameter("T", _statistic, annotation=str | Node)
CONSTRAINT = Parameter("j", _constraint)
COMPONENT = Parameter("i", _component)
POSSIBLE_COMPONENT = Parameter("i", _possible_component)
BLOCK_SIZE = Parameter(
    "m", Scope.block_size, option=True, missing="{query} needs a block size; give it with -m, or as {query}(m=5)"
)
QUERY = Parameter("query", Unevaluated, unevaluated=True, annotation=str | Node)
