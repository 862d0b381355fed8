"""Choosing which side of a condition to sum, what to leave out, and at what precision."""

import math
import sys
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from gmpy2 import mpq

from exactprob.arithmetic import common_denominator, size
from exactprob.caching import cached_property
from exactprob.geometry import rounded_shares
from exactprob.model import extreme_sums
from exactprob.model.conditions import SumCondition
from exactprob.model.terms import Curvature
from exactprob.prices import CALL, START, STEP, Work, ball_work, gcd_work
from exactprob.separable.enclosure import Shortfall
from exactprob.separable.keys import Keys
from exactprob.separable.plans.duals import Dual, dual, on_samples, reach, sampled, settled, surprisals
from exactprob.separable.plans.sizes import IMPORT, Effort, Letter, Tasks, binned, halves, table_sizes, unbinned
from exactprob.separable.question import Chernoff, Question, Route, RunPlan, Tilt, sides

_QUICK: Work = 100 * START
"""No search for a better plan pays for itself below this."""
_BISECTIONS = 14
_CHERNOFF_SLACK = 16
"""About how many bits Chernoff's bound is above the probability itself."""
_OVERRUN = 20
_VAST: Work = 10**8 * START
"""A lower bound past this needs no closer look."""
_LOG_2 = math.log(2)


class Shape(NamedTuple):
    """A run before its precision is chosen."""

    windows: tuple[range, ...]
    keys: Dual
    order: tuple[int, ...]
    left: int
    tasks: Tasks | None
    """None if no type seems to count."""
    spread: bool = False
    """Whether the keys are so widely spread that many sums would seem to tie in arrays."""


class Priced(NamedTuple):
    plan: RunPlan
    effort: Effort


def _tilt(found: Dual) -> Tilt:
    return Tilt(mpq(found.total), tuple(map(mpq, found.rows)))


def _coarse_tilt(found: Dual, top: int) -> Tilt:
    """With no low bits, so that keys which rise in equal steps still do when cut down to fit, and their sums merge."""
    unit = 1 << max(int(top - found.least).bit_length() - 30, 0)
    return Tilt(round(found.total / unit) * unit, tuple(round(slope / unit) * unit for slope in found.rows))


def _tail_nats(nats: float, freedom: int) -> float:
    """About -log P(χ²/2 >= nats), with so many degrees of freedom."""
    shape = max(freedom, 1) / 2
    if nats <= shape:
        return 1.0
    return max(nats - (shape - 1) * math.log(nats) + math.lgamma(shape), 1.0)


