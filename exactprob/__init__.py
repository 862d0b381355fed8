"""Exact and certified probabilities for exchangeable sequences conditioned on a window of empirical moments."""

from importlib import import_module
from typing import TYPE_CHECKING

from exactprob.api import Horizon, Limit, Model
from exactprob.api.sweep import sweep
from exactprob.arithmetic import Value, Verdict
from exactprob.errors import EmptyWindow, ExactprobError, InputError, LimitError, NotExact, Undecided
from exactprob.model import Bernoulli, Beta, Categorical, Die, Dirichlet, Proportional, Urn
from exactprob.version import __version__

if TYPE_CHECKING:
    from exactprob.api.formulas import prove
    from exactprob.histogram import Histogram
    from exactprob.report.auditing import audit
    from exactprob.report.citing import AuditFailed, cite
    from exactprob.report.plot import plot

_LOADED_ON_USE = {
    "AuditFailed": "report.citing",
    "Histogram": "histogram",
    "audit": "report.auditing",
    "cite": "report.citing",
    "plot": "report.plot",
    "prove": "api.formulas",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LOADED_ON_USE:
            raise AttributeError(f"module 'exactprob' has no attribute {name!r}")
        return getattr(import_module(f"exactprob.{_LOADED_ON_USE[name]}"), name)


__all__ = [
    "AuditFailed", "Bernoulli", "Beta", "Categorical", "Die", "Dirichlet", "EmptyWindow", "ExactprobError", "Histogram",
    "Horizon", "InputError", "Limit", "LimitError", "Model", "NotExact", "Proportional", "Undecided", "Urn", "Value",
    "Verdict", "__version__", "audit", "cite", "plot", "prove", "sweep",
]  # fmt: skip
