"""`exactprob histogram`."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from exactprob.cli.options import format_option, option
from exactprob.cli.terminal import emit, tell
from exactprob.display import Tables
from exactprob.errors import InputError, quoted
from exactprob.histogram import MAX_LEVEL, PARAMETERS, TABLES, Histogram, Inequalities
from exactprob.histogram.column import TOTALS
from exactprob.histogram.histogram import DIGITS, read_digits
from exactprob.histogram.layout import DELIMITERS, Dialect
from exactprob.histogram.needs import Need
from exactprob.histogram.numerals import MARKS
from exactprob.report.figures import figure_format
from exactprob.report.histogram_plot import plot_histogram

_STDIN = 0


def _parameters(settings: Sequence[str]) -> dict[str, str]:
    parameters: dict[str, str] = {}
    for setting in settings:
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not equals or parameters.setdefault(name, value) != value:
            raise InputError(f"--set takes each name once, with its value, as in --set C=2, not {quoted(setting)}")
    return parameters


def _command_with(options: Mapping[str, Any]) -> str:
    """The command that is running, with these options in place of its own."""
    context = click.get_current_context()
    words = ["exactprob", "histogram"]
    for parameter in context.command.params:
        name, flag = str(parameter.name), parameter.opts[0]
        if name not in options and context.get_parameter_source(name) is click.core.ParameterSource.DEFAULT:
            continue
        value = options.get(name, context.params.get(name))
        for each in value if isinstance(value, tuple) else [value]:
            if isinstance(parameter, click.Argument):
                words.append(each)
            else:
                words += [flag] if each is True else [flag, str(each)]
    return shlex.join(words)


def _posterior(file: str | None, counts: str | None, options: dict[str, Any]) -> Histogram:
    if file is not None and counts is None:
        try:
            return Histogram.from_file(_STDIN if file == "-" else file, **options)
        except Need as need:
            raise InputError(f"{need}. This command reads it:\n  {_command_with(need.options)}") from None
    if file is not None or counts is None:
        raise InputError("give one source of data: a FILE, - for standard input, or --counts")
    for name in (*Dialect._fields, "closed", "skip_outside"):
        if name in options:
            raise InputError(f"--{name.replace('_', '-')} says how to read a FILE, and does not go with --counts")
    return Histogram.from_counts(counts, **options)


@click.command("histogram", short_help="Give the Dirichlet histogram posterior of a data file.")
@click.argument("file", required=False)
@option("--counts", metavar="N,N,...", help="In place of FILE: the counts of equal cells.")
@option("--column", metavar="NAME|NUMBER", help="Needed when several columns hold numbers. Numbers count from 1.")
@option("--range", metavar="LO,HI|data", help="What the cells cover: by default 0,1. data takes a round range.")
@click.option("--skip-outside", is_flag=True, default=None, help="Leave out points outside --range, and count them.")
@option("--bins", metavar="K", help="K equal cells. The Haar tables and --check need a power of 2.")
@option("--level", metavar="L", help=f"2^L cells, for L up to {MAX_LEVEL}. By default the largest L with 8^L <= n.")
@option("--shape", metavar="A", help="The prior shape of every cell, or a list with one for each. By default 1.")
@option("--closed", type=click.Choice(["right", "left"]), help="The edge that a cell holds. By default right.")
@option("--credibility", metavar="P", help="Of intervals, bands and the ball. By default 0.95.")
@click.option("--table", "names", multiple=True, type=click.Choice(TABLES), help="Print only this. May be repeated.")
@click.option("--check", is_flag=True, help="Check the Bernstein–von Mises inequalities K1 to K10.")
@option("--truth", metavar="LAW", help='uniform, cell masses, or a distribution function such as "(x + x^2)/2".')
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help=f"For --check: {', '.join(PARAMETERS)}.")
@option("--plot", type=click.Path(path_type=Path), metavar="FILE", help="Draw to an .svg, .pdf or .png file.")
@option("--digits", metavar="D", help=f"Significant digits. By default {DIGITS}, and 15 in CSV and JSON.")
@click.option("--exact", is_flag=True, help="Give means, variances and covariances in their exact form.")
@format_option
@option("--delimiter", type=click.Choice(list(DELIMITERS)), help="By default judged from the file.")
@option("--decimal", type=click.Choice(list(MARKS)), help="The decimal mark. By default judged from the file.")
@option("--skip", metavar="LINES", help="Leave out this many lines at the top.")
@click.option(
    "--skip-missing", is_flag=True, default=None, help="Leave out rows whose value is empty or NA, and count them."
)
@option("--totals", type=click.Choice(TOTALS), help="What to do with rows such as Total. By default they are refused.")
@option("--encoding", metavar="NAME", help="Such as utf-16 or cp1252. By default UTF-8.")
def command(
    file: str | None,
    counts: str | None,
    names: tuple[str, ...],
    check: bool,
    truth: str | None,
    settings: tuple[str, ...],
    plot: Path | None,
    digits: str | None,
    exact: bool,
    format: str,
    **given: Any,
) -> int:
    """The Dirichlet histogram posterior of the numbers in FILE, with proved credible intervals.

    FILE has one number a line, or is a CSV or TSV file; - is standard input. CSV output is one table: the cells, or
    the one of --table, or the checks.

    \b
    Examples:
      seq 1 100 | exactprob histogram - --range data --bins 5
      exactprob histogram --counts 95,131,167,207 --range 0,4 --check --truth "x/8 + x^2/32"
    """
    if settings and not check:
        raise InputError("--set gives a parameter of the checks; add --check")
    if truth is not None and not (check or "covariance" in names):
        raise InputError("--truth is used by --check and by --table covariance; add one of them")
    if format == "csv" and len(names) + check > 1:
        raise InputError("CSV holds one table; give --table once, or --check alone")
    parameters = _parameters(settings)
    shown = read_digits(digits or (15 if format in ("csv", "json") else DIGITS))
    if plot:
        figure_format(plot)
    posterior = _posterior(file, counts, {name: value for name, value in given.items() if value is not None})
    if posterior.reading:
        tell(posterior.reading)
    checks = Inequalities(posterior, truth, parameters).report(shown) if check else None
    if not names and format != "csv":
        names = tuple(posterior.usual_tables)
    elif not names and not check:
        names = TABLES[:1]
    tables = [
        *(posterior.table(name, shown, truth, exact=exact) for name in names),
        *(() if checks is None else checks.tables()),
    ]
    if plot:
        plot_histogram(posterior, plot)
    emit(Tables(tables).lines(format))
    return 0 if checks is None else checks.status
