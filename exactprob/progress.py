"""How long loops say where they are. Nothing is shown unless a caller installs a watcher."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
Watcher = Callable[[Iterable[Any], int, str], Iterable[Any]]

watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def track(steps: Iterable[T], total: int, label: str) -> Iterable[T]:
    """The same steps, about `total` of them, reported under `label` to the watcher if there is one."""
    watch = watcher.get()
    return steps if watch is None else watch(steps, total, label)
