"""The mass of a window on three letters: for each count of the first, some tails of the second's share of the rest.

The types with one count of the first letter are a *section*. docs/methods/structure.md proves the recurrences.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise, product
from operator import sub
from typing import TypeAlias

from flint import arb
from gmpy2 import mpq

from exactprob.arithmetic import Ball, common_denominator, working_bits
from exactprob.engines.count_ranges import capacities
from exactprob.engines.scales import count_probability, two_letters
from exactprob.engines.strides import Path, Stride, Weights, gain_ratio, marginal_ratio
from exactprob.engines.weights import whole_weights
from exactprob.geometry import Row, Vector
from exactprob.inversion.meter import Meter
from exactprob.model import Problem, Sampling
from exactprob.model.lines import Bowl, Interval, Line, common, first, flipped
from exactprob.model.problem import reachable

TwoLetterMass: TypeAlias = Callable[[Problem], Ball]
"""Encloses the window of a problem on two letters."""

FAR = 2000
"""A tail that is further than this from the last one is found anew."""
LOST_BITS = 40
"""So is one that has lost this much of its accuracy."""
_BATCH = 64
STRIDE = 24
"""About how many sections a stride has."""
FEWEST_PERIODS = 40
"""So many repay the work of multiplying out their strides."""
_LONGEST_PERIOD = 5000
_LONGEST_STRETCH = 1 << 20


class Sections:
    """The counts of the second letter that are in the window, or else that are `outside` it, section by section.

    Requires convex or concave sums. The problem need not be in lowest terms.
    """

    def __init__(self, problem: Problem, *, outside: bool) -> None:
        self.problem, self.outside, N = problem, outside, problem.N
        self._room = capacities(problem)
        self.support = reachable(N, [(0, room) for room in self._room])[0]
        """The counts of the first letter that the prior allows."""
        bounds = problem.bounds or ((0, N),) * 3
        self._bounds = [(max(lo, 0), min(hi, room)) for (lo, hi), room in zip(bounds, self._room)]
        self._bounded = reachable(N, self._bounds)[0]
        self._rows = [row for row in problem.rows if row.g[1] != row.g[2]]
        for (own, other, _), least, most in (row for row in problem.rows if row not in self._rows):
            start, end = _solved(own - other, least - other * N, most - other * N)
            self._bounded = max(self._bounded[0], start), min(self._bounded[1], end)
        if any(lo > hi for lo, hi in self._bounds):
            self._bounded = 0, -1
        self._bowls = [(bowl, self._cut_by(bowl)) for bowl in map(Bowl, problem.sums)]

    def _line(self, i: int) -> Line:
        left = self.problem.N - i
        return lambda j: (i, j, left - j)

    def _within_bounds(self, i: int) -> Interval:
        left, (_, second, third) = self.problem.N - i, self._bounds
        return max(second[0], left - third[1]), min(second[1], left - third[0])

    def _cut_by(self, bowl: Bowl) -> Interval:
        """The sections that meet a hollow. The deepest T of a section is again a bowl, as an infimal convolution."""
        across, along = Bowl(bowl.condition), Bowl(bowl.condition)

        def deepest(i: int) -> Vector:
            return self._line(i)(along.deepest(self._line(i), *self._within_bounds(i)))

        widest = len(bowl.condition.cuts) - 1 if bowl.convex else 0
        lo, hi = self._bounded
        return (across.hollow(widest, deepest, lo, hi) if lo <= hi else None) or (0, -1)

    def extent(self) -> Interval:
        """Every section that may hold a type."""
        if self.outside:
            return self.support
        limits = [self._bounded, *(cut for bowl, cut in self._bowls if not bowl.rim)]
        return max(lo for lo, _ in limits), min(hi for _, hi in limits)

    def possible(self, i: int) -> Interval:
        """The counts of the second letter that the prior allows."""
        left = self.problem.N - i
        return max(left - self._room[2], 0), min(self._room[1], left)

    def _ends(self, i: int) -> Interval:
        """The least and the most that the bounds and the rows leave to the second letter. They may cross."""
        lo, hi = self._within_bounds(i)
        for (a, b, c), least, most in self._rows:
            known = a * i + c * (self.problem.N - i)
            start, end = _solved(b - c, least - known, most - known)
            lo, hi = max(lo, start), min(hi, end)
        return lo, hi

    def drifts(self, sections: range) -> tuple[int, ...] | None:
        """How far each end moves at each step, if all move evenly and leave the same edges. Requires whole periods.

        Each end is then convex or concave, so it is linear if its first step is its mean step. And two linear
        ends that compare alike in the first section and the last do so throughout.
        """
        start, second, last = ((*self._ends(i), *self.possible(i)) for i in (sections[0], sections[1], sections[-1]))
        drifts = tuple(map(sub, second, start))
        even = all(end + drift * (len(sections) - 1) == later for end, drift, later in zip(start, drifts, last))
        sides = {(i < self._bounded[0], i > self._bounded[1]) for i in (sections[0], sections[-1])}
        shapes = {(lo <= hi, lo > least, hi < most) for lo, hi, least, most in (start, last)}
        return drifts if even and len(sides) == len(shapes) == 1 else None

    def _inside(self, i: int) -> list[Interval]:
        if not self._bounded[0] <= i <= self._bounded[1]:
            return []
        lo, hi = self._within_bounds(i)
        least, most = self._ends(i)
        found = [(least, most)] if least <= most else []
        for bowl, (start, end) in self._bowls:
            if found and start <= i <= end:
                found = common(found, bowl.intervals(self._line(i), lo, hi))
            elif not bowl.rim:
                return []
        return found

    def at(self, i: int) -> list[Interval]:
        inside = self._inside(i)
        if not self.outside:
            return inside
        return flipped(True, [end for lo, hi in inside for end in (lo, hi + 1)], *self.possible(i))

    def edges(self, i: int) -> tuple[int, list[tuple[int, int]]]:
        """The chance of a section's intervals, given the section: a whole number, and tails from j on, with signs."""
        least, most = self.possible(i)
        ends = [end for lo, hi in self.at(i) for end in ((lo, 1), (hi + 1, -1))]
        return sum(sign for j, sign in ends if j <= least), [(j, sign) for j, sign in ends if least < j <= most]


