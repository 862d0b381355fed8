"""One inversion for a window of rows, under any prior: the masses of a block and of those near it.

It encloses the expectation of a `Layout` as the mean of K·φ over the torus, by one of two rules.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from operator import add, mul
from typing import Protocol

from flint import acb, arb, fmpq

from exactprob.arithmetic import precision, working_bits
from exactprob.errors import LimitError
from exactprob.geometry import Vector, minus
from exactprob.geometry.cones import Cones, cones
from exactprob.inversion import slow_decay
from exactprob.inversion.accuracy import Nats
from exactprob.inversion.blocks import Start
from exactprob.inversion.grids import Grid
from exactprob.inversion.hermite import Hermite
from exactprob.inversion.kernel import Kernel
from exactprob.inversion.layout import MOST_AXES, Layout, LayoutPlan, lay_out
from exactprob.inversion.meter import Meter
from exactprob.inversion.nodes import NodeSearch, significant
from exactprob.inversion.tails import Marginal
from exactprob.inversion.tilting import TiltedPolya, heavy_edges
from exactprob.inversion.torus import Torus, batches
from exactprob.inversion.trapezoid import FEW_TERMS, Rule, aliasing, commensurate, off_the_poles
from exactprob.inversion.waves import Waves, each_power
from exactprob.model import Block, Problem


class RowPlan(LayoutPlan, Protocol):
    """The choices of one inversion. The enclosure holds for any answers of the right dimensions."""

    bits: int

    def saddle(self) -> Sequence[arb]:
        """The multipliers for Chernoff's bound."""

    def loose_rows(self) -> Sequence[int]:
        """Rows that are better replaced by their tails. There are none unless the problem has two rows or more."""

    def hermite(self, layout: Layout) -> Hermite | None:
        """A rule for the layout's peak, or None for the trapezoid rule."""

    def grid(self, layout: Layout) -> Grid:
        """One of those that `grids.py` makes for the layout."""

    def searches(self, torus: Torus, n: int, nats: Nats, meter: Meter) -> Iterable[NodeSearch]:
        """The ways to find the nodes of the trapezoid rule, to be tried in turn."""


def invert(
    problem: Problem, starts: Mapping[Block, Start], leader: Block, plan: RowPlan, meter: Meter
) -> dict[Block, arb]:
    """Enclose the masses of the blocks that the plan serves. Requires starts that leave a draw to come."""
    with precision(plan.bits):
        meter.spend((50 * len(problem.weights) + 10 * len(starts) + 2000) * len(problem.rows))
        if not (layout := lay_out(problem, starts, leader, plan)):
            raise LimitError(f"the constraints that matter span over {MOST_AXES} dimensions; try fewer of them")
        if rule := plan.hermite(layout):
            means = _by_hermite(layout, rule, meter)
        else:
            means = _by_trapezoids(layout, plan, meter)
        error = layout.error * arb(0, 1)
        return {block: layout.tilt.ceiling(starts[block]) * (mean + error) for block, mean in zip(layout.places, means)}


def _by_hermite(layout: Layout, rule: Hermite, meter: Meter) -> list[arb]:
    """Enclose E[w(S); S in the layout's window] from each place."""
    meter.expect(rule.size)
    kernel = _kernel(layout, cones(layout.window), rule.peak.slabs.total)
    meter.spend(rule.size * (kernel.products() + draw_products(layout)))
    meter.spend((len(layout.places) - 1) * block_products(layout, rule.size, on_a_grid=False))
    return rule.expectations(_node_sums(layout, kernel, rule.nodes(), rule.waves))


def _by_trapezoids(layout: Layout, plan: RowPlan, meter: Meter) -> list[arb]:
    """The same by the trapezoid rule."""
    grid = plan.grid(layout)
    if not (layout.extents and (terms := cones(grid.window))):
        return [aliasing(layout.box) * arb(0, 1)] * len(layout.places)
    kernel = _kernel(layout, terms, grid.weight)
    rule = rule_for(layout, grid, kernel.level_rays(max(grid.periods)))
    nodes, skipped = _nodes(layout, rule, plan, meter)
    reuse = rule.reuse(len(nodes))
    meter.spend(len(nodes) * (kernel.products(reuse) + draw_products(layout, reuse)))
    meter.spend((len(layout.places) - 1) * block_products(layout, len(nodes), on_a_grid=True))
    sums = _node_sums(layout, kernel, sorted(nodes), rule.waves)
    return rule.expectations(sums, skipped * grid.weight)


