"""`exactprob limit`."""

from typing import Any

import click

from exactprob.cli import options
from exactprob.cli.terminal import emit
from exactprob.errors import InputError


@click.command("limit", short_help="Say what kind of limit a model has.")
@options.model_options("N")
@options.format_option
def command(format: str, **given: Any) -> None:
    """Report what kind of limit a model has as N grows (Proposition 2).

    For the limit's numbers, use limit(query) in exactprob value.

    \b
    Example:
      exactprob limit --prior "Beta(1, 3)" --where "mean(x) >= 1/2"
    """
    if given["N"]:
        raise InputError("a limit takes no -N; to watch the horizons approach it, use exactprob value tv_limit")
    emit(options.model_from(given).regime().lines(format))
