"""`exactprob audit`."""

from typing import Any

import click

from exactprob.cli import options
from exactprob.cli.terminal import emit
from exactprob.report.auditing import audit


@click.command("audit", short_help="Judge a claims file, or recheck a certificate.")
@click.argument("file", metavar="FILE.toml|certificate.json")
@options.format_option
@options.planning_options
def command(file: str, format: str, **planning: Any) -> int:
    """Judge the claims in a claims file, or derive a certificate's values again.

    \b
    A claims file holds entries such as:
      [[claims]]
      name = "two-sixes"
      prior = "Die(6)"
      where = "count(6) >= 2"
      N = 12
      query = "prob"
      printed = "0.619"

    \b
    Examples, with the paper's own claims and certificate:
      exactprob reproduce --claims > claims.toml
      exactprob audit claims.toml
      exactprob reproduce --out tables
      exactprob audit tables/certificate.json
    """
    report = audit(file, **planning)
    emit(report.lines(format))
    return report.status
