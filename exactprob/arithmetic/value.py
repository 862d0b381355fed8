"""`Value`: a real number that gives only proved digits and proved comparisons."""

from __future__ import annotations

import numbers
import operator
import re
import sys
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any, NoReturn, TypeAlias

from flint import arb, fmpq, fmpz
from gmpy2 import mpq, mpz

from exactprob import budget
from exactprob.arithmetic.convert import Rational, precision, size, to_fraction
from exactprob.arithmetic.digits import DEFAULT_DIGITS, check_rounding, sign_of, to_digits, to_places
from exactprob.arithmetic.foreign import rational
from exactprob.arithmetic.forms import Form
from exactprob.arithmetic.formula import EAGER_BITS, FIRST_BITS, Constant, Enclosed, Formula, Leaf
from exactprob.arithmetic.printing import to_sympy, written
from exactprob.arithmetic.rounding import Rounded, decimal_latex
from exactprob.errors import ExactprobError, InputError, NotExact

Real: TypeAlias = "Value | Rational | Fraction"

_EXP = operator.methodcaller("exp")
_FORMAT = r"(?s)(.?[<>^])?([-+ ]?)(0?)([0-9]{0,6})(?:\.([0-9]{1,9}))?([efg%]?)"


def _binary(operation: Callable[[Any, Any], Any], *, reflected: bool = False) -> Callable[[Value, Real], Value]:
    neutral = 1 if operation in (operator.mul, operator.truediv) else 0

    def method(self: Value, other: Real) -> Value:
        if not isinstance(other, _NUMBERS):
            return NotImplemented
        left, right = (Value.of(other), self) if reflected else (self, Value.of(other))
        a, b = left.constant, right.constant
        if b == neutral:
            return left
        if a is not None and b is not None and size(a) + size(b) <= EAGER_BITS:
            if operation is operator.truediv and not b:
                raise InputError("division by zero")
            return Value(operation(a, b))
        return left.apply(operation, right)

    return method


def _comparison(holds: Callable[[int, int], bool]) -> Callable[[Value, object], bool]:
    def method(self: Value, other: object) -> bool:
        if not isinstance(other, _NUMBERS):
            return NotImplemented
        return holds((self - Value.of(other)).sign(), 0)

    return method


