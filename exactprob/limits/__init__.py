"""The limit as N grows: the projected de Finetti law, its regime, and the fluctuations around it."""

from exactprob.limits.expansion import Expansion, Unidentified, expand
from exactprob.limits.extremes import least_mean
from exactprob.limits.law import LimitLaw
from exactprob.limits.regime import REGIME_WORDS, Regime, regime

__all__ = [
    "REGIME_WORDS",
    "Expansion",
    "LimitLaw",
    "Regime",
    "Unidentified",
    "expand",
    "least_mean",
    "regime",
]
