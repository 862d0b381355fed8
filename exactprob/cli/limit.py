"""`exactprob limit`."""

from typing import Any

import click

from exactprob.api import OPTIONS
from exactprob.api.grids import refuse_unused_against
from exactprob.arithmetic import DEFAULT_DIGITS
from exactprob.cli import options
from exactprob.cli.terminal import emit
from exactprob.display import Tables
from exactprob.errors import InputError


@click.command("limit", cls=options.QueryCommand, short_help="Expand a query in N, or say what limit a model has.")
@click.argument("queries", nargs=-1, metavar="[QUERY]...")
@options.model_options("N")
@options.query_options
@options.option("--order", type=int, metavar="K", help="How many powers of N below the leading term. By default 2.")
@options.digits_option(DEFAULT_DIGITS)
@options.format_option
def command(queries: tuple[str, ...], order: int | None, digits: int, format: str, **given: Any) -> None:
    """Expand each query in powers of N. With none, report what kind of limit the model has (Proposition 2).

    For a limit alone, use limit(query) in exactprob value.

    \b
    Examples:
      exactprob limit prob --prior "Die(6)" --where "mean(x) >= 4" --order 2
      exactprob limit --prior "Beta(1, 3)" --where "mean(x) >= 1/2"
    """
    if given["N"]:
        raise InputError("a limit takes no -N; to watch the horizons approach it, use exactprob value tv_limit")
    model, settings = options.model_from(given), {key: given[key] for key in OPTIONS}
    if order is not None:
        settings["order"] = order
    if queries:
        refuse_unused_against(model.lets, queries, settings)
        found = (model.series(query, digits=digits, **settings) for query in queries)
        emit(Tables([table for series in found for table in series.tables()]).lines(format))
    elif any(setting is not None for setting in settings.values()):
        raise InputError("--order, -m and the constants are about a query; give one, as in exactprob limit prob")
    else:
        emit(model.regime().lines(format))