class Value:
    """An immutable real number. Nothing is computed until digits, a comparison or an exact form is asked for.

    >>> x = Value.of(3) / 4 - Value.of(8) ** mpq(-1, 2)
    >>> x.decimal(6), x.exact_text(), x < 0.4
    ('0.396447', '3/4 - sqrt(2)/4', True)
    """

    __slots__ = ("_formula", "constant")

    def __init__(self, source: object) -> None:
        """A formula's value, or any library's number. A float means what was typed for it."""
        self._formula: Formula | None = None
        self.constant: mpq | None = None
        """The value, if it is a rational that is known without any work."""
        if type(source) is int:
            self.constant = mpq(source)
        elif isinstance(source, Formula):
            self._formula = source
        elif isinstance(source, Value):
            self._formula, self.constant = source._formula, source.constant
        else:
            self.constant = rational(source)

    @staticmethod
    def of(number: object) -> Value:
        """`Value(number)`, or the number itself if it is a plain Value already."""
        return number if type(number) is Value else Value(number)

    @staticmethod
    def of_decimal(decimal: Rounded) -> Value:
        """Whatever its exponent."""
        return Value.of(10) ** decimal.exponent * decimal.mantissa

    @staticmethod
    def of_form(form: Form) -> Value:
        return Value(Leaf(form.ball, lambda: form))

    @property
    def formula(self) -> Formula:
        """Most constants only meet other constants, and never need one."""
        if self._formula is None:
            self._formula = Constant(self.rational())
        return self._formula

    @staticmethod
    def certified(enclose: Callable[[int], Enclosed], exact: Callable[[], Real] | None = None) -> Value:
        """The real that `enclose(bits)` encloses for every `bits`, ever more tightly as `bits` grows.

        `enclose` runs at a working precision of `bits`, and should lose few of them. It may return the exact
        rational, or a ball that is not finite to ask for more precision. `exact` gives the same number exactly,
        or raises NotExact or LimitError.
        """
        return Value(Leaf(enclose, (lambda: Value.of(exact()).form()) if exact else None))

    def apply(self, operation: Callable[..., Any], *others: Value) -> Value:
        """An operation that both Ball and Form have, on this value and others."""
        return Value(Formula(operation, (self.formula, *[other.formula for other in others])))

    def _function(self, operation: Callable[[Any], Any]) -> Value:
        """Like `apply`, but of a constant it is tried at once: that finds rational results and domain errors."""
        result = self.apply(operation)
        if self.constant is not None and (ball := result.formula.ball(FIRST_BITS)).is_exact:
            return Value.of(ball.centre)
        return result

    __add__, __radd__ = _binary(operator.add), _binary(operator.add, reflected=True)
    __sub__, __rsub__ = _binary(operator.sub), _binary(operator.sub, reflected=True)
    __mul__, __rmul__ = _binary(operator.mul), _binary(operator.mul, reflected=True)
    __truediv__, __rtruediv__ = _binary(operator.truediv), _binary(operator.truediv, reflected=True)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __hash__ = None  # type: ignore[assignment]

    def __neg__(self) -> Value:
        return self.apply(operator.neg) if self.constant is None else Value.of(-self.constant)

    def __pos__(self) -> Value:
        return self

    def __abs__(self) -> Value:
        return self.apply(abs) if self.constant is None else Value.of(abs(self.constant))

    def __pow__(self, exponent: Real) -> Value:
        exponent = Value.of(exponent)
        if (q := exponent.constant) is None:
            if self.constant is None or self.constant > 0:
                return (exponent * self.log()).exp()
            return self ** (exponent.rational() if self.constant else exponent.sign())
        if self.constant and q.denominator == 1 and size(self.constant) * abs(q) <= EAGER_BITS:
            return Value.of(self.constant ** int(q))
        return self if q == 1 else self._function(lambda x: x.power(q))

    def __rpow__(self, base: Real) -> Value:
        # Before Python 3.13, a Fraction rounds itself to a float on its way here. Only its own frame still has it.
        caller = sys._getframe(1)
        if caller.f_code is Fraction.__pow__.__code__:
            base = caller.f_locals[caller.f_code.co_varnames[0]]
        return Value.of(base) ** self

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        """Without this, NumPy would turn its own floats into Python's, which changes what they mean."""
        import numpy

        arrays = [numpy.asarray(each) for each in inputs]
        exact = [numpy.array([Value.of(x) for x in array.flat], object).reshape(array.shape) for array in arrays]
        return getattr(ufunc, method)(*exact, **options)

    def sqrt(self) -> Value:
        return self ** mpq(1, 2)

    def exp(self) -> Value:
        return self._function(_EXP)

    def log(self) -> Value:
        if self._formula and self._formula.operation is _EXP:
            return Value(self._formula.operands[0])
        return self._function(lambda x: x.log())

    def erf(self) -> Value:
        return self._function(lambda x: x.erf())

    def erfcinv(self) -> Value:
        return self._function(lambda x: x.erfcinv())

    def lgamma(self) -> Value:
        """log Γ, of a positive number."""
        return self._function(lambda x: x.loggamma())

    def ball(self, bits: int) -> arb:
        """A plain ball around the value, computed with `bits` bits. It may be wide, or not finite."""
        with precision(bits):
            return self.formula.ball(bits).plain()

    def sign(self) -> int:
        """-1, 0 or 1, proved. Raises Undecided for a zero that no exact form shows."""
        if self.constant is not None:
            return int(self.constant > 0) - int(self.constant < 0)
        return sign_of(self.formula)

    def __bool__(self) -> bool:
        return self.sign() != 0

    def __floor__(self) -> int:
        return int(self.rounded(places=0, round="down").mantissa)

    def __ceil__(self) -> int:
        return int(self.rounded(places=0, round="up").mantissa)

    def __int__(self) -> int:
        whole = abs(self).__floor__()
        return whole and whole * self.sign()

    __trunc__ = __int__

    def __round__(self, places: int | None = None) -> int | Decimal:
        """The nearest int or, to a number of places, the nearest Decimal. Ties go to even."""
        mantissa = (self * Value(10) ** operator.index(places or 0)).rounded(places=0).mantissa
        return int(mantissa) if places is None else Decimal(f"{mantissa}e{-places}")

    def rounded(
        self, digits: int | None = None, *, places: int | None = None, round: str = "nearest", outer: bool = False
    ) -> Rounded:
        """The correct rounding to significant digits or to decimal places; `decimal` prints it.

        With `outer`, a rounding down or up that stays undecided gives the enclosure's outer end: still a proved
        bound, but perhaps one unit further out than the correct rounding.
        """
        direction = check_rounding(digits, places, round)
        outer = outer and direction != "nearest"
        if places is None:
            return to_digits(self.formula, int(digits or DEFAULT_DIGITS), direction, outer=outer)
        return to_places(self.formula, int(places), direction, outer=outer)

    def decimal(self, digits: int | None = None, *, places: int | None = None, round: str = "nearest") -> str:
        """The value correctly rounded to `digits` significant digits (15 by default) or to `places` places.

        `round` is "nearest" (ties to even), "down" (toward -∞) or "up" (toward +∞).

        >>> (1 - Value.of(10) ** -35000).decimal(3, round="down"), Value.of(0.045).decimal(places=2)
        ('0.999', '0.04')
        """
        return self.rounded(digits, places=places, round=round).written(places)

    @budget.as_request
    def enclosure(self, digits: int = 30) -> tuple[Fraction | Value, Fraction | Value]:
        """Decimal bounds lo <= value <= hi: Fractions, or exact Values where the exponent is past a million."""
        lo, hi = (self.rounded(digits, round=direction, outer=True) for direction in ("down", "up"))

        def number(end: Rounded) -> Fraction | Value:
            return Value.of_decimal(end) if abs(end.exponent) > 10**6 else to_fraction(end.rational())

        return number(lo), number(hi)

    @budget.as_request
    def form(self) -> Form:
        """The closed form. Raises NotExact if there is none, and LimitError if it is out of reach."""
        return self.formula.closed_form()

    def rational(self) -> mpq:
        """The value as a gmpy2 rational; see `exact`."""
        if self.constant is not None:
            return self.constant
        if (q := self.form().expanded().rational()) is None:
            raise NotExact("the exact form of this value is not a fraction; use sympy() for it, or decimal()")
        return q

    def exact(self) -> Fraction:
        """The value as a Fraction. Raises NotExact if it is not known to be one, and LimitError if it is too large."""
        return to_fraction(self.rational())

    def exact_text(self) -> str:
        """The closed form as text, such as '5/12' or '3/4 - sqrt(2)/4'."""
        return written(self.form().expanded())

    def sympy(self) -> Any:
        """The closed form as a sympy expression."""
        return to_sympy(self.form().expanded())

    def latex(
        self, digits: int | None = None, *, places: int | None = None, round: str = "nearest", exact: bool = False
    ) -> str:
        """The rounded value for math mode or, with `exact`, its closed form."""
        if exact:
            return written(self.form().expanded(), latex=True)
        return decimal_latex(self.decimal(digits, places=places, round=round))

    @budget.as_request
    def __float__(self) -> float:
        """The nearest float. Rounding a decimal again can miss it, so the point between two floats is compared."""
        mantissa, exponent = self.rounded(25)
        if not mantissa:
            return 0.0
        below, above = (float(f"{mantissa + unit}e{exponent}") for unit in (-1, 1))
        if below == above:
            return below
        middle = (Fraction(below) + Fraction(above)) / 2
        return (below, float(middle), above)[(self - middle).sign() + 1]

    def _sympy_(self) -> NoReturn:
        """Sympy would compute and compare by floats. Refused, its numbers leave an operation to the Value."""
        from sympy import SympifyError

        raise SympifyError("a Value enters a sympy expression only through its sympy()")

    def __str__(self) -> str:
        return self.decimal()

    def __format__(self, spec: str) -> str:
        """As for a float, but correctly rounded: `.3f`, `.3g`, `.3e` or `.1%`, with a width, alignment or sign."""
        if not (found := re.fullmatch(_FORMAT, spec)):
            raise InputError(f"a Value takes formats such as .3f, .3g, .3e, .1% and >+12.3f, not {spec!r}")
        align, sign, zeros, width, given, kind = found.groups("")
        count = int(given) if given else 6 if kind else DEFAULT_DIGITS
        if kind == "%":
            text = (self * 100).decimal(places=count) + "%"
        elif kind == "e":
            text = self.rounded(count + 1).scientific()
        else:
            text = self.decimal(places=count) if kind == "f" else self.decimal(count or 1)
        text = text if text.startswith("-") else sign.strip("-") + text
        # Zeros on the right would pass for digits.
        return text.zfill(int(width or 0)) if zeros else format(text, (align or ">") + width)

    def __copy__(self) -> Value:
        return self

    def __deepcopy__(self, memo: object) -> Value:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        if self.constant is None:
            raise InputError("a Value is a computation, and does not pickle; send its decimal() or exact() instead")
        return Value, (self.constant,)

    def __repr__(self) -> str:
        try:
            return f"Value({self})"
        except ExactprobError as refusal:
            return f"<Value: {refusal}>"

    def _repr_latex_(self) -> str | None:
        """None has Jupyter show the `repr`, which gives the reason for a refusal."""
        try:
            digits, ball = self.latex(), self.formula.ball(FIRST_BITS)
        except ExactprobError:
            return None
        if ball.is_exact and size(ball.centre) <= 200:
            exact = self.latex(exact=True)
            return f"${exact}$" if ball.centre.denominator == 1 else rf"${exact} \approx {digits}$"
        return f"${digits}$"


_NUMBERS = (Value, int, mpq, mpz, numbers.Number, fmpz, fmpq)
