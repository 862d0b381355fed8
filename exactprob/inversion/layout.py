"""All that one inversion of a window of rows settles before it visits a node: its tilt, its axes and its window.

Three steps each change the expectation of `TiltedWindow` by a bounded amount, which they return: dropping slack rows,
and cutting off unlikely points and light ones.
"""

from collections.abc import Mapping, Sequence
from operator import sub
from typing import NamedTuple, Protocol

from flint import arb

from exactprob.geometry import Row, Vector, combination, dot, units
from exactprob.geometry.lattices import echelon
from exactprob.geometry.polytope import Polytope
from exactprob.inversion.accuracy import Nats
from exactprob.inversion.blocks import Start, starts_of
from exactprob.inversion.slabs import Slabs
from exactprob.inversion.tails import LikelyRange, above
from exactprob.inversion.tilting import Envelope, Sum, TiltedWindow, tilted_window
from exactprob.model import Block, Problem

MOST_AXES = 6


class Frame(NamedTuple):
    """Integer functions of the letters to serve as axes. Row i is a constant plus Σ_a normals[i][a]·forms[a]."""

    forms: Sequence[Vector]
    normals: Sequence[Vector]
    spare_nats: Nats = 0
    """For the errors that do not fall with Σ w, which may be small on these axes."""


class LayoutPlan(Protocol):
    """The choices of a layout, in the order in which they are asked for. Any answers of the right dimensions do."""

    slack_nats: Nats
    """For the test that a row can be dropped."""

    def multipliers(self) -> Sequence[arb]:
        """One for each row of the `TiltedWindow`."""

    def candidates(self, starts: Mapping[Block, Start]) -> list[Block]:
        """The blocks that might be served, the leader among them."""

    def frame(self, rows: Sequence[Row], law: Sequence[arb]) -> Frame | None:
        """Axes for the rows that matter, or None if those span more than MOST_AXES dimensions."""

    def followers(
        self, places: Mapping[Block, Start], leader: Block, axes: Sequence[Sum], tilt: TiltedWindow
    ) -> tuple[list[Block], Nats]:
        """The candidates that are served, and the nats for the later steps."""


class Layout(NamedTuple):
    tilt: TiltedWindow
    multipliers: list[arb]
    """Those of the rows that matter."""
    axes: list[Sum]
    window: list[Row]
    """The heavy part of those rows, along the axes."""
    slabs: Slabs | None
    """The same, if they are as many as the axes and independent."""
    box: list[LikelyRange]
    extents: list[tuple[int, int]]
    """The range along each axis of the window within the box, or none if the two do not meet."""
    places: dict[Block, Start]
    fewest: Vector
    most: Vector
    """The range of the draws from each group, over the places."""
    envelope: Envelope
    nats: Nats
    error: arb


def lay_out(problem: Problem, starts: Mapping[Block, Start], leader: Block, plan: LayoutPlan) -> Layout | None:
    """None if the plan finds no axes."""
    tilt = tilted_window(problem, plan.multipliers())
    blocks = plan.candidates(starts)
    live, slack_error = _live_rows(tilt, [starts[block] for block in blocks], plan.slack_nats)
    multipliers = [tilt.multipliers[i] for i in live]
    if not (frame := plan.frame([tilt.rows[i] for i in live], tilt.envelope(tilt.counts(starts[leader])).law)):
        return None
    frame = frame._replace(forms=list(map(tilt.anchored, frame.forms)))
    axes = [Sum(tilt.groups, form) for form in frame.forms]
    places = dict(zip(blocks, starts_of(blocks, problem.N, frame.forms)))
    followers, nats = plan.followers(places, leader, axes, tilt)
    places = {block: places[block] for block in followers}
    nats += frame.spare_nats
    rows, unlikely_error = _likely_part(tilt, live, [starts[block] for block in followers], nats)
    window, light_error = _heavy_part(_along(frame, rows, tilt.N), multipliers, nats)
    slabs = Slabs(window, multipliers) if len(window) == len(echelon(frame.normals)) == len(axes) else None
    box = _likely_box(tilt, axes, list(places.values()), nats)
    part = Polytope([(side.lo, side.hi) for side in box]).cut(*window)
    extents = [part.whole_range(unit) for unit in units(len(axes))] if part else []
    counts = list(zip(*set(map(tilt.counts, places.values()))))
    fewest, most = tuple(map(min, counts)), tuple(map(max, counts))
    if slabs and slabs.is_sharp:
        nats -= frame.spare_nats
    envelope, error = tilt.envelope(fewest), slack_error + unlikely_error + light_error
    return Layout(tilt, multipliers, axes, window, slabs, box, extents, places, fewest, most, envelope, nats, error)


