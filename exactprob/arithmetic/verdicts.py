"""The outcomes of a check. Failing to prove is not refuting."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from contextlib import suppress
from enum import Enum
from typing import Any, TypeVar

from exactprob.arithmetic.value import Real, Value
from exactprob.errors import LimitError, Undecided

T = TypeVar("T")

RELATIONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}


class Verdict(Enum):
    HOLDS = "holds"
    VACUOUS = "holds, but is vacuous"
    SAMPLED = "holds where it was tested"
    REFUTED = "refuted"
    UNDECIDED = "undecided"
    EMPTY = "empty window"

    def __str__(self) -> str:
        return self.value

    @property
    def holds(self) -> bool:
        return self in (Verdict.HOLDS, Verdict.VACUOUS, Verdict.SAMPLED)

    @property
    def status(self) -> int:
        """The exit status of a command whose only check ends so."""
        return {Verdict.REFUTED: 1, Verdict.UNDECIDED: 3}.get(self, 0)


def strongest(statuses: Iterable[int]) -> int:
    """The exit status of several outcomes: wrong input, then refuted, then undecided, then done."""
    return min(statuses, key=(2, 1, 3, 0).index, default=0)


def judge(left: Real, relation: str, right: Real) -> Verdict:
    """Whether `left relation right` is proved, refuted or neither.

    >>> judge(Value.of(2).sqrt() ** 2, "<", 2)
    <Verdict.REFUTED: 'refuted'>
    """
    try:
        return Verdict.HOLDS if RELATIONS[relation]((Value.of(left) - right).sign(), 0) else Verdict.REFUTED
    except Undecided:
        return Verdict.UNDECIDED


class Range:
    """Proved bounds on a number. If it is `known`, both are the number itself."""

    def __init__(self, least: Value, most: Value, known: bool = False) -> None:
        self.least, self.most, self.known = least, most, known

    @staticmethod
    def of(number: Range | Real) -> Range:
        if isinstance(number, Range):
            return number
        value = Value.of(number)
        return Range(value, value, known=True)

    @staticmethod
    def reached(number: Callable[[], Value], otherwise: Callable[[], tuple[Real, Real]]) -> Range:
        """The number or, if it is out of reach, bounds on it."""
        try:
            value = number()
            value.ball(128)
        except (LimitError, Undecided):
            least, most = otherwise()
            return Range(Value.of(least), Value.of(most))
        return Range.of(value)

    def through(self, rising: Callable[[Value], Value]) -> Range:
        """The range of a rising function of the number."""
        return Range.of(rising(self.most)) if self.known else Range(rising(self.least), rising(self.most))

    def __neg__(self) -> Range:
        return Range.of(-self.most) if self.known else Range(-self.most, -self.least)

    def __add__(self, other: Range) -> Range:
        if self.known and other.known:
            return Range.of(self.most + other.most)
        return Range(self.least + other.least, self.most + other.most)


def judge_bound(number: Range | Real, bound: Range | Real, *, probability: bool = False) -> Verdict:
    """Whether number <= bound, where either may be known only to lie in a range.

    >>> half = Range(Value.of(0), Value.of(0.5))
    >>> [str(judge_bound(half, bound)) for bound in (0.5, 0.25, -1)]
    ['holds', 'undecided', 'refuted']
    """
    number, bound = Range.of(number), Range.of(bound)
    # Exact forms would show such a tie too, but only after balls had failed to.
    same_computation = number.most is bound.least
    verdict = Verdict.HOLDS if same_computation else judge(number.most, "<=", bound.least)
    if verdict is Verdict.HOLDS:
        return unless_vacuous(verdict, bound) if probability else verdict
    if number.known and bound.known:
        return verdict
    return Verdict.REFUTED if judge(number.least, "<=", bound.most) is Verdict.REFUTED else Verdict.UNDECIDED


def _is_less(left: Real, right: Real) -> bool:
    """False if that is not proved within the limits."""
    with suppress(LimitError):
        return judge(left, "<", right).holds
    return False


def bound_ratio(number: Range | Real, bound: Range | Real) -> Range | None:
    """Number over bound, or its reciprocal if both are negative: at most 1 exactly where number <= bound.

    None unless the two are proved to have one sign, where a number of 0 counts as positive.

    >>> bound_ratio(1, 4).most.exact_text(), bound_ratio(-4, -1).most.exact_text(), bound_ratio(-1, 4)
    ('1/4', '1/4', None)
    """
    number, bound = Range.of(number), Range.of(bound)
    if not _is_less(0, bound.least):
        both_negative = _is_less(bound.most, 0) and _is_less(number.most, 0)
        return bound_ratio(-bound, -number) if both_negative else None
    if _is_less(number.most, 0):
        return None
    if number.known and bound.known:
        return Range.of(1 if number.most is bound.most else number.most / bound.most)
    return Range(number.least / bound.most, number.most / bound.least)


def first_greatest(items: Iterable[T], key: Callable[[T], Real]) -> T:
    """The first item with the greatest key, by exact comparisons. Of two that cannot be compared, the earlier stays."""
    (best, greatest), *others = ((item, key(item)) for item in items)
    for item, number in others:
        if number is not greatest and _is_less(greatest, number):
            best, greatest = item, number
    return best


def unless_vacuous(verdict: Verdict, bound: Range) -> Verdict:
    """The verdict on a bound for a probability or a distance, which says nothing if it is 1 or more."""
    return Verdict.VACUOUS if verdict.holds and judge(bound.least, ">=", 1).holds else verdict
