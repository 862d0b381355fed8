"""Two ways to choose the periods of the trapezoid rule for a layout, each with its bound on aliasing."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from flint import arb

from exactprob.arithmetic import midpoint_floor
from exactprob.geometry import Row, dot, units
from exactprob.inversion.layout import Layout
from exactprob.inversion.slabs import Slabs
from exactprob.inversion.tails import above, first_finite
from exactprob.inversion.trapezoid import aliasing, least_periods


class Grid(NamedTuple):
    """With these periods or longer ones, the rule for this window is within `aliasing` of the layout's expectation."""

    window: list[Row]
    weight: arb
    """A bound on Σ w over that window, and so on its kernel."""
    periods: list[int]
    aliasing: arb


def boxed(layout: Layout) -> Grid:
    """The window is cut to the likely box, which none of its repeats then meets."""
    sides = [Row(unit, side.lo, side.hi) for unit, side in zip(units(len(layout.box)), layout.box)]
    points = arb(math.prod(max(hi - lo + 1, 0) for lo, hi in layout.extents))
    weight = points.min(layout.slabs.total) if layout.slabs else points
    return Grid([*layout.window, *sides], weight, least_periods(layout.box, layout.extents), aliasing(layout.box))


def damped(layout: Layout, slabs: Slabs) -> Grid:
    """The window stays whole, so it has few cones, and its repeats may meet the box where their weight is small.

    The error is at most the mean of Σ w(u) over the points u other than S that differ from S by whole periods. Each two
    of those are a period apart, and so a stride apart in some depth. Requires the layout's own slabs.
    """
    r = len(layout.axes)
    spans = [above((layout.nats * axis.variance(layout.most).abs_upper()).sqrt()) for axis in layout.axes]
    strides = [_stride(step, [span // r for span in spans]) for step in slabs.steps]
    periods = [
        max(spans[a] + 1, *(above(_distance(layout, slabs, strides, a, side)) for side in (-1, 1))) for a in range(r)
    ]
    return Grid(layout.window, slabs.total, periods, 2 * r * slabs.total * arb(-layout.nats).exp())


def _stride(step: Sequence[arb], shares: Sequence[int]) -> int:
    """So many steps, less one, stay within each axis's share."""
    return min(max(midpoint_floor((share / abs(a)).lower()), 0) for a, share in zip(step, shares) if a != 0) + 1


def _distance(layout: Layout, slabs: Slabs, strides: Sequence[int], a: int, side: int) -> arb:
    """A T such that the points with side·(S - u)[a] >= T add at most exp(-nats)·slabs.total, by Chernoff's bound."""
    axis, starts = layout.axes[a], layout.places.values()
    means = (dot(layout.tilt.counts(start), axis.means) + start.shift[a] for start in starts)
    lead = max((side * (mean - slabs.corner[a])).upper() for mean in means)

    def bound(tau: arb) -> arb:
        growth = slabs.sparse_weight([-side * tau * step[a] for step in slabs.steps], strides) / slabs.total
        return ((layout.nats + axis.cumulant(layout.most, side * tau) + growth.log()) / tau).upper()

    tau = (2 * layout.nats / (axis.variance(layout.most).abs_upper() + 1)).sqrt().mid()
    tau, best = first_finite(bound, tau)
    while best > 0 and (shorter := bound(tau := (7 * tau / 8).mid())) < best:
        best = shorter
    return lead + best
