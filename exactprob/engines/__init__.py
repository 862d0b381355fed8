"""Window masses: a planner and its engines."""

from exactprob.engines.catalogue import ENGINES
from exactprob.engines.engine import Cost
from exactprob.engines.planner import DEFAULT_MAX_COST, Plan, Planning, duration, roughly
from exactprob.engines.window import WindowSums

__all__ = ["DEFAULT_MAX_COST", "ENGINES", "Cost", "Plan", "Planning", "WindowSums", "duration", "roughly"]