def _likely_range(tilt: TiltedWindow, axis: Sum, starts: Sequence[Start], a: int, nats: Nats) -> LikelyRange:
    """For coordinate a of S, from any of the starts."""
    shifts: dict[Vector, list[int]] = {}
    for start in starts:
        shifts.setdefault(tilt.counts(start), []).append(start.shift[a])
    most = tuple(map(max, zip(*shifts)))

    def end(side: int) -> int:
        reach = axis.reach(most, nats, side)
        return side * max(
            axis.capped(above(side * dot(counts, axis.means) + reach) - 1, counts, side)
            + max(side * min(each), side * max(each))
            for counts, each in shifts.items()
        )

    return LikelyRange.of(end(-1), end(1), nats)


def _likely_box(tilt: TiltedWindow, axes: Sequence[Sum], starts: Sequence[Start], nats: Nats) -> list[LikelyRange]:
    return [_likely_range(tilt, axis, starts, a, nats) for a, axis in enumerate(axes)]


def _live_rows(tilt: TiltedWindow, starts: Sequence[Start], nats: Nats) -> tuple[list[int], arb]:
    """The rows that matter, and the error: a row without a multiplier is dropped if S almost surely meets it.

    The row of the counts' total, along which the starts give no shift, always stays.
    """
    live, error = list(range(len(tilt.rows))), arb(0)
    for i, (g, lo, hi) in enumerate(tilt.rows[: len(starts[0].shift)]):
        if len(live) > 1 and tilt.multipliers[i].is_zero():
            likely = _likely_range(tilt, Sum(tilt.groups, g), starts, i, nats)
            if lo <= likely.lo and likely.hi <= hi:
                live.remove(i)
                error += likely.escape
    return live, error


def _likely_part(tilt: TiltedWindow, live: Sequence[int], starts: Sequence[Start], nats: Nats) -> tuple[list[Row], arb]:
    """Several rows without the sums that S seldom reaches, and the error. An edge that bears a weight stays."""
    rows, error = [], arb(0)
    for i in live:
        (g, lo, hi), multiplier = tilt.rows[i], tilt.multipliers[i]
        if len(live) > 1 and lo < hi:
            likely = _likely_range(tilt, Sum(tilt.groups, g), starts, i, nats)
            error += likely.escape
            if multiplier <= 0:
                lo = min(max(lo, likely.lo), hi)
            if multiplier >= 0:
                hi = max(min(hi, likely.hi), lo)
        rows.append(Row(g, lo, hi))
    return rows, error


def _along(frame: Frame, rows: Sequence[Row], draws: int) -> list[Row]:
    """The rows as conditions on the sums of the frame's forms. What the frame says of them is checked exactly."""
    window = []
    for (g, lo, hi), normal in zip(rows, frame.normals, strict=True):
        constant, *others = set(map(sub, g, combination(normal, frame.forms)))
        if others:
            raise ValueError("the axes must determine every row")
        window.append(Row(normal, lo - draws * constant, hi - draws * constant))
    return window


def _heavy_part(window: Sequence[Row], multipliers: Sequence[arb], nats: Nats) -> tuple[list[Row], arb]:
    """The window without its points of weight under exp(-nats), and the error."""
    rows = []
    for (g, lo, hi), multiplier in zip(window, multipliers):
        depth = hi - lo if multiplier.is_zero() else min(hi - lo, above(nats / abs(multiplier)) - 1)
        rows.append(Row(g, hi - depth, hi) if multiplier < 0 else Row(g, lo, lo + depth))
    return rows, arb(-nats).exp()
