"""`exactprob cite`."""

from typing import Any

import click

from exactprob.cli import options
from exactprob.cli.terminal import emit
from exactprob.report.citing import AuditFailed, cite


@click.command("cite", short_help="Write a claims file's values as LaTeX, with a certificate.")
@click.argument("file", metavar="FILE.toml")
@options.option("--out", required=True, metavar="DIR", help="The folder to write to.")
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if DIR is out of date.")
@options.planning_options
def command(file: str, out: str, **settings: Any) -> int:
    """Audit a claims file, then write values.tex, its tables and certificate.json.

    In LaTeX, after \\input{DIR/values}, \\exactprob{name} is a claim's value and \\exactprobexact{name} its exact form.

    \b
    A claims file holds entries such as:
      [[claims]]
      name = "two-sixes"
      prior = "Die(6)"
      where = "count(6) >= 2"
      N = 12
      query = "prob"
      digits = 4

    \b
    Examples, with the paper's own claims:
      exactprob reproduce --claims > claims.toml
      exactprob cite claims.toml --out numbers
      exactprob cite claims.toml --out numbers --check
    """
    try:
        cited = cite(file, out, **settings)
    except AuditFailed as failure:
        emit(failure.audit.failures().lines())
        raise
    emit(cited.lines())
    return cited.status
