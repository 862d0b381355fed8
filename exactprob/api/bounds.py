"""The queries of the master inequality."""

from exactprob.api.ensemble import EnsembleQueries


class BoundQueries(EnsembleQueries):
    pass
