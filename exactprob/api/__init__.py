"""The public Model, Horizon and Limit, and the register of queries. They delegate."""

from exactprob.api.horizon import Horizon
from exactprob.api.limit import Limit
from exactprob.api.model import MODEL_KEYS, PAPER, Model
from exactprob.api.register import OPTIONS, QUERIES

__all__ = ["MODEL_KEYS", "OPTIONS", "PAPER", "QUERIES", "Horizon", "Limit", "Model"]