class SidePlanner:
    """Plans for one side of a condition, which is bounded above in its keys."""

    def __init__(self, keys: Keys, side: SumCondition, likeliest: Sequence[int]) -> None:
        self.keys, self.side, self.question, self.likeliest = keys, side, keys.question, likeliest
        self.top = max(keys.edge(cut).high for cut in side.cuts)
        self._surprisals = surprisals(self.question)

    def _keys(self, x: int, counts: list[int]) -> list[float]:
        return list(map(float, self.keys.of(x, counts)))

    def _steps(self, found: Dual) -> list[int]:
        """For exact keys, some small differences between their sums at one total, which a few counts show."""
        if not self.keys.exact:
            return []
        rises = []
        for x, (n, counts) in enumerate(zip(found.counts, self.question.ranges)):
            near = self.keys.of(x, range(max(n - 1, counts.start), min(n + 3, counts.stop)))
            rises += [after - before for before, after in pairwise(near)]
        return [higher - lower for lower, higher in pairwise(sorted(set(rises)))]

    def _letter(self, x: int, width: int, bins: tuple[float, ...]) -> Letter:
        g = tuple(row.g[x] for row in self.question.rows)
        return Letter(width, bins, g, (self.keys.terms[x], g))

    def _shape(self, ranges: Sequence[range], centres: Sequence[int]) -> Shape:
        question = self.question
        found = dual(question, self._keys, ranges, centres)
        cap = self.top - found.least
        windows = tuple(reach(samples, cap) for samples in found.tilted)
        draws = question.N - sum(window[0] for window in windows)
        if cap <= 0 or draws < 0:
            return Shape(windows, found, tuple(range(len(windows))), 1, None)
        letters = [
            self._letter(x, len(window), binned(samples, window, cap))
            for x, (samples, window) in enumerate(zip(found.tilted, windows))
        ]
        left, right = halves(letters)
        probes = float(len(self.side.cuts))
        for row in question.rows:
            g, lo, hi = row.on(range(len(windows)), [window[0] for window in windows])
            least, most = extreme_sums(draws, g, [len(window) - 1 for window in windows])
            probes *= max(min(hi, most) - max(lo, least) + 1, 1)
        steps = self._steps(found)
        distinct = cap / math.gcd(*steps) + 1 if steps else math.inf
        sizes = (table_sizes([letters[x] for x in half], draws, distinct) for half in (left, right))
        places = {x: place for place, x in enumerate(left + right)}
        order = tuple(places[x] for x in range(len(letters)))
        return Shape(
            windows,
            found,
            order,
            len(left),
            Tasks(next(sizes), next(sizes), probes),
            min(steps, default=cap) < cap / 2**40,
        )

    @cached_property
    def whole(self) -> Shape:
        """With nothing left out."""
        return self._shape(self.question.ranges, self.likeliest)

    @cached_property
    def _is_vast(self) -> bool:
        """Whether the counts within a deviation of the likeliest are already too many, so that no truncation helps.

        That says nothing of a side far from the likeliest type, where the counts that matter may be few. With several
        rows that type is found only roughly, so the deepest of such a side stands in for it.
        """
        deepest = self.whole.keys
        is_far = 2 * (self.top - deepest.least) < self.keys.at(self.likeliest) - deepest.least
        if not self.whole.tasks or (is_far and len(self.question.rows) < 2):
            return False
        centres = deepest.counts if is_far else self.likeliest
        letters = []
        for x, (n, counts, window) in enumerate(zip(centres, self.question.ranges, self.whole.windows)):
            deviation = math.isqrt(max(min(n - counts.start, counts.stop - n), 0))
            width = min(2 * deviation + 1, len(window))
            letters.append(self._letter(x, width, unbinned(width)))
        distinct = 1 if self.keys.exact else math.inf
        left, right = (table_sizes([letters[x] for x in half], self.question.N, distinct) for half in halves(letters))
        return Tasks(left, right, 1).by_arrays(_CHERNOFF_SLACK).seconds > _VAST

    @cached_property
    def _prior(self) -> Dual:
        return dual(self.question, self._surprisals, self.question.ranges, self.likeliest)

    @cached_property
    def _masses(self) -> Dual:
        return self._masses_in(self.whole)

    def _masses_in(self, shape: Shape) -> Dual:
        return dual(self.question, self._surprisals, shape.windows, self.likeliest)

    @cached_property
    def _chernoff(self) -> tuple[float, Dual]:
        """The θ at which the likeliest type under the masses times exp(-θ·keys) is about at the top."""
        question, theta = self.question, 0.0

        def solve(centres: Sequence[int]) -> Dual:
            nonlocal theta
            costs, keys = (sampled(each, question.ranges, centres) for each in (self._surprisals, self._keys))

            def at(theta: float) -> Dual:
                both = [[(n, u + theta * v) for (n, u), (_, v) in zip(*each)] for each in zip(costs, keys)]
                found = on_samples(question, both)
                return found._replace(least=found.least - theta * self.top)

            def is_above(found: Dual) -> bool:
                return self.keys.at(found.counts) > self.top

            theta, best = 0.0, at(0.0)
            if is_above(best):
                spread = max(value for samples in self.whole.keys.tilted for _, value in samples) + 1
                low, high = 1 / (1000 * spread), 1e4 * question.N / spread
                for _ in range(_BISECTIONS):
                    middle = math.sqrt(low) * math.sqrt(high)
                    found = at(middle)
                    low, high = (middle, high) if is_above(found) else (low, middle)
                    if found.least > best.least:
                        theta, best = middle, found
            return best

        found = settled(solve, self.likeliest)
        return theta, found

    def own_bits(self) -> float:
        """About -log2 of the side's probability, given the rows."""
        if self._is_vast:
            return 0
        return max(self._chernoff[1].least - self._prior.least, 0) / _LOG_2 + 4

    def beyond_bits(self) -> float | None:
        """About -log2 of the probability that a convex side leaves out, if the end of some window shows it."""
        if not self.whole.tasks:
            return 0.0
        ends = [
            samples[end][1]
            for samples, window, whole in zip(self._masses.tilted, self.whole.windows, self.question.ranges)
            for end in (0, -1)
            if window[end] != whole[end]
        ]
        freedom = len(self.question.weights) - 1 - len(self.question.rows)
        return _tail_nats(min(ends), freedom) / _LOG_2 if ends else None

    def _counts_seen(self, shape: Shape, *, everywhere: bool) -> float:
        ranges = self.question.ranges if everywhere or not self.keys.convex else shape.windows
        return float(sum(counts.stop - counts.start for counts in ranges))

    def _priced(self, shape: Shape, masses: Dual, chernoff: Chernoff | None, goal: float | None) -> Priced:
        """`goal` is the bits wanted, of the mass of all types in the windows. None asks for exact masses."""
        question, bits, arrays = self.question, None, False
        counts = self._counts_seen(shape, everywhere=chernoff is not None)
        effort = Effort(0.0, 0.0, 0.0)
        if goal is not None:
            entries = sum(size.made for size in shape.tasks.left + shape.tasks.right) if shape.tasks else 1
            bits = math.ceil(goal + math.log2(min(entries, 1e30)) + 3 + 8 * len(question.rows))
        if shape.tasks and bits and shape.spread:
            effort = shape.tasks.by_lists(bits)
        elif shape.tasks and bits:
            effort, by_arrays = shape.tasks.by_lists(bits), shape.tasks.by_arrays(bits)
            # The estimate is the same in every process. The choice, which changes no digit, need not be: a third of
            # the import is charged to this run, since p-values come in threes.
            arrays = by_arrays.seconds + (0 if "numpy" in sys.modules else IMPORT / 3) < effort.seconds
            effort = min(effort, by_arrays)
        elif shape.tasks:
            factor_bits = math.log2(question.N + 1) + size(common_denominator(question.weights) * sum(question.weights))
            effort = shape.tasks.by_lists(factor_bits * max(map(len, shape.windows)))
            effort = effort._replace(seconds=effort.seconds + len(shape.windows) * gcd_work(factor_bits * question.N))
        seconds = effort.seconds + 10 * START + counts * (8 * CALL + 4 * ball_work(bits or 0))
        seconds += len(shape.windows) * sum(map(len, shape.windows)) * STEP
        margins = (2 + len(window) // 64 for window in shape.windows)
        guesses = tuple(range(window.start - by, window.stop + by) for window, by in zip(shape.windows, margins))
        most = int(min(_OVERRUN * (effort.entries + counts) + 10**7, 1e18))
        plan = RunPlan(
            guesses,
            _coarse_tilt(shape.keys, self.top),
            _tilt(masses),
            chernoff,
            shape.order,
            shape.left,
            bits,
            arrays,
            most,
        )
        return Priced(plan, Effort(seconds, effort.bytes + 400 * counts, effort.entries))

    def plan(self, goal: float | None, *, relative: bool) -> Priced:
        """The cheaper of the runs with and without Chernoff's bound. `relative` is to the side's own probability."""
        whole = self._priced(self.whole, self._masses, None, goal)
        good_enough = 10 * _QUICK if self.keys.convex and not relative else _QUICK / 2
        if goal is None or whole.effort.seconds < good_enough or self._is_vast:
            return whole
        theta, found = self._chernoff
        depth = math.ceil(goal) + _CHERNOFF_SLACK + 8 * len(self.question.rows)
        shape = self._shape([reach(samples, depth * _LOG_2) for samples in found.tilted], found.counts)
        masses = self._masses_in(shape)
        if relative:
            whole = self._priced(
                self.whole, self._masses, None, goal + max(found.least - self._masses.least, 0) / _LOG_2
            )
            goal += max(found.least - masses.least, 0) / _LOG_2
        truncated = self._priced(shape, masses, Chernoff(mpq(theta), _tilt(found), depth), goal)
        return min(whole, truncated, key=lambda priced: priced.effort.seconds)


class Planner:
    """Routes for one question. It keeps the keys, which the runs use too."""

    def __init__(self, question: Question) -> None:
        self.question = question
        self._keys: dict[int, Keys] = {}
        self._sides: dict[tuple[int, int], SidePlanner | None] = {}
        self._routes: dict[tuple[int | None, Shortfall], tuple[Route, Effort]] = {}
        self.likeliest = rounded_shares(question.weights, question.N)
        if question.rows or not all(n in counts for n, counts in zip(self.likeliest, question.ranges)):
            self.likeliest = dual(question, surprisals(question), question.ranges, self.likeliest).counts

    def keys(self, sign: int) -> Keys:
        if sign not in self._keys:
            self._keys[sign] = Keys(self.question, sign)
        return self._keys[sign]

    def _side(self, segment: int, sign: int) -> SidePlanner | None:
        if (segment, sign) not in self._sides:
            side = sides(self.question.condition, segment)[sign < 0]
            self._sides[segment, sign] = SidePlanner(self.keys(sign), side, self.likeliest) if side.cuts else None
        return self._sides[segment, sign]

    @cached_property
    def _typical(self) -> int:
        """The segment that holds the likeliest type."""
        keys = self.keys(1)
        key = keys.at(self.likeliest)
        return sum(keys.edge(cut).high < key for cut in self.question.condition.cuts)

    def _segments(self) -> Iterator[int]:
        """The segments to leave out: first one that leaves a convex set, whose sum needs no truncation."""
        curvature, last = self.question.condition.curvature, len(self.question.condition.cuts)
        if curvature in (Curvature.CONVEX, Curvature.CONCAVE):
            yield last if curvature == Curvature.CONVEX else 0
        yield self._typical
        yield from range(last + 1) if last <= 4 else (0, last)

    def _route(self, segment: int, goal: int | None, shortfall: Shortfall) -> tuple[Route, Effort]:
        """A side that holds the likeliest type is large, so what it leaves out may be tiny, and takes more bits."""
        plans: list[Priced | None] = []
        for sign in (1, -1):
            side = self._side(segment, sign)
            if side is None:
                plans.append(None)
            elif goal is None:
                plans.append(side.plan(None, relative=False))
            elif segment == self._typical:
                plans.append(side.plan(goal + max(shortfall.direct, 4), relative=True))
            else:
                wanted = shortfall.of_both or self.question.condition.holds_past(segment)
                beyond = self._beyond_bits(side) if wanted else 0
                plans.append(side.plan(goal + max(shortfall.indirect, beyond), relative=False))
        efforts = [priced.effort for priced in plans if priced]
        lower, upper = (priced and priced.plan for priced in plans)
        return Route(segment, lower, upper), Effort(*map(sum, zip(*efforts)))

    def _beyond_bits(self, side: SidePlanner) -> float:
        curved = side.keys.convex and side.side.curvature != Curvature.LINEAR
        if curved and (bits := side.beyond_bits()) is not None:
            return bits
        tails = (self._side(self._typical, sign) for sign in (1, -1))
        return min(tail.own_bits() for tail in tails if tail)

    def route(self, goal: int | None, shortfall: Shortfall) -> tuple[Route, Effort]:
        """The cheapest. Each run that could not tell its answer from 0 counts against another of its kind."""
        if (goal, shortfall) not in self._routes:
            options = []
            for segment in dict.fromkeys(self._segments()):
                route, effort = self._route(segment, goal, shortfall)
                subtracts = (
                    segment != self._typical if shortfall.of_both else self.question.condition.holds_past(segment)
                )
                handicap = 10 if subtracts else 3
                options.append((effort.seconds * handicap**shortfall.failures, route, effort))
                if not shortfall.failures and effort.seconds < (50 if len(options) == 1 else 2) * _QUICK:
                    break
            if shortfall.failures:
                route, effort = self.route(None, Shortfall(False))
                options.append((effort.seconds, route, effort))
            self._routes[goal, shortfall] = min(options, key=lambda option: option[0])[1:]
        return self._routes[goal, shortfall]