def _solved(slope: int, lo: int, hi: int) -> Interval:
    """The whole t with lo <= slope·t <= hi. The ends may cross. Requires a slope other than 0."""
    return (-(-lo // slope), hi // slope) if slope > 0 else _solved(-slope, -hi, -lo)


def period_of(problem: Problem) -> int | None:
    """After how many sections, a stride at least, the edges repeat their steps. None if that is long, or for sums."""
    slopes = (mpq(a - c, b - c) for (a, b, c), _, _ in problem.rows if b != c)
    least = common_denominator(slopes)
    return None if problem.sums or least > _LONGEST_PERIOD else -(-STRIDE // least) * least


def _whole(problem: Problem) -> Weights:
    (a, b, c), step = whole_weights(problem)
    return a, b, c, step


class _Race:
    """The chance that the second letter comes j times before the third comes m times, as `whole` + `part`.

    `gain` is the chance of those counts in j + m draws of the two, over j + m. One more for j takes m·gain from the
    chance, and one more for m adds j·gain.
    """

    def __init__(self, problem: Problem, tail: TwoLetterMass, meter: Meter) -> None:
        self._problem, self._tail, self._meter = problem, tail, meter
        self._weights = _whole(problem)
        self._place: Interval | None = None

    def _start(self, j: int, m: int) -> None:
        sampling, (_, b, c) = self._problem.sampling, self._problem.weights
        draws = j + m - 1
        above = j * (b + c) > draws * b
        side = Row((0, 1), j, draws) if above else Row((0, 1), 0, j - 1)
        rarer = self._tail(two_letters(sampling, c, b, draws)._replace(rows=(side,))).plain()
        self.whole, self.part = (0, rarer) if above else (1, -rarer)
        self.gain = count_probability(sampling, b, c, j + m, j).ball(working_bits()) / (j + m)
        self._tolerance = (self.part.rad() / self.gain + arb(2) ** -working_bits()) * 2**LOST_BITS
        self._place = j, m

    def move(self, to_j: int, to_m: int) -> None:
        """Requires counts of at least 1 that an urn can supply."""
        j, m = self._place or (-FAR, 0)
        if (distance := abs(to_j - j) + abs(to_m - m)) > FAR:
            self._start(to_j, to_m)
            return
        (_, b, c, _), part, gain = self._weights, self.part, self.gain
        if distance > _BATCH:
            self._meter.spend(3 * distance)
        while j < to_j:
            rise, fall = gain_ratio(self._weights, b, j, j + m)
            part, gain, j = part - gain * m, gain * rise / fall, j + 1
        while m < to_m:
            rise, fall = gain_ratio(self._weights, c, m, j + m)
            part, gain, m = part + gain * j, gain * rise / fall, m + 1
        while j > to_j:
            j -= 1
            rise, fall = gain_ratio(self._weights, b, j, j + m)
            gain = gain * fall / rise
            part += gain * m
        while m > to_m:
            m -= 1
            rise, fall = gain_ratio(self._weights, c, m, j + m)
            gain = gain * fall / rise
            part -= gain * j
        self._arrive(j, m, part, gain)

    def leap(self, j: int, m: int, growth: arb, change: arb) -> None:
        """Move to (j, m), given the gain there and the change of the chance, both over the gain here."""
        self._arrive(j, m, self.part + self.gain * change, self.gain * growth)

    def _arrive(self, j: int, m: int, part: arb, gain: arb) -> None:
        self._place, self.part, self.gain = (j, m), part, gain
        if part.rad() > gain * self._tolerance:
            self._start(j, m)


def log_concave(problem: Problem) -> bool:
    """Whether the ratio of each mass of the first letter's count to the one before never rises."""
    lead, *others = problem.weights
    return problem.sampling != Sampling.DIRICHLET or min(lead, sum(others)) >= 1


class _Walk:
    """The sections from `start` to `end`, one way. `rest` bounds the mass of those not yet visited."""

    def __init__(self, problem: Problem, outside: bool, steps: range, new_race: Callable[[], _Race]) -> None:
        self._sections, self._steps, self._new_race = Sections(problem, outside=outside), steps, new_race
        self._races: list[_Race] = []
        self._weights, self._ahead = _whole(problem), self._masses()
        lead, *others = problem.weights
        self._chance = count_probability(problem.sampling, lead, sum(others), problem.N, steps.start).ball(
            working_bits()
        )
        self.rest = arb(1)

    def _races_at(self, i: int) -> tuple[int, list[tuple[_Race, int]]]:
        """`Sections.edges`, with a race moved to each edge."""
        whole, edges = self._sections.edges(i)
        self._races += (self._new_race() for _ in edges[len(self._races) :])
        for race, (j, _) in zip(self._races, edges):
            race.move(j, self._sections.problem.N - i - j + 1)
        return whole, [(race, sign) for race, (_, sign) in zip(self._races, edges)]

    def _stepped(self, count: int) -> Iterator[arb]:
        """The mass of each of so many sections."""
        for i in self._steps[:count]:
            mass = self._chance * _share(*self._races_at(i))
            self._steps = self._steps[1:]
            if self._steps:
                top, bottom = marginal_ratio(self._weights, self._sections.problem.N, i, self._steps.step)
                self._chance = self._chance * top / bottom
            yield mass

    def _regular_periods(self, period: int) -> int:
        """How many periods lie ahead in which, and just past which, the same edges move evenly. Too few count as 0."""
        steps = self._steps[:_LONGEST_STRETCH]

        def drifts(residue: int, periods: int) -> tuple[int, ...] | None:
            return self._sections.drifts(steps[residue::period][: periods + 1])

        # One residue finds the next corner, which the others may meet a little sooner.
        periods = first(lambda count: not drifts(0, count), 1, len(steps) // period - 1, 1) - 3
        if periods < FEWEST_PERIODS or not (shared := drifts(0, periods)):
            return 0
        return periods if all(drifts(residue, periods) == shared for residue in range(period)) else 0

    def _strides(self, period: int) -> list[Stride]:
        """Those of the next period. There are none unless all its sections have their edges alike."""
        found = [self._sections.edges(i) for i in self._steps[: period + 1]]
        if len({(whole, *(sign for _, sign in edges)) for whole, edges in found}) > 1:
            return []
        places = list(zip(*([j for j, _ in edges] for _, edges in found)))
        count, strides = period // STRIDE, []
        for start, end in pairwise(period * k // count for k in range(count + 1)):
            paths = [Path(each[start : end + 1], each[-1] - each[0]) for each in places]
            strides.append(Stride(self._weights, self._sections.problem.N, self._steps[start:end], period, paths))
        return strides

    def _strided(self, period: int) -> Iterator[arb]:
        """The mass of each stride up to the next corner."""
        if not (periods := self._regular_periods(period)):
            return
        whole, races = self._races_at(self._steps.start)
        for t, stride in product(range(periods), self._strides(period)):
            self._steps = self._steps[stride.length :]
            onward, chances = stride.marginal.at(t)
            mass = chances * _share(whole, races)
            for (race, sign), path, (moves, changes) in zip(races, stride.paths, stride.edges):
                mass += sign * race.gain * changes.at(t)[0]
                j = path.places[-1] + t * path.drift
                race.leap(j, self._sections.problem.N - self._steps.start - j + 1, *moves.at(t))
            mass, self._chance = mass * self._chance, self._chance * onward
            yield mass

    def _masses(self) -> Iterator[arb]:
        """Those of all sections, in strides where that is possible. The walk stands just past each as it comes."""
        period = period_of(self._sections.problem)
        while self._steps:
            if period:
                yield from self._strided(period)
            yield from self._stepped(4 * (period or _BATCH))

    def advance(self) -> arb:
        """The mass of some more sections."""
        problem = self._sections.problem
        mass = sum(islice(self._ahead, _BATCH), arb(0))
        if not self._steps:
            self.rest = arb(0)
        elif log_concave(problem):
            top, bottom = marginal_ratio(
                self._weights, problem.N, self._steps.start - self._steps.step, self._steps.step
            )
            if top < bottom:
                self.rest = (self._chance * bottom / (bottom - top)).upper()
        return mass


def _share(whole: int, races: Sequence[tuple[_Race, int]]) -> arb | int:
    """The whole numbers are added first, so that they cancel exactly."""
    part: arb | int = 0
    for race, sign in races:
        whole += sign * race.whole
        part = part + race.part if sign > 0 else part - race.part
    return part + whole


def summed(problem: Problem, start: int, bits: int, tail: TwoLetterMass, meter: Meter, *, outside: bool) -> arb:
    """Enclose the mass of the window or of its outside, by walking both ways from any `start`.

    Bound: past a section where the marginal falls by the ratio r < 1, a log-concave one has at most 1/(1 - r) times
    its next mass left. The walks stop when that is under 2^-bits of the sum.
    """
    lo, hi = Sections(problem, outside=outside).extent()
    start = min(max(start, lo), hi)
    ways = (range(start, hi + 1), range(start - 1, lo - 1, -1)) if lo <= hi else ()
    walks = [_Walk(problem, outside, steps, lambda: _Race(problem, tail, meter)) for steps in ways if steps]
    mass = arb(0)
    while walks and (walk := max(walks, key=lambda walk: walk.rest)).rest * 2**bits > mass.mid().max(0):
        meter.spend(20 * _BATCH)
        mass += walk.advance()
    return mass + sum((walk.rest for walk in walks), arb(0)).union(0)
