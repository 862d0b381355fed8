"""Writing files, all of them whole or none."""

import errno
import os
import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from exactprob.errors import InputError


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C and a request to terminate until the block ends."""
    caught: list[int] = []
    signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {number: signal.signal(number, lambda number, frame: caught.append(number)) for number in signals}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if caught:
            signal.raise_signal(caught[0])


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Write every file beside its place, and only then move them all in. A failure leaves things as they were."""
    drafts: dict[Path, Path] = {}
    made: list[Path] = []
    with _uninterrupted():
        try:
            for path, content in contents.items():
                target = path.resolve()
                if target.is_dir():
                    raise IsADirectoryError(errno.EISDIR, "it is a folder")
                made += [folder for folder in reversed(target.parents) if not folder.exists()]
                target.parent.mkdir(parents=True, exist_ok=True)
                drafts[target] = target.with_name(f".{target.name}.{os.getpid()}.tmp")
                drafts[target].write_bytes(content)
            for path, draft in drafts.items():
                draft.replace(path)
        except OSError as error:
            for leftover in (*drafts.values(), *reversed(made)):
                with suppress(OSError):
                    leftover.rmdir() if leftover in made else leftover.unlink()
            raise InputError(f"cannot write {path}: {error.strerror}") from None
