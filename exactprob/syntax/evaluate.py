"""Trees to numbers."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice

from flint import arb
from gmpy2 import lcm, mpq, mpz

from exactprob.arithmetic import Irrational, Number, Value, exact_number, is_whole, product, rational, size, total
from exactprob.arithmetic.convert import MAX_INPUT_DIGITS
from exactprob.errors import InputError, LimitError, NotExact, quoted
from exactprob.syntax.fold import FUNCTIONS, Algebra, Resolver, fold
from exactprob.syntax.parser import Node, parse, parse_list
from exactprob.syntax.sympy_text import sympy_text

MAX_LIST_DIGITS = 10**8
"""The most digits that a list of rationals may take, once they are over one denominator."""


class _Values(Algebra[Value]):
    def constant(self, value: Value) -> Value:
        return value

    def total(self, terms: Sequence[Value]) -> Value:
        return total(terms)

    def quotient(self, top: Sequence[Value], bottom: Sequence[Value]) -> Value:
        return product(top) / product(bottom) if bottom else product(top)

    def power(self, node: Node, base: Value, exponent: Value) -> Value:
        return base**exponent

    def call(self, node: Node, args: Sequence[Value]) -> Value:
        return FUNCTIONS[node.head](*args)

    def compare(self, node: Node, left: Value, right: Value) -> int:
        return (left - right).sign()


def evaluate(
    node: Node, names: Mapping[str, Value], resolve: Resolver[Value] | None = None, known: Iterable[str] = ()
) -> Value:
    """The value of a tree; see `fold`.

    >>> evaluate(parse("2^3^2 / sqrt(N)"), {"N": Value.of(4)}).exact()
    Fraction(256, 1)
    """
    return fold(node, _Values(), names, resolve, known)


def text_of(source: object) -> object:
    """A tree as the text that it was read from. Anything else stays as it is."""
    return source.text if isinstance(source, Node) else source


def read_tree(source: object) -> Node | None:
    """The tree of text, or of a sympy expression that is more than a number. None for anything else."""
    if isinstance(source, Node):
        return source
    if isinstance(source, str):
        return parse(source)
    return None if getattr(source, "is_Number", True) else parse(sympy_text(source))


def read_items(source: object, what: str, most: int) -> list[object]:
    """The items of a list: text with commas, a tree, or any iterable that has an order. Anything else is one item.

    >>> read_items((n * n for n in (1, 2)), "letters", 5), read_items(7, "letters", 5)
    ([1, 4], [7])
    """
    if isinstance(source, Mapping | set | frozenset | bytes):
        raise InputError(f"give the {what} as a list, in order, and not as a {type(source).__name__}")
    if isinstance(source, str):
        source = parse_list(source)
    elif isinstance(source, Node):
        source = source.args if source.kind == "list" else [source]
    if not isinstance(source, Iterable) or getattr(source, "ndim", 1) == 0:
        return [source]
    if len(items := list(islice(source, most + 1))) > most:
        raise LimitError(f"the list is past the limit of {most} {what}")
    return items


def bounded(numbers: Iterable[Number], count: int, what: str) -> tuple[Number, ...]:
    """`count` numbers, refused as soon as the rationals among them are too long to be put over one denominator."""
    kept, unit, longest = [], mpz(1), 0
    for number in numbers:
        kept.append(number)
        if isinstance(number, Irrational):
            continue
        unit, longest = lcm(unit, number.denominator), max(longest, number.numerator.bit_length())
        if count * (longest + unit.bit_length()) * 3 > MAX_LIST_DIGITS * 10:
            raise LimitError(f"{what} is past the limit of {MAX_LIST_DIGITS:,} digits in all, over one denominator")
    return tuple(kept)


def read_real(source: object, what: str, names: Mapping[str, Value] | None = None) -> Value:
    """Text, a tree or any library's number as a Value. `what` names it in a refusal."""
    try:
        node = read_tree(source)
        return Value.of(source) if node is None else evaluate(node, names or {})
    except InputError as error:
        raise InputError(f"{what}: {error}") from None


def read_number(source: object, what: str, names: Mapping[str, Value] | None = None) -> Number:
    """Like `read_real`, for a number that a model holds: a rational wherever exact forms show that it is one.

    >>> read_number("sqrt(8)/sqrt(2)", "p"), str(read_number("log(3/2)", "p"))
    (mpq(2,1), 'log(3/2)')
    """
    if isinstance(source, int | mpq) and not isinstance(source, bool):
        return rational(source)
    if isinstance(source, Irrational):
        return source
    number = read_real(source, what, names)
    if number.constant is not None:
        return number.constant
    node = read_tree(source)
    if node and not _digits(node, names or {}) < 2 * MAX_INPUT_DIGITS:
        raise LimitError(f"{what}: {quoted(node.text)} is past the limit of {MAX_INPUT_DIGITS} digits for a number")
    try:
        number.ball(64)  # refuses what is not a real number
    except InputError as error:
        raise InputError(f"{what}: {error}") from None
    with suppress(NotExact):
        return number.rational()
    text = node.text if node and not any(map(node.uses, names or ())) else None
    return exact_number(number, text)


def read_rational(source: object, what: str, names: Mapping[str, Value] | None = None) -> mpq:
    """Like `read_number`, for a number that must be rational.

    >>> read_rational("10^-2 + 1/3", "p")
    mpq(103,300)
    """
    number = read_number(source, what, names)
    if isinstance(number, Irrational):
        node = read_tree(source)
        raise InputError(f"{what} must be rational, and {quoted(node.text if node else source)} is not")
    return number


def _digits(node: Node, names: Mapping[str, Value]) -> arb:
    """About the most digits that working out an expression exactly can take, known before it is tried."""
    if node.kind == "power":
        return _digits(node.args[0], names) * abs(evaluate(node.args[1], names).ball(64)).max(1)
    if node.kind == "call" and node.head == "exp":
        return abs(evaluate(node.args[0], names).ball(64))
    if node.kind == "call" and node.head in ("factorial", "binomial"):
        return evaluate(node, names).ball(64).max(1).log() / 2
    if node.args:
        return sum((_digits(arg, names) for arg in node.args), arb(0))
    return arb(size(evaluate(node, names).constant or 0)) * 3 / 10


def whole(number: Number, what: str, least: int, most: int) -> int:
    """A number as an integer. Below `least` it is wrong, and above `most` it is past a limit."""
    if not is_whole(number) or number < least:
        raise InputError(f"{what} must be a whole number, at least {least}, not {quoted(number)}")
    if number > most:
        raise LimitError(f"{what} is past the limit of {most if most < 10**7 else format(most, '.0e')}")
    return int(number)


def read_integer(source: object, what: str, least: int, most: int) -> int:
    return whole(read_rational(source, what), what, least, most)
