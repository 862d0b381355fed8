"""Queries answered as text, one point at a time. Balls do not pickle, so this is what a parallel job is."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from gmpy2 import mpz

from exactprob import budget
from exactprob.api.explaining import explanation
from exactprob.api.model import Model
from exactprob.arithmetic import Rounded, Value
from exactprob.display import Math
from exactprob.engines import Planning
from exactprob.engines.planner import Admitted, Inconclusive, largest_fitting, smaller_horizon
from exactprob.errors import EmptyWindow, ExactprobError, InputError, LimitError, Undecided
from exactprob.queries import Scope
from exactprob.queries.workspace import Workspace
from exactprob.syntax.grid import NO_NAMES, Point, horizon_of, where_in_sweep


class Style(NamedTuple):
    """How a value is shown."""

    digits: int | None = None
    places: int | None = None
    round: str = "nearest"
    exact: bool = False


class Answer(NamedTuple):
    """One query at one point. Without a decimal, the note says why, and the status is the exit status for that."""

    query: str
    N: int | None
    decimal: str | None = None
    exact: Math | None = None
    note: str | None = None
    status: int = 0
    explanation: str | None = None
    point: Point = NO_NAMES
    """The values of the swept names."""

    @property
    def empty(self) -> bool:
        """Whether the query is conditional on a window that is empty at this N."""
        return self.decimal is None and not self.status


_ROUGH_BITS = 64
_NEARLY_WHOLE = re.compile(r"-?[0-9]+(\.0*|\.[0-9]+e\+[12][0-9])?")


def _whole(value: Value, decimal: str) -> str | None:
    """The value in full, if it is under 10^30 and is proved whole with no further sum. `decimal` is its rounding."""
    if not _NEARLY_WHOLE.fullmatch(decimal):
        return None
    with suppress(LimitError, Undecided):
        ball = value.formula.ball(_ROUGH_BITS)
        if ball.centre.denominator == 1 and not ball.offset.contains_integer():
            return None
        number = value.formula.form("opaque").rational()
        return str(number) if number is not None and number.denominator == 1 else None
    return None


def _not_like_a_whole(decimal: str) -> str:
    """A rounding whose digits end at the units gets an exponent."""
    return Rounded(mpz(decimal), 0).scientific() if decimal.lstrip("-").isdigit() and decimal != "0" else decimal


def shown(value: Value, style: Style) -> tuple[str, Math | None, str | None]:
    """The decimal, the exact form if the style asks for it, and a note if the decimal is only a proved bound.

    Where no digits are asked for, a whole number has no point, and any other has one.
    """
    # The exact form comes first, since the digits then follow from it with no second run.
    exact = Math(value.exact_text(), value.latex(exact=True)) if style.exact else None
    try:
        decimal = value.decimal(style.digits, places=style.places, round=style.round)
        if style.digits is None and style.places is None:
            decimal = _whole(value, decimal) or _not_like_a_whole(decimal)
        return decimal, exact, None
    except Undecided:
        if style.round == "nearest":
            raise
    end = value.rounded(style.digits, places=style.places, round=style.round, outer=True)
    side = "a lower" if style.round == "down" else "an upper"
    note = f"the outer end of the enclosure: {side} bound that is proved, though it may not be the closest one"
    return end.written(style.places), exact, note


class Question(NamedTuple):
    """Everything but the values of N, m and the model's names."""

    model: Model
    queries: tuple[str, ...]
    options: Mapping[str, object]
    planning: Planning
    swept: tuple[str, ...]
    style: Style = Style()
    explain: bool = False

    def scope(self, point: Point, workspace: Workspace) -> Scope:
        return self.model.scope._replace(planning=self.planning, workspace=workspace).at(point, self.options)

    def where(self, point: Point) -> str:
        return where_in_sweep(point, self.swept)

    @budget.as_request
    def answers(self, scope: Scope) -> list[Answer]:
        """Raises the first refusal. Every query is read before any is computed."""
        values = [scope.value(text, {}) for text in self.queries]
        return [Answer(text, scope.N, *shown(value, self.style)) for text, value in zip(self.queries, values)]

    def advised(self, refusal: LimitError, point: Point) -> LimitError:
        """A refusal that advises a smaller N, with one that fits or else without that advice. It is tried there."""
        advice = rf"{smaller_horizon()}(, such as \d+)?"
        reason, N = str(refusal), horizon_of(point)
        is_untried = re.search(advice, reason) and "up to about" not in reason
        if not (N and is_untried) or self.model.template.observed is not None:
            return refusal
        # A trial sees only the first long sum. Each query may need one.
        share = 3 / 4 / len(self.queries)
        trial = self._replace(planning=self.planning._replace(trial=True, max_cost=self.planning.max_cost * share))
        meaningless, inconclusive = set(), set()

        def fits(N: int) -> bool:
            try:
                trial.answers(trial.scope({**point, "N": N}, Workspace()))
            except LimitError:
                return False
            except (InputError, Undecided):
                meaningless.add(N)
            except Inconclusive:
                inconclusive.add(N)
                return False
            except Admitted:
                pass
            return True

        fitting = largest_fitting(N, fits)
        if fitting is None:
            return LimitError(re.sub(f"{advice}(, (or )?)?", "", reason).rstrip(",; "))
        if fitting in meaningless:
            return refusal
        return LimitError(re.sub(advice, smaller_horizon(fitting, greatest=not inconclusive), reason))

    def row(self, point: Point, workspace: Workspace) -> list[Answer]:
        """The answers at one point of a sweep, where a refusal marks its place and stops nothing."""
        answers, scope, N = [], None, horizon_of(point)
        for text in self.queries:
            try:
                scope = scope or self.scope(point, Workspace() if self.explain else workspace)
                answers.append(Answer(text, N, *shown(scope.value(text, {}), self.style)))
            except EmptyWindow:
                answers.append(Answer(text, N, note="empty window"))
            except ExactprobError as refusal:
                answers.append(Answer(text, N, note=str(refusal), status=refusal.status))
        if self.explain and scope:
            with suppress(ExactprobError):
                answers[-1] = answers[-1]._replace(explanation=str(explanation(scope, self.queries)))
        swept = {name: point[name] for name in self.swept}
        return [answer._replace(point=swept) for answer in answers]
