"""The command line, run in this process or as a process of its own."""

import contextlib
import io
import shlex
import subprocess
import sys
from typing import NamedTuple

from exactprob import cli

PROGRAM = [sys.executable, "-B", "-m", "exactprob"]
"""It writes no bytecode, which a cap on the size of files would cut short."""


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def run(line):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = cli.run(shlex.split(line))
    return Outcome(status, out.getvalue(), err.getvalue())


def process(line, **settings):
    settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "timeout": 120} | settings
    done = subprocess.run([*PROGRAM, *shlex.split(line)], check=False, **settings)
    return Outcome(done.returncode, done.stdout, done.stderr)
