"""Sympy expressions: from parsed trees, to Values, and to cells of a table. Sympy never sees a user's text."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import sympy
from gmpy2 import mpq

from exactprob.arithmetic import Value, pi, product, total
from exactprob.display import Math
from exactprob.errors import InputError, LimitError, NotExact, quoted, unknown
from exactprob.syntax import FUNCTIONS, Node, evaluate

Expr: TypeAlias = Any

N, m, k = sympy.symbols("N m k", integer=True, positive=True)
delta, C = sympy.symbols("delta C", positive=True)
epsilon, C0 = sympy.symbols("epsilon C0", nonnegative=True)

MAX_NODES = 500
MAX_NUMBER_BITS = 4000
"""Sympy works out every power of a number at once, and Python prints no more than 4300 digits."""

_SYMPY = {name: getattr(sympy, name) for name in ("sqrt", "exp", "log", "ln", "erf", "floor")}
_SYMPY |= {"abs": sympy.Abs, "ceil": sympy.ceiling, "min": sympy.Min, "max": sympy.Max}
_VALUES = {function: FUNCTIONS[name] for name, function in _SYMPY.items()}


def number(q: Any) -> Expr:
    """A rational of any library. Sympy by itself would take gmpy2's for a float."""
    return sympy.Rational(int(q.numerator), int(q.denominator))


def to_value(expression: Expr, point: Mapping[Expr, Value]) -> Value:
    """The value of an expression, given those of its symbols."""
    if expression.is_Rational:
        return Value.of(mpq(expression.p, expression.q))
    if expression.is_Symbol:
        return point[expression]
    if expression.is_NumberSymbol:
        return pi() if expression is sympy.pi else Value.of(1).exp()
    parts = [to_value(arg, point) for arg in expression.args]
    if expression.is_Add or expression.is_Mul:
        return total(parts) if expression.is_Add else product(parts)
    if expression.is_Pow:
        return parts[0] ** parts[1]
    if expression.func not in _VALUES:
        raise NotExact(f"{expression.func.__name__} has no proved digits")
    return _VALUES[expression.func](*parts)


def bits(expression: Expr) -> int:
    """The size of the largest number in an expression."""
    return max((max(abs(q.p), q.q).bit_length() for q in expression.atoms(sympy.Rational)), default=0)


def _admit(size: Expr, text: str) -> None:
    if size > MAX_NUMBER_BITS:
        raise LimitError(f"{quoted(text)} is past the limit of {MAX_NUMBER_BITS} bits for a formula's numbers")


def power(base: Expr, exponent: Expr, text: str) -> Expr:
    """The power, unless it may hold too large a number. `text` names it in the refusal."""
    largest = max((abs(q) for q in exponent.atoms(sympy.Rational)), default=1)
    _admit(largest * max(bits(base) - 1, *(bits(each) for each in exponent.atoms(sympy.log)), 1), text)
    if exponent.is_number and not abs(to_value(exponent, {})).ball(64) <= MAX_NUMBER_BITS:
        _admit(sympy.oo, text)
    return base**exponent


def from_tree(
    tree: Node,
    names: Mapping[str, Expr],
    resolve: Callable[[Node], Expr | None] = lambda node: None,
    known: Iterable[str] = (),
) -> Expr:
    """What `syntax.evaluate` does for Values, with expressions for the names.

    >>> from exactprob.syntax import parse
    >>> from_tree(parse("0.1 * N^(-1/2)"), {"N": N})
    1/(10*sqrt(N))
    """
    if sum(1 for _ in tree.walk()) > MAX_NODES:
        raise LimitError(f"{quoted(tree.text)} is past the limit of {MAX_NODES} parts for a formula")

    def convert(node: Node) -> Expr:
        result = built(node)
        # Sympy takes the lower branch of Lambert's W to be complex wherever it cannot show it to be real.
        unreal = result.is_extended_real is False and not result.has(sympy.LambertW)
        if unreal or result.has(sympy.zoo, sympy.nan, sympy.I):
            raise InputError(f"{quoted(node.text)} is not a real number")
        _admit(bits(result), node.text)
        return result

    def called(node: Node, args: list[Expr]) -> Expr:
        if not args or (len(args) > 1 and node.head not in ("min", "max")):
            raise InputError(f"{quoted(node.text)} has the wrong number of arguments")
        if node.head == "exp":
            return power(sympy.E, args[0], node.text)
        if node.head in ("abs", "floor", "ceil", "min", "max") and all(arg.is_number for arg in args):
            # Sympy would decide these with floats.
            return FUNCTIONS[node.head](*(to_value(arg, {}) for arg in args)).sympy()
        return _SYMPY[node.head](*args, **({"evaluate": False} if len(args) > 1 else {}))

    def built(node: Node) -> Expr:
        match node.kind:
            case "number":
                return number(node.head)
            case "sum":
                return sympy.Add(*(convert(a) if sign == "+" else -convert(a) for sign, a in zip(node.head, node.args)))
            case "product":
                return sympy.Mul(*(convert(a) ** (1 if sign == "*" else -1) for sign, a in zip(node.head, node.args)))
            case "power":
                return power(convert(node.args[0]), convert(node.args[1]), node.text)
            case "name" if node.head in names:
                return names[node.head]
            case "name" if node.head == "pi":
                return sympy.pi
            case "call" if node.head in FUNCTIONS:
                return called(node, [*map(convert, node.args)])
            case "name" | "call":
                if (found := resolve(node)) is not None:
                    return found
                if node.head in (*names, *FUNCTIONS):
                    evaluate(node, dict.fromkeys(names, Value.of(1)))  # refuses, with the right spelling
                raise unknown("function" if node.kind == "call" else "name", node.head, [*known, *names, *FUNCTIONS])
        raise InputError(f"{quoted(node.text)} stands where a formula is expected")

    return convert(tree)


def shown(expression: Expr, order: str | None = None) -> Math:
    if bits(expression) > 3 * MAX_NUMBER_BITS:
        raise LimitError(f"the formula is past the limit of {3 * MAX_NUMBER_BITS} bits for printing a number")
    latex = sympy.latex(expression, order=order, symbol_names={epsilon: r"\varepsilon"})
    return Math(sympy.sstr(expression, order=order), latex)