def rule_for(layout: Layout, grid: Grid, level_rays: Collection[Vector] = ()) -> Rule:
    """Tables of a wave's values repay longer periods if the nodes are many, or if each letter is a factor of φ."""
    tabulated = len(layout.axes) > 2 or len(layout.tilt.groups) > 1
    return Rule((commensurate if tabulated else off_the_poles)(grid.periods, level_rays), grid.aliasing)


def _nodes(layout: Layout, rule: Rule, plan: RowPlan, meter: Meter) -> tuple[list[Vector], arb]:
    """Some nodes, and a bound on the mean of |φ| from any place when those count as 0."""
    if isinstance(layout.tilt, TiltedPolya):
        return slow_decay.significant(polya_counts(layout, layout.tilt), rule, layout.nats, meter)
    torus, n = torus_of(layout, rule), layout.envelope.n
    return significant(torus, plan.searches(torus, n, layout.nats, meter), n, layout.nats, meter)


def polya_counts(layout: Layout, tilt: TiltedPolya) -> list[slow_decay.Count]:
    letters = zip(zip(*(axis.form for axis in layout.axes)), layout.fewest, tilt.rates)
    return [slow_decay.Count(point, arb(count) / tilt.unit, 4 * m * (1 + m)) for point, count, m in letters]


def torus_of(layout: Layout, rule: Rule) -> Torus:
    return Torus([Marginal(layout.envelope.law, axis.form) for axis in layout.axes], rule)


def _kernel(layout: Layout, terms: Sequence[Cones], weight: arb) -> Kernel:
    """Cones as light as those at the cut-off ends of the rows are left out. `weight` is about Σ w."""
    window, multipliers = layout.window, layout.multipliers
    slight = 8 ** len(layout.axes) * arb(-layout.nats).exp() * weight
    return Kernel(terms, window, multipliers, heavy_edges(window, multipliers), slight)


def _matrix_quarters() -> int:
    """The work of one term of a matrix product, in quarters of a product. Arb has a quick path for two words."""
    return 1 if working_bits() <= 128 else 4


def draw_products(layout: Layout, reuse: int = 1) -> int:
    """The work of one value of φ, where each value of a wave serves `reuse` nodes."""
    groups = layout.tilt.groups
    if len(groups) > 1:
        return 5 + len(groups) + 8 * len(groups) // reuse
    values = layout.axes[0].form
    if len(layout.axes) > 1 and len(values) <= FEW_TERMS:
        return 12 + len(values) * _matrix_quarters() // 2
    # Horner's rule serves values that lie close together. Each of the others needs its own roots of unity.
    sparse = len(layout.axes) == 1 and max(values) - min(values) > 8 * len(values)
    return 10 + (11 * len(values) if sparse else min(2 * len(values), 60) + len(values) // 4)


def block_products(layout: Layout, nodes: int, *, on_a_grid: bool) -> int:
    """The work for one more block."""
    r = len(layout.axes)
    if len(layout.tilt.groups) > 1:  # Its φ differs from the others' by more than a wave.
        quarters = 40
    elif on_a_grid:
        quarters = 2 if r == 1 else 1
    else:
        quarters = _matrix_quarters()
    return 50 + 300 * (r - 1) + nodes * quarters // 4


def _node_sums(
    layout: Layout, kernel: Kernel, nodes: list[Vector], waves_at: Callable[[list[Vector]], Waves]
) -> list[acb]:
    """For each place, the sum over the nodes of K·φ. Its φ is that of the fewest draws, times the further ones'."""
    tilt, forms = layout.tilt, [axis.form for axis in layout.axes]
    shifts: dict[Vector, dict[Vector, acb]] = {}
    for start in layout.places.values():
        shifts.setdefault(tilt.counts(start), {})[start.shift] = acb(0)
    draws = [group.characteristic(forms) for group in tilt.groups]
    needed = [i for i in range(len(draws)) if len(draws) == 1 or layout.fewest[i] < layout.most[i]]

    def exponents(counts: Vector) -> list[int | fmpq]:
        return [group.exponent(count) for group, count in zip(tilt.groups, counts)]

    for waves in map(waves_at, batches(nodes, "Fourier inversion")):
        bases = {i: waves.values(draws[i]) for i in needed}
        fewest = exponents(layout.fewest)
        phi = each_power(bases[0], fewest[0]) if len(draws) == 1 else waves.powers(list(zip(draws, fewest)))
        common = list(map(mul, kernel.at(waves), phi))
        for counts, sums in shifts.items():
            values = common
            for i, more in enumerate(exponents(minus(counts, layout.fewest))):
                if more:
                    values = list(map(mul, values, each_power(bases[i], more)))
            sums.update(zip(sums, map(add, sums.values(), waves.transform(values, sums))))
    return [shifts[tilt.counts(start)][start.shift] for start in layout.places.values()]
