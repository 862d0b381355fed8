"""The proved digits and the proved sign of a formula, from ever better enclosures."""

import operator
from collections.abc import Callable
from typing import TypeVar

from gmpy2 import mpq

from exactprob import budget
from exactprob.arithmetic.balls import Ball
from exactprob.arithmetic.convert import magnitude, precision, size, wanting
from exactprob.arithmetic.formula import EAGER_BITS, FIRST_BITS, LEAST_BITS, Constant, Formula
from exactprob.arithmetic.rounding import (
    DIRECTIONS,
    Direction,
    Rounded,
    decade,
    round_digits,
    round_integer,
    rounded_ends,
)
from exactprob.errors import InputError, LimitError, OutOfReach, Undecided, quoted, unknown

T = TypeVar("T")

DEFAULT_DIGITS = 15
MAX_DIGITS = 100_000


def check_rounding(digits: int | None, places: int | None = None, direction: str = "nearest") -> Direction:
    """Refuse a rounding that has no meaning, or is past the limit."""
    if digits is not None and places is not None:
        raise InputError("give digits or places, not both")
    for name, count, least in (("digits", digits, 1), ("places", places, 0)):
        if count is not None and (not hasattr(count, "__index__") or isinstance(count, bool) or count < least):
            raise InputError(f"{name} must be a whole number, at least {least}, not {quoted(count)}")
        if count is not None and count > MAX_DIGITS:
            raise LimitError(f"the number of {name} is past the limit of {MAX_DIGITS}")
    if direction not in DIRECTIONS:
        raise unknown("rounding", str(direction), DIRECTIONS)
    return direction  # type: ignore[return-value]


