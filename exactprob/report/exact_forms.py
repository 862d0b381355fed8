"""Reading back an exact form that a certificate stores."""

import re
from typing import Any

from flint import arb, fmpz_poly
from gmpy2 import mpz

from exactprob.arithmetic import Value, algebraic
from exactprob.arithmetic.functions import MAX_DEGREE
from exactprob.errors import InputError, quoted
from exactprob.syntax import evaluate, parse, read_integer

_LONG = re.compile(r"CRootOf\(([^(),]*),([^(),]*)\)|(?<![\w.])[0-9]{20,}(?![\w.])")


def _root(text: str, index: str) -> Value:
    """CRootOf(polynomial in x, i), as exact forms write it: the i-th least real root, counted from 0."""
    coefficients = [0] * (MAX_DEGREE + 1)
    for term in re.split(r"(?<=.)(?=[-+])", text.replace(" ", "")):
        found = re.fullmatch(r"([-+]?)(?:([0-9]+)\*?)?(x(?:\*\*([0-9]{1,3}))?)?", term)
        if not found or (degree := int(found[4] or bool(found[3]))) > MAX_DEGREE:
            raise InputError(f"{quoted(term)} is not a term of a polynomial")
        coefficients[degree] += int(mpz(found[2] or 1)) * (-1 if found[1] == "-" else 1)
    polynomial: Any = fmpz_poly(coefficients)

    def roots() -> list[arb]:
        return sorted((z.real for z, _ in polynomial.complex_roots() if z.imag.is_zero()), key=arb.mid)

    if (place := read_integer(index, "the index of a root", 0, MAX_DEGREE)) >= len(roots()):
        raise InputError(f"{quoted(text)} has no real root number {place}")
    return algebraic(coefficients, Value.certified(lambda bits: roots()[place]))


def read_form(text: str) -> Value:
    """The number that `Value.exact_text` wrote. Roots and long integers are read apart, each once, and so do not
    count toward the limits on what a user may type.

    >>> read_form("CRootOf(x**2 - 2, 1)**2/3").exact()
    Fraction(2, 3)
    """
    names: dict[str, str] = {}
    values: dict[str, Value] = {}

    def set_aside(part: re.Match[str]) -> str:
        if (name := names.setdefault(part[0], f"a{len(names)}")) not in values:
            values[name] = Value.of(mpz(part[0])) if part[1] is None else _root(part[1], part[2])
        return name

    if re.search(r"\ba[0-9]", text):
        raise InputError(f"{quoted(text)} is not an exact form")
    return evaluate(parse(_LONG.sub(set_aside, text)), values)
