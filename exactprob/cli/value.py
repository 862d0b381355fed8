"""`exactprob value`."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

import click

from exactprob.api import QUERIES, sweep
from exactprob.api.answers import Answer, Question, Style
from exactprob.api.explaining import explanation
from exactprob.arithmetic import DEFAULT_DIGITS, strongest
from exactprob.cli import options
from exactprob.cli.columns import swept_cells, value_cell, widths_of
from exactprob.cli.terminal import emit, tell
from exactprob.display import Cell, Number, Table
from exactprob.errors import EmptyWindow, LimitError
from exactprob.queries.workspace import Workspace
from exactprob.syntax.grid import Grid, Point


class _Command(options.QueryCommand):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Queries, which combine with + - * / ^, N, m, sqrt, exp, log and abs"):
            formatter.write_dl([(each.usage, each.meaning) for each in QUERIES.values()], col_max=32)


def _cell(answer: Answer) -> Cell:
    if answer.decimal is None:
        return {0: answer.note, 2: "refused", 3: "not reached"}[answer.status]
    return answer.exact or Number(answer.decimal)


def _records(rows: Iterable[list[Answer]], question: Question, *, notes: bool) -> Table:
    """One row for each point and query, for programs."""
    columns = [*dict.fromkeys(["query", "N", *question.swept, "decimal"])]
    if question.style.exact:
        columns.append("exact")
    if notes:
        columns.append("note")

    def cells(answer: Answer) -> list[Cell]:
        names = {name: value_cell(value) for name, value in {"N": answer.N, **answer.point}.items()}
        fields = answer._asdict() | names | {"decimal": answer.decimal and Number(answer.decimal)}
        return [fields[column] for column in columns]

    return Table(columns, (cells(answer) for row in rows for answer in row))


def _heading(text: str, format: str) -> str:
    """A query or a name, which LaTeX typesets."""
    if format != "latex":
        return text
    from exactprob.report.notation import formula

    return formula(text)


def _one_point(question: Question, point: Point, format: str) -> None:
    scope = question.scope(point, Workspace())
    try:
        answers = question.answers(scope)
    except LimitError as refusal:
        raise question.advised(refusal, point) from None
    finally:
        if question.explain:
            print(explanation(scope, question.queries), file=sys.stderr)
    if format in ("json", "csv"):
        emit(_records([answers], question, notes=any(answer.note for answer in answers)).lines(format))
    elif format == "text" and len(answers) == 1:
        emit([answers[0].exact.text if answers[0].exact else str(answers[0].decimal)])
    else:
        rows = [[_heading(answer.query, format), _cell(answer)] for answer in answers]
        emit(Table(["query", "value"], rows).lines(format))
    for answer in answers:
        if answer.note:
            tell(f"{answer.query} is {answer.note}")


def _remark_on(question: Question, row: list[Answer], statuses: set[int]) -> None:
    """Add a row's exit statuses to `statuses`, and explain the first of each."""
    for answer in row:
        if (answer.status and answer.status not in statuses) or (answer.decimal and answer.note):
            tell(f"{answer.query} {question.where(answer.point)}: {answer.note}")
        if answer.explanation:
            print(answer.explanation, file=sys.stderr)
        statuses.add(answer.status)


def _sweep(question: Question, grid: Grid, rows: Iterable[list[Answer]], format: str) -> int:
    statuses: set[int] = set()

    def watched() -> Iterator[list[Answer]]:
        try:
            for row in rows:
                yield row
                _remark_on(question, row, statuses)
        except EmptyWindow as refusal:
            tell(str(refusal))
            statuses.add(refusal.status)

    if format in ("json", "csv"):
        table = _records(watched(), question, notes=True)
    else:
        swept = swept_cells(grid, format)
        cells = ([*swept(row[0].point), *map(_cell, row)] for row in watched())
        width = max((question.style.places or question.style.digits or DEFAULT_DIGITS) + 6, 12)
        widths = [*widths_of(grid), *[width] * len(question.queries)]
        table = Table([_heading(text, format) for text in (*grid.swept, *question.queries)], cells, widths=widths)
    emit(table.lines(format))
    return strongest(statuses)


@click.command("value", cls=_Command)
@click.argument("queries", nargs=-1, required=True, metavar="QUERY...")
@options.model_options()
@options.query_options
@options.style_options
@options.format_option
@click.option("--explain", is_flag=True, help="Show the integer window, the engine and its estimated cost.")
@options.parallel_options
@options.planning_options
def command(queries: tuple[str, ...], format: str, **given: Any) -> int:
    """Evaluate queries, exactly or to proved digits.

    \b
    Examples:
      exactprob value prob "block(6)" --prior "Die(6)" --where "mean(x) >= 4" -N 100
      exactprob value tv_total --model bernoulli -N 25,100,400 -m 5 --digits 6
      exactprob value "root(prob = 0.025, p=0..1)" --prior "Bernoulli(p)" --where "count(1) >= 10" -N 100
    """
    style = Style(*(given[key] for key in Style._fields))
    model, horizons = options.model_from(given), options.horizons_from(given)
    question, grid = sweep.question_of(model, queries, horizons, options.question_options(given))
    question = question._replace(style=style, explain=given["explain"])
    if len(grid) > 1 or set(grid.swept) - {"N"}:
        with options.executor_from(given) as executor:
            return _sweep(question, grid, sweep.rows(question, grid, executor), format)
    _one_point(question._replace(swept=()), grid[0], format)
    return 0