def _bits_for(digits: int) -> int:
    """The first precision to try: a multiple of 16, so that neighbouring requests share their work."""
    return max(LEAST_BITS, -(-(digits * 10 // 3 + 24) // 16) * 16)


def _settled(formula: Formula, judge: Callable[[Ball], T | None], bits: int) -> T | None:
    """The first answer that `judge` gives on ever better enclosures, or None at the cap."""
    for ball, used in formula.refinements(bits):
        with precision(used):
            if ball.is_finite() and (answer := judge(ball)) is not None:
                return answer
    return None


def _undecided(formula: Formula, what: str) -> Undecided:
    with precision(FIRST_BITS):
        ball = formula.ball(FIRST_BITS).plain()
    where = f"the value lies in {ball.str(20, more=True)}" if ball.is_finite() else "the value may be undefined"
    return Undecided(f"{what} is undecided at the limit of precision, and no exact form settles it: {where}")


@budget.as_request
def sign_of(formula: Formula) -> int:
    """Where the usual precision is past a limit, the least may still tell."""
    try:
        sign = _settled(formula, Ball.sign, FIRST_BITS)
    except LimitError:
        rough = formula.ball(LEAST_BITS)
        if not rough.is_finite() or (sign := rough.sign()) is None:
            raise
    if sign is None:
        raise _undecided(formula, "the sign of a difference")
    return sign


def _short_rational(formula: Formula) -> mpq | None:
    """Its value, if that is known exactly already, and is rounded more quickly than a ball is."""
    known = formula.known_rational()
    return known if known is not None and size(known) <= EAGER_BITS else None


def _power(base: int, exponent: int) -> Formula:
    """It is written out only if it is short."""
    if size(base) * abs(exponent) <= EAGER_BITS:
        return Constant(mpq(base) ** exponent)
    return Formula(lambda x: x.power(mpq(exponent)), (Constant(mpq(base)),))


class _LastDigit:
    """The rounding of formula·10^shift to significant digits or, with none given, to an integer."""

    def __init__(self, formula: Formula, shift: int, bits: int, digits: int | None, direction: Direction) -> None:
        self.formula, self.bits, self.digits, self.direction = formula, bits, digits, direction
        self.scale = _power(10, shift)
        self.scaled = Formula(operator.mul, (formula, self.scale)) if shift else formula
        self.bounds: list[Rounded] = []
        """The outer end of each enclosure so far, rounded outward."""

    def _judge(self, ball: Ball) -> Rounded | None:
        if magnitude(ball.offset) > 4 * self.bits:
            return None
        lower, upper = rounded_ends(ball, self.digits, self.direction)
        if (bound := upper if self.direction == "up" else lower) is not None:
            self.bounds.append(bound)
        return lower if lower == upper else None

    def _from_fewer_bits(self, fewer: int) -> Rounded | None:
        ball = self.formula.ball(fewer)
        with precision(self.bits):
            return self._judge(ball * self.scale.ball(self.bits)) if ball.is_finite() else None

    def found(self, first_bits: int, *, outer: bool) -> Rounded:
        """The formula itself is tried first with `first_bits`, if those are fewer than the result has."""
        try:
            result = self._from_fewer_bits(first_bits) if first_bits < self.bits else None
            result = result or _settled(self.scaled, self._judge, self.bits)
        except OutOfReach:
            if not (outer and self.bounds):
                raise
            result = None
        if result is not None:
            return result
        if not (outer and self.bounds):
            raise _undecided(self.formula, "the last digit")
        tightest = min if self.direction == "up" else max
        return tightest(self.bounds, key=Rounded.rational)


def _outer_end(formula: Formula, direction: Direction, bits: int) -> Formula | None:
    """The tightest bound above or below that any enclosure gives, if one is finite."""
    with precision(bits):
        balls = [ball.plain() for ball, _ in formula.refinements(bits) if ball.is_finite()]
        if not balls:
            return None
        end = min(ball.upper() for ball in balls) if direction == "up" else max(ball.lower() for ball in balls)
    mantissa, exponent = map(int, end.man_exp())
    return Formula(operator.mul, (_power(2, exponent), Constant(mpq(mantissa))))


@budget.as_request
def to_digits(formula: Formula, digits: int, direction: Direction, *, outer: bool) -> Rounded:
    """The correct rounding to significant digits. With `outer`, one that stays undecided gives a proved bound."""
    if (q := _short_rational(formula)) is not None:
        return round_digits(q, digits, direction)
    bits = _bits_for(digits)
    with wanting(digits):
        lead = _settled(formula, lambda ball: 0 if ball.sign() == 0 else decade(ball), bits)
        if lead is not None:
            shift = digits - 1 - lead
            mantissa, exponent = _LastDigit(formula, shift, bits, digits, direction).found(bits, outer=outer)
            return Rounded(mantissa, exponent - shift if mantissa else 0)
    if outer and (end := _outer_end(formula, direction, bits)) is not None:
        return to_digits(end, digits, direction, outer=True)
    raise _undecided(formula, "the first digit")


def _unknown_digits(rough: Ball, bits: int, places: int) -> int:
    """How many digits up to this place are still to be computed, judging by a ball of so many bits.

    Leading zeros are not among them, nor those that an exact centre gives. Digits lost to cancellation are.
    """
    if rough.is_exact:
        return 0
    lead = magnitude(abs(rough.offset) + rough.offset.rad() * 2**bits)
    return max(lead * 30103 // 100_000 + places, 0)


@budget.as_request
def to_places(formula: Formula, places: int, direction: Direction, *, outer: bool) -> Rounded:
    """The same, to decimal places."""
    if (q := _short_rational(formula)) is not None:
        return Rounded(round_integer(q * mpq(10) ** places, direction), -places)
    rough_bits = _bits_for(min(places, DEFAULT_DIGITS))
    with wanting(1):
        rough = _settled(formula, lambda ball: ball, rough_bits)
    if rough is None:
        raise _undecided(formula, "the first digit")
    with precision(rough_bits):
        whole = max(magnitude(rough.plain()), 0) * 3 // 10
        unknown_digits = _unknown_digits(rough, rough_bits, places)
    if whole > MAX_DIGITS:
        raise LimitError(f"the value is past the limit of {MAX_DIGITS} digits before the decimal point")
    last_digit = _LastDigit(formula, places, _bits_for(whole + places), None, direction)
    with wanting(max(min(unknown_digits, whole + places), 1)):
        return Rounded(last_digit.found(_bits_for(unknown_digits), outer=outer).mantissa, -places)
