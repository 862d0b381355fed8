"""Values built from many others, and the named reals that exact forms can hold."""

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any

from flint import arb, fmpz_poly
from gmpy2 import mpq

from exactprob.arithmetic.convert import precision
from exactprob.arithmetic.forms import Atom, Form
from exactprob.arithmetic.formula import Leaf, NearOne
from exactprob.arithmetic.value import Real, Value
from exactprob.errors import LimitError, Undecided

MAX_DEGREE = 400
"""The highest degree of a polynomial whose root is given as an exact form."""


def _fold(operation: Callable[[Any, Any], Any], terms: Iterable[Real], empty: int) -> Value:
    values = [Value.of(term) for term in terms] or [Value.of(empty)]
    if len(values) <= 2 or all(value.constant is not None for value in values):
        return reduce(operation, values)
    return values[0].apply(lambda *numbers: reduce(operation, numbers), *values[1:])


def total(terms: Iterable[Real]) -> Value:
    return _fold(operator.add, terms, 0)


def product(factors: Iterable[Real]) -> Value:
    return _fold(operator.mul, factors, 1)


def maximum(first: Real, *others: Real) -> Value:
    """The largest. Its digits need no decision about which that is."""
    values = [Value.of(each) for each in (first, *others)]
    if all(value.constant is not None for value in values):
        return Value.of(max(value.rational() for value in values))
    return values[0].apply(lambda *numbers: reduce(lambda a, b: a.maximum(b), numbers), *values[1:])


def minimum(first: Real, *others: Real) -> Value:
    return -maximum(-Value.of(first), *(-Value.of(each) for each in others))


def near_one(probability: Value, complement: Callable[[], Value]) -> Value:
    """The probability, kept apart from 1 however near it is. `complement` is asked for only where that matters."""
    if probability.constant is not None:
        return probability
    return Value(NearOne(probability.formula, lambda: complement().formula))


def pi() -> Value:
    return Value(Leaf(lambda bits: arb.pi(), lambda: Form.of(Atom("pi", None))))


def algebraic(coefficients: Sequence[int], root: Value) -> Value:
    """`root` with an exact form, given that it is a root of the nonzero integer polynomial Σ coefficients[j]·x^j.

    >>> algebraic([-1, -1, 1], Value.certified(lambda bits: (1 + arb(5).sqrt()) / 2)).exact_text()
    '1/2 + sqrt(5)/2'
    """

    def form() -> Form:
        if len(coefficients) - 1 > MAX_DEGREE:
            raise LimitError(f"the exact form is a root of degree past the limit of {MAX_DEGREE}; ask for digits")
        factors: list[Any] = [factor for factor, _ in fmpz_poly([int(c) for c in coefficients]).factor()[1]]
        for bits in (128, 512, 2048, 8192):
            ball = root.ball(bits)
            with precision(bits):
                # Arb lists the real roots first, in ascending order, with imaginary parts of exactly 0.
                matches = [
                    (factor, index)
                    for factor in factors
                    for index, (z, _) in enumerate(factor.complex_roots())
                    if z.imag.is_zero() and z.real.overlaps(ball)
                ]
            if len(matches) == 1:
                return _root_form(tuple(int(c) for c in matches[0][0].coeffs()), matches[0][1], root)
        raise Undecided("the root of the exact form could not be told from its neighbours")

    return Value(Leaf(root.formula.ball, form))


def _root_form(irreducible: tuple[int, ...], index: int, root: Value) -> Form:
    """The real root of that index, of a polynomial with a positive leading coefficient: in radicals up to degree 2."""
    if len(irreducible) == 2:
        return Form.of(mpq(-irreducible[0], irreducible[1]))
    if len(irreducible) == 3:
        c, b, a = irreducible
        return ((Value.of(b * b - 4 * a * c).sqrt() * (2 * index - 1) - b) / (2 * a)).form()
    return Form.of(Atom("root", (irreducible, index), root.formula.ball))
