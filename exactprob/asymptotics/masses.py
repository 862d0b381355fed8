"""What the law on a class of horizons needs from its prior."""

from __future__ import annotations

from abc import ABC, abstractmethod

from exactprob.asymptotics.expansion import Expansion
from exactprob.asymptotics.lattice import Horizons
from exactprob.asymptotics.scale import NotUniform, Scale
from exactprob.caching import cached_property
from exactprob.model import Block


class Masses(ABC):
    """The window's probability, and how draws change it, on one class of horizons."""

    def __init__(self, horizons: Horizons, scale: Scale) -> None:
        self.horizons, self.scale = horizons, scale
        self.window = horizons.lattice.window
        self.edges = {end: horizons.edge(end, scale) for end in self.window.ends}

    @cached_property
    def count(self) -> Expansion | None:
        """How many whole numbers lie between the edges, or None if there is one edge."""
        if len(self.edges) == 1:
            return None
        return 1 - Expansion.total(self.scale, (edge.least for edge in self.edges.values()))

    @property
    def empty(self) -> bool:
        """Whether the window holds no type. Raises NotUniform unless the horizons are proved to agree."""
        if self.count is None:
            return False
        if (sign := (self.count * 2 - 1).sign()) is None:
            raise NotUniform("the window is not proved to hold a sum at every horizon, or at none")
        return sign < 0

    @property
    @abstractmethod
    def prob(self) -> Expansion:
        """Requires a window that is not `empty`, as the rest do."""

    @abstractmethod
    def ratio(self, block: Block) -> Expansion:
        """P(E_N | block)/P(E_N), for a block of positive prior probability."""

    @abstractmethod
    def moment(self, letter: int, order: int, block: Block) -> Expansion:
        """The expectation of μ(letter)^order on the event that such a block is drawn, given the window."""
