"""Engines that give window masses as integers over one scale."""

from exactprob.sums.exact import one_row, splitting, types
from exactprob.sums.exact.box import estimated_types
from exactprob.sums.exact.lattice import Run, window_types
from exactprob.sums.exact.types import WeightedTypes, weighted_types

ENGINES = (types.ENGINE, splitting.ENGINE, one_row.RECURRENCE, one_row.POWER)

__all__ = ["ENGINES", "Run", "WeightedTypes", "estimated_types", "weighted_types", "window_types"]
