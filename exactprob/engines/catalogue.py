"""The engines by name, and the kinds of problem that each takes."""

import os
import threading
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from types import ModuleType

from exactprob.engines.engine import Engine
from exactprob.model.problem import Kind

_NAMES = (
    "splitting",
    "miller",
    "power",
    "miller-lines",
    "occupancy",
    "product",
    "types",
    "polya-recurrence",
    "polya-stepping",
    "polya-residues",
    "polya-tails",
    "polya-fourier",
    "fourier",
    "fourier-counts",
    "fourier-slope",
    "poisson-fourier",
    "poisson-product",
    "three-letters",
    "subsets",
    "partitions",
    "fourier-dual",
    "hoeffding",
    "halves",
    "smoothing",
    "rounding",
)
"""Engines are asked in this order, those with the quickest estimates first."""
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("occupancy", "poisson-fourier", "poisson-product"), Kind.LINEAR | Kind.COPIES),
    **dict.fromkeys(("subsets", "partitions", "fourier-dual"), Kind.SUMS | Kind.COPIES),
    "three-letters": Kind.LINEAR | Kind.SUMS,
    "halves": Kind.SUMS,
    "smoothing": Kind.SUMS,
    "rounding": Kind.SUMS,
}
"""The problems that an engine takes, where those are not just the linear ones. It is not loaded for any other."""

_loading = threading.Lock()
if hasattr(os, "register_at_fork"):  # a child would wait forever for an import that another thread had begun
    os.register_at_fork(before=_loading.acquire, after_in_parent=_loading.release, after_in_child=_loading.release)


@cache
def _module(name: str) -> ModuleType:
    if name not in _NAMES:
        raise KeyError(name)
    with _loading:
        return import_module(f"exactprob.engines.{name.replace('-', '_')}")


class _Engines(Mapping[str, Engine]):
    """Each is the `ENGINE` of the module with its name. That is loaded on use, since a small sum asks only a few."""

    def __getitem__(self, name: str) -> Engine:
        engine: Engine = _module(name).ENGINE
        return engine

    def __iter__(self) -> Iterator[str]:
        return iter(_NAMES)

    def __len__(self) -> int:
        return len(_NAMES)


ENGINES = _Engines()


def takes(name: str, kind: Kind) -> bool:
    return kind in _KINDS.get(name, Kind.LINEAR)
