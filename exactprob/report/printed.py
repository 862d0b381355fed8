"""A number as a paper prints it, whether it is right, and how a wrong one may have come about."""

from __future__ import annotations

import re
from typing import NamedTuple

from gmpy2 import mpz

from exactprob.arithmetic import RELATIONS, Rounded, Value, Verdict, judge
from exactprob.errors import unknown
from exactprob.syntax import read_real

_DECIMAL = re.compile(
    r"(?P<whole>[-+]?(?=\.?[0-9])[0-9]*)(?:\.(?P<fraction>[0-9]*))?"
    r"(?:(?:[eE]|\s*[×x*·]\s*10\^[({]?)(?P<exponent>[-+]?[0-9]{1,1000})[)}]?)?\s*(?P<percent>%?)"
)
_SIGNS = str.maketrans({"−": "-", "–": "-", "≤": "<=", "≥": ">=", "_": ""} | dict(zip("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")))


def _plain(text: str) -> str:
    return re.sub("(?=[⁻⁰¹²³⁴⁵⁶⁷⁸⁹])(?<![⁻⁰¹²³⁴⁵⁶⁷⁸⁹])", "^", text).translate(_SIGNS).strip()


class Figure(NamedTuple):
    """A decimal of any size, and how far it goes: to significant digits if it has an exponent, and else to places."""

    number: Rounded
    digits: int | None
    places: int | None

    @staticmethod
    def read(text: str) -> Figure | None:
        """
        >>> Figure.read("35.2%").places, Figure.read("1.50 × 10^-7").digits, Figure.read("1/3")
        (3, 3, None)
        """
        if not (found := _DECIMAL.fullmatch(_plain(text))):
            return None
        fraction = found["fraction"] or ""
        mantissa = mpz((found["whole"] + fraction).lstrip("+"), 10)
        number = Rounded(mantissa, int(found["exponent"] or 0) - len(fraction) - 2 * len(found["percent"]))
        if found["exponent"] is None:
            return Figure(number, None, -number.exponent)
        return Figure(number if mantissa else Rounded(mantissa, 0), len(str(abs(mantissa))), None)

    @property
    def value(self) -> Value:
        return Value.of_decimal(self.number)

    def rounding(self, value: Value, direction: str = "nearest", *, more: int = 0) -> Rounded:
        """The value rounded as far as this figure goes, or `more` digits further."""
        if self.places is None:
            return value.rounded((self.digits or 0) + more, round=direction)
        return value.rounded(places=self.places + more, round=direction)

    def slip(self, value: Value) -> str | None:
        """The slip in rounding that gives this figure for the value, if one does."""
        if self.number == self.rounding(-value):
            return "it has the wrong sign"
        if self.number == self.rounding(value, "down" if value > 0 else "up"):
            return "it is truncated instead of rounded"
        if abs(self.value - Value.of_decimal(self.rounding(value))) <= Value.of(10) ** self.number.exponent:
            return "it is off by one in the last place"
        digits = len(str(abs(self.number.mantissa)).rstrip("0"))
        if self.places == 0 and digits and Value.of_decimal(coarse := value.rounded(digits)) == self.value:
            return f"it is right only as {coarse}, without the zeros that pad it"
        return None


class Printed(NamedTuple):
    """A rounded decimal, an exact number or a bound."""

    relation: str | None
    """How the value stands to the level, or None if the level is its rounding."""
    level: Value
    figure: Figure | None
    """The level, if it is a decimal and no bound."""

    @staticmethod
    def read(text: str) -> Printed:
        rest = _plain(text).lstrip("<>=")
        relation = _plain(text).removesuffix(rest)
        if relation and relation not in RELATIONS:
            raise unknown("relation", relation, RELATIONS)
        if figure := Figure.read(rest):
            return Printed(relation or None, figure.value, figure if relation in ("", "=") else None)
        return Printed(relation or "=", read_real(rest, "printed"), None)

    @property
    def rounded(self) -> Figure | None:
        return None if self.relation else self.figure

    def verdict(self, value: Value) -> Verdict:
        """Whether a decimal is the value's rounding to nearest, or the value is in that relation to the level.

        >>> [str(Printed.read(text).verdict(Value.of(2) / 3)) for text in ("0.67", "0.66", "2/3", "< 0.7")]
        ['holds', 'refuted', 'holds', 'holds']
        """
        if figure := self.rounded:
            return Verdict.HOLDS if figure.rounding(value) == figure.number else Verdict.REFUTED
        return judge(value, str(self.relation), self.level)
