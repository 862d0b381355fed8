"""The limit as N grows: the projected de Finetti law, its regime, and the fluctuations around it."""

from exactprob.limits.deviance import Deviance, chi2_cdf, degrees_of_freedom
from exactprob.limits.expansion import Expansion, Unidentified, expand
from exactprob.limits.extremes import least_mean
from exactprob.limits.law import LimitLaw
from exactprob.limits.regime import REGIME_WORDS, Regime, regime

__all__ = [
    "REGIME_WORDS",
    "Deviance",
    "Expansion",
    "LimitLaw",
    "Regime",
    "Unidentified",
    "chi2_cdf",
    "degrees_of_freedom",
    "expand",
    "least_mean",
    "regime",
]
