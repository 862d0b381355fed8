"""The executors that --jobs and --scheduler ask for."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from pkgutil import resolve_name

from exactprob.errors import InputError, LimitError, missing_extra, quoted
from exactprob.progress import watcher
from exactprob.version import __version__


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    watcher.set(None)
    threading.Thread(target=_end_with_parent, daemon=True).start()


@contextmanager
def processes(jobs: int) -> Iterator[Executor]:
    """Worker processes, which end with the command whatever ends it."""
    with ProcessPoolExecutor(jobs, initializer=_start_worker) as pool:
        try:
            yield pool
        except BaseException as error:
            for worker in multiprocessing.active_children():
                worker.terminate()
            if isinstance(error, BrokenExecutor):
                raise LimitError("a worker was killed, perhaps at the limit of memory; try fewer --jobs") from None
            raise


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """The workers of a running Dask scheduler."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise missing_extra("cluster", "--scheduler") from None
    # Dask logs a traceback for each failure that is reported below.
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=5, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"no Dask scheduler answers at {quoted(address)}") from None
    with client:
        if not client.nthreads():
            raise InputError(f"the Dask scheduler at {quoted(address)} has no workers")
        try:
            client.run_on_scheduler(find_version := partial(resolve_name, "exactprob:__version__"))
            versions = set(client.run(find_version).values())
        except ImportError:
            versions = set()
        if versions != {__version__}:
            raise InputError(f"install exactprob {__version__} on the Dask scheduler and on each of its workers")
        try:
            yield client.get_executor(pure=False)
        except (KilledWorker, CancelledError):
            raise LimitError(
                "the Dask cluster did not finish the sweep: its scheduler or workers have stopped"
            ) from None
