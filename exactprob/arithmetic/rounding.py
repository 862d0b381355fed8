"""Decimals of any size, and the correct rounding of rationals and of balls."""

from typing import Literal, NamedTuple, TypeAlias

from flint import arb
from gmpy2 import mpq, mpz

from exactprob.arithmetic.balls import Ball
from exactprob.arithmetic.convert import dyadic, magnitude, precision, to_arb

Direction: TypeAlias = Literal["nearest", "down", "up"]
DIRECTIONS = ("nearest", "down", "up")


class Rounded(NamedTuple):
    """The decimal mantissa·10^exponent. Trailing zeros of the mantissa are digits like any other."""

    mantissa: mpz
    exponent: int

    def fixed(self) -> str:
        """Without an exponent.

        >>> Rounded(mpz(-450), -4).fixed()
        '-0.0450'
        """
        digits = str(abs(self.mantissa))
        if self.exponent >= 0:
            digits += "0" * self.exponent if self.mantissa else ""
        else:
            digits = digits.rjust(1 - self.exponent, "0")
            digits = f"{digits[: self.exponent]}.{digits[self.exponent :]}"
        return "-" * (self.mantissa < 0) + digits

    def scientific(self) -> str:
        digits = str(abs(self.mantissa))
        leading = self.exponent + len(digits) - 1
        return f"{'-' * (self.mantissa < 0)}{digits[0]}{'.' * (len(digits) > 1)}{digits[1:]}e{leading:+d}"

    def __str__(self) -> str:
        """With an exponent only below 10^-5, or where padding zeros would pass for digits."""
        plain = -4 - len(str(abs(self.mantissa))) <= self.exponent <= 0
        return self.fixed() if plain else self.scientific()


def decimal_latex(decimal: str) -> str:
    r"""A decimal for math mode.

    >>> print(decimal_latex("1.5e-7"))
    1.5 \times 10^{-7}
    """
    mantissa, _, exponent = decimal.partition("e")
    return rf"{mantissa} \times 10^{{{exponent.lstrip('+')}}}" if exponent else mantissa


def round_integer(q: mpq, direction: Direction) -> mpz:
    """q rounded to an integer: toward -∞, toward +∞, or to the nearest with ties to even."""
    floor, rest = divmod(q.numerator, q.denominator)
    if direction == "nearest":
        return floor + (2 * rest + floor % 2 > q.denominator)
    return floor + (direction == "up" and rest > 0)


def round_digits(q: mpq, digits: int, direction: Direction) -> Rounded:
    """q rounded to significant digits.

    >>> str(round_digits(mpq(21, 32), 4, "nearest")), str(round_digits(mpq(9999, 10), 3, "up"))
    ('0.6562', '1.00e+3')
    """
    if not q:
        return Rounded(mpz(0), 0)
    # num_digits may be 1 too large, so this exponent is at most the true one.
    exponent = q.numerator.num_digits() - q.denominator.num_digits() - digits - 1
    scaled, top = q * mpq(10) ** -exponent, mpz(10) ** digits
    while abs(scaled) >= top:
        scaled, exponent = scaled / 10, exponent + 1
    mantissa = round_integer(scaled, direction)
    return Rounded(mantissa // 10, exponent + 1) if abs(mantissa) == top else Rounded(mantissa, exponent)


def decade(ball: Ball) -> int | None:
    """The decimal exponent of a ball's members, to within 1; None if the ball is too wide to have one."""
    x = ball.plain()
    if not (x.is_finite() and 2 * x.rad() < abs(x.mid())):
        return None
    if abs(bits := magnitude(x) - 1) < 1 << 20:
        return bits * 30103 // 100_000
    with precision(64 + abs(bits).bit_length()):
        return int(round_integer(dyadic(bits * arb.const_log2() / arb.const_log10()), "down"))


def rounding_ends(ball: Ball) -> tuple[mpq, mpq]:
    """Rationals that lie among the multiples of 1/200 as the ends of a finite ball do, or further out.

    They round as the ends do, to an integer or to a tenth or hundredth. The centre p/q is at least 1/(200q) from
    every such multiple but itself, so an offset below 1/(400q) may be replaced by any other of its sign. That
    keeps an offset like 10^-(10^12) from being written out.
    """
    grain = mpq(1, 400 * ball.centre.denominator)

    def end(offset: arb) -> mpq:
        if abs(offset) < to_arb(grain):
            return ball.centre + grain * (int(offset > 0) - int(offset < 0))
        return ball.centre + dyadic(offset)

    return end(ball.offset.lower()), end(ball.offset.upper())
