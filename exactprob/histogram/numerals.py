"""Numbers as data files spell them."""

import re
from functools import cache

from exactprob.errors import InputError, LimitError, quoted
from exactprob.histogram.cells import MAX_DIGITS, Point

MARKS = {"point": ".", "comma": ","}

_SPACERS = "\u00a0\u2009\u202f'’"
"""Thousands separators that can mean nothing else."""

_MISSING = re.compile(r"|[-–—.?]+|<?na>?|n[./]a\.?|-?nan|null|none|nil|missing|#n/a|#[a-z]+(/0)?[!?]", re.IGNORECASE)
_ALMOST_A_NUMBER = re.compile(r"\W*(\d|[oOlI][.,]\d|inf(inity)?$)", re.IGNORECASE)


_HOLDS_A_DECIMAL = re.compile(r"(?<![\w.,/-])-?\d+[.,]\d+(?![\w.,/-])")


def _other(mark: str) -> str:
    return "," if mark == "." else "."


def _pattern(mark: str, whole: str) -> re.Pattern[str]:
    return re.compile(rf"(?=[-+−]?[{mark}]?[0-9])([-+−]?(?:{whole}))(?:[{mark}]([0-9]*))?(?:[eE]([-+−]?[0-9]+))?")


_GROUPED = {mark: _pattern(mark, f"[0-9]*|[1-9][0-9]{{0,2}}(?:[{_other(mark)}{_SPACERS}][0-9]{{3}})+") for mark in ".,"}


def marks_of(text: str) -> list[str]:
    """The decimal marks under which the text is a number.

    >>> marks_of("0,25"), marks_of("1,234.5"), marks_of("1,234"), marks_of("1,2,3")
    ([','], ['.'], ['.', ','], [])
    """
    return [mark for mark, pattern in _GROUPED.items() if pattern.fullmatch(text)]


def is_missing(text: str) -> bool:
    return bool(_MISSING.fullmatch(text))


def is_words(text: str) -> bool:
    """Whether the text may be a title or a column's name, and is no value that went wrong."""
    if is_missing(text):
        return False
    worded = any(map(str.isalpha, text)) and not _ALMOST_A_NUMBER.match(text) and not _HOLDS_A_DECIMAL.search(text)
    return worded or text.startswith("#")


@cache
def _power_of_ten(exponent: int) -> int:
    return 10**exponent


class Numerals:
    """Reads decimals with one decimal mark, exactly. 1,000 is a thousand only in a column known to be `grouped`."""

    def __init__(self, mark: str = ".", *, grouped: bool = False) -> None:
        self.mark, self.grouped = mark, grouped
        self._plain = re.compile(rf"(-?[0-9]+)[{mark}]?([0-9]*)(?:[eE]([-+]?[0-9]+))?").fullmatch

    def read(self, text: str) -> Point:
        """
        >>> Numerals(",").read("1.234,5"), Numerals().read("-25e-2")
        ((12345, 10), (-25, 100))
        """
        whole, fraction, exponent = match.groups() if (match := self._plain(text)) else self._parts(text.strip())
        if len(text) <= MAX_DIGITS and not exponent:
            return int(whole + fraction), _power_of_ten(len(fraction))
        if len(text) > MAX_DIGITS or abs(int(exponent)) > MAX_DIGITS:
            raise LimitError(f"{quoted(text)} is past the limit of {MAX_DIGITS} for a number's digits and exponent")
        digits, shift = int(whole + fraction), int(exponent) - len(fraction)
        return (digits, _power_of_ten(-shift)) if shift < 0 else (digits * _power_of_ten(shift), 1)

    def _parts(self, text: str) -> tuple[str, str, str]:
        marks, other = marks_of(text), _other(self.mark)
        if not marks:
            raise InputError(f"{quoted(text)} is not a number")
        if self.mark not in marks or (other in text and other in marks and not self.grouped):
            name, rival = ("point", "comma") if self.mark == "." else ("comma", "point")
            advice = f"if its {rival} separates thousands, give --decimal {name}" if self.mark in marks else ""
            raise InputError(
                f"{quoted(text)} has a decimal {rival}, but the column is read with a decimal {name}; "
                + (advice or f"use one mark throughout, or give --decimal {rival}")
            )
        match = _GROUPED[self.mark].fullmatch(text)
        assert match
        whole, fraction, exponent = (re.sub(f"[{other}{_SPACERS}]", "", part) for part in match.groups(""))
        return whole.replace("−", "-"), fraction, exponent.replace("−", "-")
