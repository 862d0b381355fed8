"""The `fourier` engine for an urn or a Dirichlet prior on three or more letters."""

from collections.abc import Sequence

from exactprob.engines import fourier
from exactprob.engines.engine import Cost, Engine, Masses
from exactprob.inversion.plans.polya import PolyaLattice, UrnLattice
from exactprob.model import Block, Problem, Sampling

_LEAST_DECAY = 4
"""A Dirichlet prior's φ falls as a power: the sum of its shapes but the largest. Below this, that is too slow."""
_GREATEST_SHAPE = 10**200
"""The count of the nodes is guessed in floats."""


def _lattice(problem: Problem) -> type[UrnLattice]:
    return PolyaLattice if problem.sampling == Sampling.DIRICHLET else UrnLattice


def _cost(problem: Problem, blocks: Sequence[Block], bits: int | None) -> Cost | None:
    weights = problem.weights
    if len(weights) < 3 or sum(weights) + problem.step * problem.N == 0:
        return None
    largest = max(weights)
    if problem.sampling == Sampling.DIRICHLET and (sum(weights) - largest < _LEAST_DECAY or largest > _GREATEST_SHAPE):
        return None
    return fourier.estimate(_lattice(problem), problem, blocks, bits)


def _solve(problem: Problem, blocks: Sequence[Block], bits: int | None) -> Masses:
    return fourier.solve(_lattice(problem), problem, blocks, bits)


ENGINE = Engine("polya-fourier", False, _cost, _solve)
