"""Queries against a swept name. The points are proved digits; only their places on the page are floats."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from exactprob.api import Model
from exactprob.api.answers import Style
from exactprob.api.sweep import question_of, rows
from exactprob.display import Tex
from exactprob.errors import EmptyWindow, InputError, LimitError, quoted
from exactprob.report.figures import COLOURS, figure_format, new_figure, save_figure
from exactprob.report.labels import mathtext
from exactprob.report.notation import formula, heading
from exactprob.syntax import read_real
from exactprob.syntax.grid import Grid, place_of
from exactprob.syntax.ranges import Values

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

_FLOAT_DECADES = 100
"""Past this decimal exponent, a value is drawn by its logarithm."""
_WIDE = 1.5
"""Values that span more decades than this get a logarithmic axis."""
_DASHES = ("-", (0, (5, 2)), (0, (5, 2, 1, 2)), (0, (1, 1.5)))


MAX_CURVES = 24


class _Curve(NamedTuple):
    label: str
    place: str
    """The values of the other swept names."""
    xs: list[float]
    decimals: list[str | None]
    """None where the window is empty."""


def _decades(decimal: str | None) -> float:
    """log10 of a decimal's size, whatever its exponent, and NaN for 0 and for a gap."""
    mantissa, _, exponent = (decimal or "0").partition("e")
    return math.log10(abs(float(mantissa))) + float(exponent or 0) if float(mantissa) else math.nan


def _axis(grid: Grid, x: str | None) -> str:
    if x is not None and x not in (names := grid.swept or ["N"]):
        raise InputError(f"the axis {quoted(x)} is not swept; choose from {', '.join(names)}")
    if not (grid.swept or "N" in grid.lets):
        raise InputError("a plot needs horizons, such as -N 25..1600:25, or another swept name")
    return x or next(iter(grid.swept), "N")


def _curves(
    model: Model, queries: Mapping[str, Any], N: object, x: str | None, options: dict[str, Any]
) -> tuple[str, list[_Curve]]:
    """The axis, and a curve for each query and each value of the other swept names.

    There is one sweep for each model, so that its queries share their work.
    """
    asked = {label: (model, each) if isinstance(each, str) else each for label, each in queries.items()}
    executor = options.pop("executor", None)
    found: dict[str, dict[str, dict[float, str | None]]] = {label: {} for label in asked}
    for subject in dict.fromkeys(subject for subject, _ in asked.values()):
        labels = [label for label, (owner, _) in asked.items() if owner is subject]
        question, grid = question_of(subject, [asked[label][1] for label in labels], N, options)
        x = _axis(grid, x)
        others = [name for name in grid.swept if name != x]
        if others and len({tuple(point[name] for name in others) for point in grid}) * len(labels) > MAX_CURVES:
            raise LimitError(f"the plot is past the limit of {MAX_CURVES} curves; sweep fewer values of {others[0]}")
        with suppress(EmptyWindow):  # one curve may be all gaps
            for row in rows(question._replace(style=Style(digits=12)), grid, executor):
                for label, answer in zip(labels, row):
                    point = {"N": answer.N or 0, **answer.point}
                    if answer.status:
                        refusal = InputError if answer.status == InputError.status else LimitError
                        raise refusal(f"{answer.query} {question.where(point)}: {answer.note}")
                    values = found[label].setdefault(place_of({name: point[name] for name in others}), {})
                    values[float(read_real(point[x], x))] = answer.decimal
    curves = [
        _Curve(label, place, sorted(values), [values[key] for key in sorted(values)])
        for label, family in found.items()
        for place, values in family.items()
    ]
    if not any(decimal for curve in curves for decimal in curve.decimals):
        raise InputError(f"the window is empty at every {x}, so there is nothing to plot")
    return str(x), curves


def _heights(axes: Axes, curves: Sequence[_Curve], log: bool | None) -> tuple[list[list[float]], bool]:
    """Each curve's heights, and whether the axis has no place for 0. It sets the axis to match."""
    from matplotlib.ticker import FuncFormatter, MaxNLocator

    decimals = [decimal for curve in curves for decimal in curve.decimals if decimal]
    decades = [d for d in map(_decades, decimals) if not math.isnan(d)] or [0.0]
    signs = {decimal.startswith("-") for decimal in decimals if not math.isnan(_decades(decimal))}
    least, most = min(decades), max(decades)
    if log is None:
        log = len(signs) == 1 and (most - least > _WIDE or abs(most) > _FLOAT_DECADES)
    if not log:
        if abs(most) > _FLOAT_DECADES:
            raise InputError("these values are past the range of a linear axis; plot their logarithm")
        axes.ticklabel_format(axis="y", useOffset=False, useMathText=True)
        return [[float(decimal or "nan") for decimal in curve.decimals] for curve in curves], False
    if len(signs) > 1:
        raise InputError("a logarithmic axis needs values of one sign")
    heights = [[_decades(decimal) for decimal in curve.decimals] for curve in curves]
    if signs != {True} and max(-least, most) <= _FLOAT_DECADES:
        axes.set_yscale("log")
        return [[10**height for height in curve] for curve in heights], True
    if least * most > 0 and max(least / most, most / least) > 1000:
        axes.set_yscale("symlog", linthresh=min(abs(least), abs(most)))
        axes.yaxis.get_major_locator().set_params(numticks=8)  # type: ignore[call-arg]
    else:
        axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    sign = "-" if True in signs else ""
    axes.yaxis.set_major_formatter(FuncFormatter(lambda power, _: f"${sign}10^{{{_tex(power)}}}$"))
    axes.yaxis.set_inverted(True in signs)
    return heights, True


