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

    def rational(self) -> mpq:
        return self.mantissa * mpq(10) ** self.exponent

    @property
    def _sign(self) -> str:
        return "-" if self.mantissa < 0 else ""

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
        return self._sign + digits

    def scientific(self) -> str:
        digits = str(abs(self.mantissa))
        leading = self.exponent + len(digits) - 1
        point = "." if len(digits) > 1 else ""
        return f"{self._sign}{digits[0]}{point}{digits[1:]}e{leading:+d}"

    def written(self, places: int | None) -> str:
        """As a rounding to so many places is shown or, with None, one to significant digits."""
        return str(self) if places is None else self.fixed()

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


def rounded_ends(ball: Ball, digits: int | None, direction: Direction) -> tuple[Rounded | None, Rounded | None]:
    """The ends of a finite ball, rounded to significant digits or else to integers.

    An offset like 10^-(10^12) cannot be written out. The centre p/q is at least 1/(200q) from every multiple of 1/200
    but itself, so an offset below 1/(400q) is replaced by that much, with its sign. This stand-in rounds as the end
    does to a hundredth, and no finer: an end whose last digit would be finer is given as None.
    """
    grain = mpq(1, 400 * ball.centre.denominator)

    def rounded(offset: arb) -> Rounded | None:
        negligible = not offset.is_zero() and abs(offset) < to_arb(grain)
        stand_in = grain if offset > 0 else -grain
        end = ball.centre + (stand_in if negligible else dyadic(offset))
        if digits is None:
            return Rounded(round_integer(end, direction), 0)
        result = round_digits(end, digits, direction)
        return None if negligible and result.exponent < -2 else result

    return rounded(ball.offset.lower()), rounded(ball.offset.upper())
