"""Results go to stdout; messages and progress go to stderr."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from typing import Any

from exactprob.errors import InputError

_CLOSED_PIPE = 141
"""What a shell reports for any program whose reader has gone."""


def emit(lines: Iterable[str]) -> None:
    """Print each line as it comes."""
    for line in lines:
        try:
            _print(line)
        except OSError as error:
            # Python would otherwise try the same write again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if isinstance(error, BrokenPipeError):
                raise SystemExit(_CLOSED_PIPE) from None
            raise InputError(f"cannot write the output: {error.strerror}") from None


def _print(line: str) -> None:
    if bars := sys.modules.get("tqdm"):
        bars.tqdm.write(line)
    else:
        print(line)
    sys.stdout.flush()


def tell(message: str) -> None:
    print(f"exactprob: {message}", file=sys.stderr)


def show_progress(steps: Iterable[Any], total: int, label: str) -> Iterator[Any]:
    """The same steps, with a bar once they have taken half a second."""
    rest, start = iter(steps), time.monotonic()
    for done, step in enumerate(rest, 1):
        yield step
        if time.monotonic() - start > 0.5:
            from tqdm import tqdm

            layout = "{desc} {percentage:3.0f}%|{bar}| {remaining} to go"
            yield from tqdm(rest, label, total, leave=False, initial=done, bar_format=layout)
