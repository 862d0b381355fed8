"""Exact and certified probabilities for exchangeable sequences conditioned on a window of empirical moments."""

from exactprob.api import Horizon, Model
from exactprob.arithmetic import Value, Verdict
from exactprob.errors import EmptyWindow, ExactprobError, InputError, LimitError, NotExact, Undecided
from exactprob.model import Bernoulli, Beta, Categorical, Die, Dirichlet, Proportional, Urn
from exactprob.version import __version__

__all__ = [
    "Bernoulli",
    "Beta",
    "Categorical",
    "Die",
    "Dirichlet",
    "EmptyWindow",
    "ExactprobError",
    "Horizon",
    "InputError",
    "LimitError",
    "Model",
    "NotExact",
    "Proportional",
    "Undecided",
    "Urn",
    "Value",
    "Verdict",
    "__version__",
]
