"""The one judge of the user's statements, for `check`, for `holds` in a claims file, and for `first`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise
from math import inf
from typing import NamedTuple, TypeAlias

from gmpy2 import mpz

from exactprob import budget
from exactprob.arithmetic import Rounded, Value, Verdict, bound_ratio, judge
from exactprob.errors import EmptyWindow, InputError, LimitError, Undecided, quoted
from exactprob.prices import START
from exactprob.syntax import Node, parse
from exactprob.syntax.grid import Point

Evaluator: TypeAlias = Callable[[Node], Value]
Key: TypeAlias = tuple[float | mpz, ...]

_KEY_DIGITS = 15
"""Cases that agree this far are compared exactly, afterwards."""

POINT_COST = 20 * START
"""What a point of a scan is taken to cost, beside its sums."""

_OPPOSITE = {Verdict.HOLDS: Verdict.REFUTED, Verdict.REFUTED: Verdict.HOLDS}


def read_statement(source: object, what: str) -> Node:
    """`what` names the command or key that takes it."""
    if not isinstance(source, str | Node):
        raise InputError(f'{what} takes text, such as "prob <= 1/N", not {quoted(source)}')
    if not (node := parse(source) if isinstance(source, str) else source).is_statement:
        example = quoted(f"{node.text} <= 1/2")
        raise InputError(f"{what} needs =, !=, <=, >=, < or >, and {quoted(node.text)} has none; write, say, {example}")
    return node


def links_of(statement: Node) -> list[Node]:
    """The parts that must all hold: each link of a chain, and each side of an `and`.

    >>> [link.text for link in links_of(parse("0 < prob <= 1/N and (N = 1 or N > 4)"))]
    ['0 < prob', 'prob <= 1/N', '(N = 1 or N > 4)']
    """
    if statement.kind == "and":
        return [link for part in statement.args for link in links_of(part)]
    if statement.kind != "relation":
        return [read_statement(statement, "each part of a statement")]
    pairs = zip(statement.head, pairwise(statement.args))
    return [Node("relation", (sign,), (a, b), f"{a.text} {sign} {b.text}") for sign, (a, b) in pairs]


def _combined(verdicts: Iterable[Verdict], decisive: Verdict) -> Verdict:
    """That of an `and`, which one refutation decides, or of an `or`."""
    doubt = None
    for verdict in verdicts:
        if verdict is decisive:
            return verdict
        if verdict not in _OPPOSITE and doubt is not Verdict.UNDECIDED:
            doubt = verdict
    return doubt or _OPPOSITE[decisive]


def verdict_of(statement: Node, value: Evaluator) -> Verdict:
    """What is conditional on an empty window is neither true nor false."""
    if statement.kind == "or":
        return _combined((verdict_of(part, value) for part in statement.args), Verdict.HOLDS)
    if statement.kind == "not":
        verdict = verdict_of(statement.args[0], value)
        return _OPPOSITE.get(verdict, verdict)
    if len(links := links_of(statement)) > 1:
        return _combined((verdict_of(link, value) for link in links), Verdict.REFUTED)
    try:
        return judge(value(statement.args[0]), statement.head[0], value(statement.args[1]))
    except EmptyWindow:
        return Verdict.EMPTY


def _sides(link: Node, value: Evaluator) -> tuple[Value, Value]:
    """The side that should be the smaller, and the other."""
    left, right = map(value, link.args)
    return (right, left) if link.head[0].startswith(">") else (left, right)


def ratio_of(link: Node, value: Evaluator) -> Value | None:
    """Of the two sides of an inequality: below 1 where it holds strictly. None unless they have one sign."""
    if link.kind != "relation" or link.head[0] in ("=", "!="):
        return None
    ratio = bound_ratio(*_sides(link, value))
    return ratio.most if ratio else None


def _order(number: Rounded) -> tuple[int, int, mpz]:
    """A key that orders decimals with one count of digits, whatever their exponents."""
    sign = int(number.mantissa > 0) - int(number.mantissa < 0)
    return sign, sign * number.exponent, number.mantissa


def _tightness(link: Node, fails: bool, value: Evaluator) -> tuple[int, Value]:
    """A rank, and a number that orders the cases of that rank: they go by their ratio r, or with none by their excess.

    The number for a ratio is r - 1/r, which rises with r, and whose leading digits tell ratios apart near 1 too.
    """
    small, large = _sides(link, value)
    excess = small - large
    if link.head[0] in ("=", "!="):
        return 0, abs(excess) if link.head[0] == "=" else -abs(excess)
    if small.sign() * large.sign() > 0:
        return 1, excess and excess * abs(1 / small + 1 / large)
    return 2 if fails else 0, excess


class Case(NamedTuple):
    """One link at one point. It pickles.

    A case is proved no tighter than another if its `most` is at most the other's `least`.
    """

    verdict: Verdict
    least: Key = ()
    most: Key = ()
    doubt: str = ""


def _ranked(link: Node, verdict: Verdict, value: Evaluator) -> Case:
    """A failure is tighter than any case that holds. Correct rounding keeps the order, and gives 0 only for 0."""
    fails = verdict is Verdict.REFUTED
    try:
        rank, number = _tightness(link, fails, value)
        rounded = number.rounded(_KEY_DIGITS)
    except (Undecided, LimitError):
        return Case(verdict, (fails,), (fails, inf))
    key = fails, rank, *_order(rounded)
    return Case(verdict, key, (*key, inf) if rounded.mantissa else key)


@budget.as_request
def cases_of(links: Sequence[Node], value: Evaluator, *, rank_all: bool = True) -> list[Case]:
    """Only comparisons are ranked and, unless `rank_all`, only their failures."""
    shared = cache(value)

    def case(link: Node) -> Case:
        try:
            verdict = verdict_of(link, shared)
        except (LimitError, Undecided) as refusal:
            return Case(Verdict.UNDECIDED, doubt=str(refusal))
        if link.kind == "relation" and (verdict is Verdict.REFUTED or (rank_all and verdict is Verdict.HOLDS)):
            return _ranked(link, verdict, shared)
        return Case(verdict)

    return [case(link) for link in links]


def about(value: Value, digits: int = 6) -> str:
    """A value for a message."""
    try:
        return value.decimal(digits)
    except (Undecided, LimitError):
        return f"within {value.ball(128).str(digits, more=True)}"


def facts_of(link: Node, value: Evaluator, digits: int = 6) -> list[str]:
    """What each side is, unless that is plain."""
    facts = []
    for side in link.args if link.kind == "relation" else ():
        if any(node.kind in ("name", "call") for node in side.walk()):
            with suppress(LimitError, Undecided):
                facts.append(f"{side.text} is {about(value(side), digits)}")
    return facts


class Tightest(NamedTuple):
    point: Point
    rival: Point | None = None
    """A case that could not be compared with it. Then it is not proved to be the tightest."""


class Tally:
    """The cases of one link, taken in the order of their points."""

    def __init__(self, link: Node) -> None:
        self.link = link
        self.counts: Counter[Verdict] = Counter()
        self.first: dict[Verdict, Point] = {}
        self.last: dict[Verdict, Point] = {}
        self.doubt = ""
        """The reason for the first case that a refusal left undecided."""
        self._least: Key = ()
        self._contenders: list[tuple[Point, Key]] = []

    def add(self, point: Point, case: Case) -> None:
        self.counts[case.verdict] += 1
        if case.verdict not in self.first:
            self.first[case.verdict] = point
            self.doubt = self.doubt or case.doubt
        self.last[case.verdict] = point
        if case.most > self._least:
            if case.least > self._least:
                self._least = case.least
                self._contenders = [(other, most) for other, most in self._contenders if most >= case.least]
            self._contenders.append((point, case.most))

    def tightest(self, value_at: Callable[[Point], Evaluator]) -> Tightest | None:
        """The first of those that are exactly as tight. Only cases that their keys leave open are evaluated again."""
        points = [point for point, _ in self._contenders]
        if len(points) < 2:
            return Tightest(points[0]) if points else None
        fails = self.verdict is Verdict.REFUTED
        best, *others = points
        rival = others[0]
        try:
            greatest = _tightness(self.link, fails, value_at(best))
            for rival in others:
                if (tightness := _tightness(self.link, fails, value_at(rival))) > greatest:
                    best, greatest = rival, tightness
        except (Undecided, LimitError):
            return Tightest(best, rival)
        return Tightest(best)

    @property
    def verdict(self) -> Verdict:
        ranked = (Verdict.REFUTED, Verdict.UNDECIDED, Verdict.HOLDS)
        return next((verdict for verdict in ranked if self.counts[verdict]), Verdict.EMPTY)
