"""A model at one N."""

from exactprob.api.bounds import BoundQueries
from exactprob.api.formulas import Formulas
from exactprob.api.limit import ApproachQueries
from exactprob.laws import Ensemble, Geometry
from exactprob.sums import Planning


class Horizon(BoundQueries, ApproachQueries, Formulas):
    """A model at one N, from `model.at(N)`. Each query is a method, and `value(text)` combines them."""

    def __init__(self, geometry: Geometry, N: int, planning: Planning) -> None:
        self.law = Ensemble(geometry, N, planning)
        self.setting, self.geometry, self.N, self.planning = geometry.setting, self.law.geometry, N, planning

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.geometry, self.N, self.planning)

    def __repr__(self) -> str:
        return f"{self.setting}.at({self.N})"
