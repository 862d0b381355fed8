"""The I-projection of a baseline onto linear constraints, and the exact linear program behind it."""

from exactprob.projection.polytope import Infeasible, feasible_support
from exactprob.projection.projection import Projection, project

__all__ = ["Infeasible", "Projection", "feasible_support", "project"]
