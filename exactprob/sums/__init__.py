"""Window masses: a planner and its engines."""

from exactprob.sums.engine import Cost
from exactprob.sums.planner import DEFAULT_MAX_COST, ENGINES, Plan, Planning, duration
from exactprob.sums.window import WindowSums

__all__ = ["DEFAULT_MAX_COST", "ENGINES", "Cost", "Plan", "Planning", "WindowSums", "duration"]
