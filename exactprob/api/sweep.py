"""Work over many points, in order, on any `concurrent.futures` executor."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from exactprob import budget
from exactprob.api.against import read_rivals
from exactprob.api.answers import Answer, Question, Style
from exactprob.api.grids import grid_of, refuse_unused
from exactprob.api.model import Model
from exactprob.api.register import QUERIES
from exactprob.engines import DEFAULT_MAX_COST, Planning
from exactprob.errors import EmptyWindow, InputError, NoSolution
from exactprob.progress import track
from exactprob.queries.workspace import Workspace
from exactprob.syntax.grid import Grid, Point, read_lets

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

T = TypeVar("T")
Job: TypeAlias = Callable[[Point, Workspace], T]

_AHEAD = 512
"""The most tasks that are submitted and not yet read."""


def _results(job: Job[T], points: Iterable[Point]) -> Iterator[T]:
    """Each point is one request."""
    workspace, answered = Workspace(), budget.as_request(job)
    # Not `map`, which would take a job's stray StopIteration for the end of the sweep.
    return (answered(point, workspace) for point in points)


def _task(job: Job[T], points: Sequence[Point]) -> list[T]:
    return list(_results(job, points))


def _in_order(job: Job[T], points: Sequence[Point], executor: Executor) -> Iterator[T]:
    """Points go out a few at a time: enough to outweigh a task's overhead, and few enough to share the work."""
    size = min(len(points) // 100 + 1, 32)
    waiting: deque[Future[list[T]]] = deque()
    try:
        for start in range(0, len(points), size):
            waiting.append(executor.submit(_task, job, points[start : start + size]))
            if len(waiting) > _AHEAD:
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()


def spread(job: Job[T], points: Sequence[Point], executor: Executor | None = None) -> Iterator[T]:
    """The job at each point, in order and as it is ready. With an executor, the job and its results must pickle."""
    results = _results(job, points) if executor is None else _in_order(job, points, executor)
    return iter(track(results, len(points), "points"))


def _not_all_empty(results: Iterable[list[Answer]], question: Question) -> Iterator[list[Answer]]:
    unanswered = dict.fromkeys(question.queries)
    for row in results:
        yield row
        unanswered = {answer.query: None for answer in row if answer.empty and answer.query in unanswered}
    if unanswered:
        swept = " and ".join(question.swept) or "N"
        raise EmptyWindow(f"the window is empty at every {swept}, so there is no value of {', '.join(unanswered)}")


def _finds_nothing(question: Question, point: Point, refused: Answer) -> bool:
    try:
        question.scope(point, Workspace()).value(refused.query, {})
    except InputError as refusal:
        return isinstance(refusal, NoSolution)
    return False


def rows(question: Question, points: Sequence[Point], executor: Executor | None = None) -> Iterator[list[Answer]]:
    """The answers at each point. A question that is wrong at the first is refused; later refusals are marked.

    A query whose window is empty at every point raises EmptyWindow after the last row.
    """
    results = spread(question.row, points, executor)
    first = next(results)
    for answer in first:
        if answer.status == InputError.status and not (len(points) > 1 and _finds_nothing(question, points[0], answer)):
            raise InputError(answer.note)
    return _not_all_empty(chain([first], results), question)


def question_of(
    model: Model, queries: Iterable[str], N: object, options: Mapping[str, Any], *, horizons: int = 0
) -> tuple[Question, Grid]:
    """From the options of `sweep` that are not about style. `horizons` is how many to take of an endless range."""
    options, queries = dict(options), tuple(queries)
    model = model.let(**read_lets(options.pop("let", None)))
    planning = Planning.read(options.pop("engine", None), options.pop("max_cost", DEFAULT_MAX_COST))
    grid = grid_of(model, N, options.pop("m", None), horizons=horizons)
    options = QUERIES.given(options)
    if "against" in options:
        options["against"] = read_rivals(options["against"])
    refuse_unused(model, grid, model.lets, [*map(str, queries)], options)
    return Question(model, queries, options, planning, grid.swept), grid


def sweep(
    model: Model, queries: str | Iterable[str], N: object = None, *, executor: Executor | None = None, **options: Any
) -> Iterator[Answer]:
    """An Answer for each point and query, in order. `m` takes what N takes, and `let` gives further names their values.

    Other options are against, delta, C, C0, digits, places, round, exact, engine and max_cost.

    >>> [answer.decimal for answer in sweep(Model("Die(6)", "max(count) <= 1"), "prob", "1..3", digits=3)]
    ['1.00', '0.833', '0.556']
    """
    style = Style(**{key: options.pop(key) for key in Style._fields if key in options})
    question, grid = question_of(model, [queries] if isinstance(queries, str) else queries, N, options)
    return (answer for row in rows(question._replace(style=style), grid, executor) for answer in row)