def _is_uneven(xs: Sequence[float]) -> bool:
    """Whether the steps grow, as those of a range with a factor do."""
    return xs[-1] - xs[-2] > 2 * (xs[1] - xs[0])


def _set_x_scale(axes: Axes, name: str, xs: Sequence[float], log: bool | None) -> None:
    if log is None:
        log = xs[0] > 0 and math.log10(xs[-1] / xs[0]) > _WIDE and (name == "N" or _is_uneven(xs))
    if log and xs[0] <= 0:
        raise InputError(f"a logarithmic axis needs values of {name} above 0")
    if log:
        axes.set_xscale("log")
    elif all(each.is_integer() for each in xs):
        axes.locator_params(axis="x", integer=True)


def _lines(axes: Axes, curves: Sequence[_Curve], heights: Sequence[list[float]]) -> list[Line2D]:
    """Draw each curve. Its points are marked where they are few, or where a gap could leave one alone."""
    lines = []
    for curve, ys, colour, dashes, marker in zip(curves, heights, cycle(COLOURS), cycle(_DASHES), cycle("osD^v")):
        marked = any(map(math.isnan, ys)) or (len(ys) <= 25 and (len(ys) == 1 or len(set(ys)) > 1))
        style: dict[str, Any] = {"ls": dashes, "markersize": 3.5} if len(ys) < 100 else {"ls": "-", "markersize": 1.5}
        lines += axes.plot(curve.xs, ys, c=colour, marker=marker if marked else "", **style)
    return lines


def _tex(power: float) -> str:
    """
    >>> _tex(-2000.0), _tex(-1e12)
    ('-2000', '-10^{12}')
    """
    mantissa, _, exponent = f"{power:g}".partition("e")
    if not exponent:
        return mantissa
    return (mantissa[:-1] if mantissa in ("1", "-1") else rf"{mantissa}\times") + f"10^{{{int(exponent)}}}"


def _as_latex(source: str) -> Tex:
    return Tex(source, source)


def plot(
    model: Model,
    queries: str | Iterable[str] | Mapping[str, str | tuple[Model, str]],
    N: object = None,
    out: str | os.PathLike[str] | None = None,
    *,
    x: str | None = None,
    title: str = "",
    ylabel: str = "",
    tex: bool = False,
    log_x: bool | None = None,
    log_y: bool | None = None,
    **options: Any,
) -> Figure:
    """A matplotlib figure of queries against `x`, which is also saved to `out` as SVG, PDF or PNG.

    By default `x` is the first swept name. Each value of the others gives a curve.
    A mapping gives each query its label, and may pair it with a model of its own. An axis is logarithmic where
    that fits, unless `log_x` or `log_y` decides. Other options are those of `sweep`. An empty window leaves a gap.
    A label that is an expression is typeset. With `tex`, your own labels and the title are LaTeX, as far as matplotlib
    reads it.
    """
    if out is not None:
        figure_format(Path(out))
    own_label = _as_latex if tex else heading
    if isinstance(queries, Mapping):
        names = {label: own_label(label) for label in queries}
    else:
        queries = {text: text for text in ([queries] if isinstance(queries, str) else queries)}
        names = {text: formula(text) for text in queries}
    if not queries:
        raise InputError('give at least one query, such as "prob"')
    if N is not None:
        N = Values.read("N", N)  # an iterator serves every model
    with new_figure(5.6, 3.6) as figure:
        legends = {label: mathtext(name) for label, name in names.items()}
        title, ylabel = mathtext(_as_latex(title) if tex else title), mathtext(own_label(ylabel))
        x, curves = _curves(model, queries, N, x, options)
        is_family = len(legends) == 1 and len(curves) > 1
        if is_family:
            ylabel = ylabel or legends[curves[0].label]
        axes = figure.add_subplot()
        heights, no_zero = _heights(axes, curves, log_y)
        lines, labels = _lines(axes, curves, heights), []
        for curve in curves:
            remark = " (0 where not drawn)" if no_zero and "0" in curve.decimals else ""
            legend = "" if is_family else legends[curve.label]
            labels.append(", ".join(filter(None, [legend, mathtext(formula(curve.place))])) + remark)
        _set_x_scale(axes, x, sorted({each for curve in curves for each in curve.xs}), log_x)
        axes.set_xlabel(mathtext(formula(x)))
        axes.set_ylabel(ylabel or (labels[0] if len(labels) == 1 else ""))
        axes.set_title(title)
        axes.grid(color="0.92", linewidth=0.6)
        if len(labels) > 1:
            axes.legend(lines, labels)
    if out is not None:
        save_figure(figure, Path(out))
    return figure
