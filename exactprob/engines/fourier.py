"""Digits at any N for rows under any prior, by Fourier inversion on the lattice of their sums.

The estimate lays out the real inversion, and only guesses at its nodes. Work is counted in products of complex balls.
"""

import math
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from flint import fmpz_mat

from exactprob.arithmetic import precision
from exactprob.engines.emptiness import holds_a_type
from exactprob.engines.engine import SPARE_BITS, Cost, Engine, Masses
from exactprob.engines.weights import single_letters
from exactprob.errors import LimitError
from exactprob.geometry import Row, Vector
from exactprob.geometry.cones import cone_count
from exactprob.inversion.accuracy import Nats, nats_for
from exactprob.inversion.blocks import origin
from exactprob.inversion.grids import Grid
from exactprob.inversion.layout import Layout, lay_out
from exactprob.inversion.meter import Meter
from exactprob.inversion.plans.nodes import RandomPhases, options
from exactprob.inversion.plans.polya import slow_nodes
from exactprob.inversion.plans.relations import MOST_LETTERS, Relations
from exactprob.inversion.plans.rows import SumLattice
from exactprob.inversion.plans.sizes import capped_exp, log_ball
from exactprob.inversion.plans.tilts import MANY_AXES
from exactprob.inversion.row_masses import RowMasses, RowPlanner, ceilings, missed_row, nearly_certain, parts_of
from exactprob.inversion.rows import block_products, draw_products, polya_counts, rule_for, torus_of
from exactprob.inversion.tilting import TiltedPolya
from exactprob.inversion.torus import Torus
from exactprob.model import Block, Problem, Sampling, block_size
from exactprob.prices import ball_work

_MOST_ROWS = 64
_MOST_VALUES = 30_000
_MOST_VALUE_BITS = 700_000
"""Past this many rows, values of g or bits in those, finding the tilt is itself too slow for an estimate."""
_MOST_GRID_AXES = 4
"""With more axes, the trapezoid rule is out of reach."""
_FEW = 10_000
"""With no more sums or types than this, an exact engine is done before the tilt is found."""
_LONG_CONVOLUTION = 10**8
"""Bounds on many counts have their own engines. That for an urn grows as √N, and is dear from here on."""
_VAST_SPAN = 10**8
"""From here on, even dozens of letters have side peaks while their counts are small."""
_SAMPLE = 32
"""The blocks from which the others are judged."""
_PLAIN_BITS, _PLAIN_SIZE = 160, 32
_FREE_LETTERS = 32
"""Up to this many letters, the blocks of one letter add little to a run."""


def _goal(lattice: type[SumLattice], problem: Problem, bits: int) -> int:
    """With many axes or a Dirichlet prior, the work grows so fast with the bits that the spare ones are given up."""
    steep = lattice.dimension(problem) >= MANY_AXES or problem.sampling == Sampling.DIRICHLET
    return max(bits - SPARE_BITS, min(bits, SPARE_BITS)) if steep else bits


def solve(lattice: type[SumLattice], problem: Problem, blocks: Sequence[Block], bits: int | None) -> Masses:
    assert bits
    free = len(problem.weights) <= _FREE_LETTERS and problem.sampling == Sampling.FIXED
    wanted = free or any(block_size(block) == 1 for block in blocks)
    spare = single_letters(problem) if wanted else []
    enclosure = RowMasses(_goal(lattice, problem, bits), lattice, Meter(), holds_a_type)
    return Masses(enclosure.masses(problem._replace(rows=problem.all_rows(), bounds=()), blocks, spare), 1)


