"""The I-projection of a baseline onto linear constraints, and the exact linear program behind it."""

from exactprob.projection.polytope import feasible_support
from exactprob.projection.projection import Projection, project
from exactprob.projection.refutation import Infeasible

__all__ = ["Infeasible", "Projection", "feasible_support", "project"]
