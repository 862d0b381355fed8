"""`exactprob audit`."""

from typing import Any

import click

from exactprob.cli import options
from exactprob.cli.terminal import emit
from exactprob.report.auditing import audit


@click.command("audit")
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
    Examples, the last one in a clone of the project:
      exactprob reproduce --out tables
      exactprob audit tables/certificate.json
      exactprob audit docs/example/claims.toml
    """
    report = audit(file, **planning)
    emit(report.lines(format))
    return report.status
