"""The limit as N grows, and how a horizon compares with it."""

from exactprob.api.ensemble import EnsembleQueries
from exactprob.api.register import Queries


class LimitQueries(Queries):
    pass


class ApproachQueries(EnsembleQueries, LimitQueries):
    pass