def estimate(lattice: type[SumLattice], problem: Problem, blocks: Sequence[Block], bits: int | None) -> Cost | None:
    N, k = problem.N, len(problem.weights)
    R = len(problem.rows) + sum(bound != (0, N) for bound in problem.bounds)
    if not bits or problem.sampling != lattice.sampling or R > _MOST_ROWS or R * k > _MOST_VALUES:
        return None
    if k * sum(max(row.g).bit_length() for row in problem.rows) > _MOST_VALUE_BITS:
        return None
    many = min(R, k - 1) > _MOST_GRID_AXES
    if many and problem.count_bounds() and (problem.sampling != Sampling.URN or N < _LONG_CONVOLUTION):
        return None
    problem = problem._replace(rows=problem.all_rows(), bounds=())
    sums = math.prod(N * max(row.g) + 1 for row in problem.rows)
    if sums <= _FEW or (min(N, k) <= 16 and math.comb(N + k - 1, k - 1) <= _FEW):
        nodes = lattice.points(problem)
        sides = min(lattice.dimension(problem), _MOST_GRID_AXES) - sum(row.lo == row.hi for row in problem.rows)
        # However narrow the law is, each further side lengthens a period, to keep the nodes off the cones' poles.
        products = _setting_up(problem) + max(nodes * (100 + k), 300 * 100.0 ** (sides - 1))
        return None if many else Cost(products * ball_work(bits), 400 * nodes)
    if _is_plain(problem, blocks, bits):
        return Cost((_setting_up(problem) + 30 * bits + 100 * len(blocks)) * ball_work(bits))
    try:
        return _laid_out(lattice, problem, blocks, bits)
    except LimitError:  # Some bound of the layout is not finite, as for a tiny Dirichlet shape that the window needs.
        return None


