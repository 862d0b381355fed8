"""Expansions in N with remainders that are proved for all N from some N₀ on, and what they decide."""

from exactprob.asymptotics.decision import Comparison, Decision, decide
from exactprob.asymptotics.eventual import NoLimit, Unidentified
from exactprob.asymptotics.expansion import Expansion
from exactprob.asymptotics.expressions import expansion_of
from exactprob.asymptotics.lattice import OutOfScope
from exactprob.asymptotics.law import AsymptoticLaw, AsymptoticModel, Family, Stretch
from exactprob.asymptotics.limits import Oscillation, expansions, limit
from exactprob.asymptotics.scale import NotUniform, Order, Scale
from exactprob.asymptotics.sequences import Varying, expand
from exactprob.asymptotics.suprema import supremum

__all__ = [
    "AsymptoticLaw",
    "AsymptoticModel",
    "Comparison",
    "Decision",
    "Expansion",
    "Family",
    "NoLimit",
    "NotUniform",
    "Order",
    "Oscillation",
    "OutOfScope",
    "Scale",
    "Stretch",
    "Unidentified",
    "Varying",
    "decide",
    "expand",
    "expansion_of",
    "expansions",
    "limit",
    "supremum",
]
