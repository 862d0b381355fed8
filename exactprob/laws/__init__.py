"""Block laws, predictives, posteriors and distances: ratios of window masses."""

from exactprob.laws.block_law import BlockLaw
from exactprob.laws.distances import Distances
from exactprob.laws.ensemble import Ensemble
from exactprob.laws.geometry import Geometry
from exactprob.laws.law import Law, extended

__all__ = ["BlockLaw", "Distances", "Ensemble", "Geometry", "Law", "extended"]