def _laid_out(lattice: type[SumLattice], problem: Problem, blocks: Sequence[Block], bits: int) -> Cost | None:
    """The cost of the runs for the window's parts, or for those of its complement."""
    N, windows = problem.N, [problem]
    if nearly_certain(problem):
        pieces = [(ceilings(missed_row(piece), [()], lattice)[0], piece) for piece in problem.complement()]
        largest = max(bound for bound, _ in pieces)
        windows = [piece for bound, piece in pieces if bound * (N << bits) > largest]
    planner: RowPlanner = lattice
    work = held = 0.0
    longest = max(map(block_size, blocks[:: len(blocks) // _SAMPLE + 1]))
    parts = (part for window in windows for part in parts_of(window, _goal(lattice, problem, bits), planner))
    for window, nats in ((part.window, nats_for(part.bits)) for part in parts if part.bits):
        if not (run := _one_run(planner, window, nats)):
            return None
        runs = min((1 + 3 * longest / math.sqrt(nats * max(N - longest, 1))) ** run.axes, len(blocks))
        work += (runs * run.products + (len(blocks) - 1) * run.each_block) * ball_work(run.bits)
        held = max(held, 400 * run.nodes)
    return Cost(work, held)


def _is_plain(problem: Problem, blocks: Sequence[Block], bits: int) -> bool:
    """Whether the inversion is so surely short that to lay it out would add much to the work."""
    if problem.sampling != Sampling.FIXED or len(problem.rows) > 1 or problem.N < _FEW or bits > _PLAIN_BITS:
        return False
    return max(problem.rows[0].g) <= _PLAIN_SIZE and sum(map(block_size, blocks)) <= _PLAIN_SIZE


def _setting_up(problem: Problem) -> int:
    return (2500 + 60 * len(problem.weights)) * len(problem.rows)


class _RunSize(NamedTuple):
    axes: int
    nodes: float
    products: float
    each_block: int
    bits: int


@lru_cache(64)
def _one_run(planner: RowPlanner, problem: Problem, nats: Nats) -> _RunSize | None:
    """The size of the inversion that the empty block leads."""
    plan = planner(problem, origin(problem), nats)
    with precision(plan.bits):
        if not (layout := lay_out(problem, {(): origin(problem)}, (), plan)):
            return None
        if rule := plan.hermite(layout):
            nodes: float = rule.size
            products = nodes * draw_products(layout) + _kernel_products(layout, layout.window, nodes)
        elif len(layout.axes) > _MOST_GRID_AXES:
            return None
        else:
            nodes, products = _visits(layout, plan.grid(layout)) if layout.extents else (0, 0)
        each_block = block_products(layout, int(nodes), on_a_grid=not rule)
    return _RunSize(len(layout.axes), nodes, _setting_up(problem) + products, each_block, plan.bits)


def _visits(layout: Layout, grid: Grid) -> tuple[float, float]:
    """The nodes that count, and the work of finding and summing them."""
    rule = rule_for(layout, grid)
    if isinstance(layout.tilt, TiltedPolya):
        nodes, finding = slow_nodes(layout, polya_counts(layout, layout.tilt), rule)
    else:
        nodes, finding = _peaks(layout, torus_of(layout, rule))
    reuse = rule.reuse(int(nodes))
    return nodes, finding + nodes * draw_products(layout, reuse) + _kernel_products(layout, grid.window, nodes, reuse)


def _peaks(layout: Layout, torus: Torus) -> tuple[float, float]:
    """The nodes at the peaks of the layout's envelope, and the work of finding them."""
    r, nats, N = len(layout.axes), layout.nats, layout.envelope.n
    # The central peak is that of a normal law. Side peaks come as often as they would by chance.
    widths = (M / (N * axis.variance.abs_upper() + 1 / nats).sqrt() for M, axis in zip(torus.rule.periods, torus.axes))
    peak = log_ball(r, math.sqrt(2 * nats) / (2 * math.pi)) + sum(float((w + 1).log()) for w in widths)
    every = torus.count((1,) * r)
    by_chance = every * RandomPhases(torus).share_within(-math.expm1(-nats / N))
    nodes = min(max(capped_exp(peak + _log_peaks(torus, N, nats)) / 2, by_chance), every)
    probes = min(8 * nodes ** (1 - 1 / r) + max(nodes - capped_exp(peak), 0) / 2, nodes)
    return nodes, options(torus, N, nats)[0].products + probes * torus.products


def _log_peaks(torus: Torus, n: int, nats: Nats) -> float:
    """From the relations among the letters that are drawn often, if their values are large enough for a long one."""
    means = {x: float((n * q).min(1e300)) for x, q in torus.law.items() if n * q > nats / 8}
    span = max((abs(a) for x in means for a in x), default=0)
    heavy = sum(mean > nats for mean in means.values())
    most = 3 * MOST_LETTERS if span > _VAST_SPAN and min(means.values(), default=0) < _FEW else MOST_LETTERS
    if not (2 < heavy <= len(means) <= most and min(means.values()) < span ** (2 * len(torus.axes)) < 1 << 400):
        return 0
    return Relations.among(list(means), list(means.values())).log_peaks(nats)


def _kernel_products(layout: Layout, window: Sequence[Row], nodes: float, reuse: int = 1) -> float:
    """The work of finding the cones of the layout's window, or of one that is cut further, and of summing them.

    Where a box cuts the rows, Barvinok's cones multiply with the log of their coefficients.
    """
    r = len(layout.axes)
    sides = max(r - sum(row.lo == row.hi for row in layout.window), 0)
    if layout.slabs and window == layout.window:
        count = _cone_count([row.g for row in window], sides)
        return count * (100 * r**2 + nodes * (2 + sides * (1.2 + 0.5 / reuse))) + 3 * sides * nodes / reuse
    coarseness = sum(math.log(sum(map(abs, row.g))) for row in layout.window) / len(layout.window)
    return nodes * (10 + 5 * sides**2 * (1 + (r - 1) * (0.5 + 0.3 * coarseness) ** (r - 1)))


def _cone_count(normals: list[Vector], sides: int) -> float:
    """Those of one vertex. Where they are not counted, they are taken to multiply with the log of the determinant."""
    if sides == len(normals) > 2 and (count := cone_count(normals)):
        return count
    log_index = math.log(abs(int(fmpz_mat(normals).det())))
    return math.pow(1 + log_index / 2, max(sides - 1, 0))


ENGINE = Engine("fourier", False, partial(estimate, SumLattice), partial(solve, SumLattice))
