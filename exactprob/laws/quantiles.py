"""The least value t that a statistic takes with P(T <= t) >= p, given the window. Ties with p are exact."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import cache, reduce
from itertools import count
from random import Random
from typing import NamedTuple

from flint import arb
from gmpy2 import gcd, lcm, mpq

from exactprob import budget
from exactprob.arithmetic import Value, dyadic, is_rational, precision, to_arb, total
from exactprob.arithmetic.formula import LEAST_BITS
from exactprob.engines import Cost
from exactprob.engines.alike import Alike
from exactprob.errors import InputError
from exactprob.geometry import dot
from exactprob.laws.conditioned import ConditionedLaw
from exactprob.laws.listing import added
from exactprob.model import Event, Extreme, LetterSum, Linear, Sampling, Statistic, pieces
from exactprob.model.comparisons import Solver
from exactprob.model.events import EVERYTHING, Indicator, Unbounded
from exactprob.model.lines import first
from exactprob.model.statistics import Affine, Constant, Function, Scalar
from exactprob.model.terms import Term
from exactprob.prices import START

_BITS = 80
_SPARE_BITS = 32
"""Beyond those that tell the points of a grid apart."""
_SECANTS = 10
"""After so many probes, every other one halves the bracket."""
_MOST_SCANNED = 100_000
_PROBE = 30 * START
"""What a probe costs beside its sum."""
QUICK_LISTING = 2000 * START
"""A listing this short is not worth avoiding."""


def term_bound(term: Term, lo: int, hi: int) -> arb:
    """A bound on |f| from lo to hi. A convex or concave f lies between its chord and its first secant."""
    if not term.curvature or hi - lo < 2:
        return reduce(arb.max, (value.abs_upper() for value in term.balls(range(lo, hi + 1))))
    start, second, last = term.balls([lo, lo + 1, hi])
    return (abs(start) + abs(second - start) * (hi - lo)).max(abs(last)).upper()


class Grid(NamedTuple):
    """A statistic is at most `bound` in size and, unless the step is None, a whole multiple of the step."""

    step: mpq | None
    bound: mpq


def _common_step(steps: Iterable[mpq | None]) -> mpq | None:
    known = [step for step in steps if step != 0]
    rationals = [step for step in known if step is not None]
    if len(rationals) < len(known):
        return None
    return mpq(gcd(0, *(step.numerator for step in rationals)), lcm(1, *(step.denominator for step in rationals)))


def _constant_grid(value: Scalar) -> Grid:
    if isinstance(value, Value):
        return Grid(None, dyadic(value.ball(_BITS).abs_upper()))
    return Grid(abs(value), abs(value))


def _sum_grid(grids: Sequence[Grid]) -> Grid:
    return Grid(_common_step(grid.step for grid in grids), sum(grid.bound for grid in grids))


def _product_grid(grids: Sequence[Grid]) -> Grid:
    steps = [grid.step for grid in grids if grid.step is not None]
    return Grid(math.prod(steps) if len(steps) == len(grids) else None, math.prod(grid.bound for grid in grids))


def _letter_sum_grid(statistic: LetterSum, capacities: Sequence[int], copies: int = 1) -> Grid | None:
    letters = set(zip(statistic.terms, capacities))
    if sum(most for term, most in letters if not term.curvature) > _MOST_SCANNED:
        return None
    with precision(_BITS):
        grids = {
            (term, most): Grid(mpq(1, term.unit) if term.unit else None, copies * dyadic(term_bound(term, 0, most)))
            for term, most in letters
        }
    terms = _sum_grid([grids[letter] for letter in zip(statistic.terms, capacities)])
    offset = statistic.offset.rational()
    shift = _constant_grid(statistic.offset.value() if offset is None else offset)
    return _sum_grid([_product_grid([terms, _constant_grid(statistic.factor)]), shift])


def grid_of(statistic: Statistic, law: ConditionedLaw) -> Grid | None:
    match statistic:
        case Constant(value=value):
            return _constant_grid(value)
        case Linear(g=g):
            step = _common_step(mpq(value) / law.N for value in g) if is_rational(g) else None
            return Grid(step, max(_constant_grid(value).bound for value in g))
        case Extreme():
            return Grid(mpq(1, law.N), mpq(1))
        case Indicator():
            return Grid(mpq(1), mpq(1))
        case LetterSum() if copies := law.setting.prior.components[0].copies:
            return _letter_sum_grid(statistic, [law.N], *copies)
        case LetterSum():
            capacities = zip(*(component.capacities(law.N) for component in law.setting.prior.possible))
            return _letter_sum_grid(statistic, list(map(max, capacities)))
        case Affine(inner=inner, scale=scale, shift=shift) if grid := grid_of(inner, law):
            return _sum_grid([_product_grid([grid, _constant_grid(scale)]), _constant_grid(shift)])
        case Function(name="+" | "max" | "abs", args=args):
            grids = [grid for arg in args if (grid := grid_of(arg, law))]
            return _sum_grid(grids) if len(grids) == len(args) else None
    return None


def quantile(law: ConditionedLaw, statistic: Statistic, p: Value) -> Value:
    if not 0 <= p <= 1:
        raise InputError(f"a quantile needs a probability from 0 to 1, not {p.decimal(6)}; for 95%, write 0.95")
    law.refuse_if_empty()
    match statistic:
        case Affine(inner=inner, scale=scale, shift=shift) if scale > 0:
            return quantile(law, inner, p) * scale + shift
        case Function(name="exp", args=(inner,)):
            return quantile(law, inner, p).exp()
        case Function(name="^", args=(inner, Constant(value=power))) if power > 0 and _is_nonnegative(law, inner):
            return quantile(law, inner, p) ** power
    search = _Search(law, statistic, p)
    if isinstance(statistic, Unbounded):
        if not search.reaches(statistic.infinite.complement()):
            raise InputError(f"this quantile of {statistic.text} is infinite")
        statistic = statistic.finite
    grid = grid_of(statistic, law)
    if grid and search.is_planned(grid.bound / 3):
        if grid.step is not None:
            return Value.of(search.on_grid(grid.step or mpq(1), grid.bound))
        listing = Cost(math.inf) if law.setting.prior.components[0].copies else law.listing_cost(statistic)
        if listing.seconds > QUICK_LISTING:
            return search.enclosed(grid.bound, listing)
    return search.by_listing()


def _is_nonnegative(law: ConditionedLaw, statistic: Statistic) -> bool:
    return law.excludes(Solver(law.N).compare(statistic, "<", Value.of(0)))


class _Search:
    def __init__(self, law: ConditionedLaw, statistic: Statistic, p: Value) -> None:
        self.law, self.statistic, self.p = law, statistic, p
        self.bits = _BITS
        """Those of a probe's first enclosure. A probe that they leave undecided gets more."""

    def at_most(self, t: mpq) -> Event:
        return Solver(self.law.N).compare(self.statistic, "<=", Value.of(t))

    def is_planned(self, t: mpq) -> bool:
        """Whether the engines give P(T <= t), at a level that stands for any other."""
        return all(piece.planned for piece in pieces(self.law.event & self.at_most(t), self.law.N))

    @budget.search()
    def reaches(self, event: Event) -> bool:
        """Whether the event is possible, and has probability at least p."""
        law, p = self.law, self.p
        if p == 0 or p == 1:
            return law.excludes(event.complement()) if p else not law.excludes(event)
        gap = (law.conditional(event) - p).ball(self.bits)
        if gap > 0 or gap < 0:
            return gap > 0
        # Mirror images share their sums, so in this form a median on a tie cancels at any N.
        return law.mass(event) * (1 - p) >= law.mass(event.complement()) * p

    def _distance(self, t: mpq) -> arb:
        """From p to P(T <= t) on the normal scale, where a sum's CDF is nearly straight. It only guides the search."""
        return _normal_score(self.law.conditional(self.at_most(t)), self.bits) - _normal_score(self.p, _BITS)

    def _first_probes(self, step: mpq, size: int) -> list[int]:
        """For a mean, its value under the prior and a point about a standard deviation away."""
        if not isinstance(self.statistic, Linear) or not 0 < self.p < 1:
            return []
        mean = Value.of(sum(p * value for p, value in zip(self.law.setting.prior.one_draw, self.statistic.g)))
        centre = int(dyadic((mean / step).ball(_BITS + size.bit_length())))
        return [centre, centre + size // math.isqrt(16 * self.law.N) + 1]

    def _unlisted_mean(self) -> mpq | None:
        """About the prior mean of a letter sum on a die whose faces are not listed."""
        if not isinstance(statistic := self.statistic, LetterSum):
            return None
        N, (faces,) = self.law.N, self.law.setting.prior.components[0].copies
        alike = Alike(N, Sampling.FIXED, mpq(1, faces), faces, 0, N, ())
        counts, _ = alike.likely_counts(_BITS)
        if counts[_MOST_SCANNED:]:
            return None
        with precision(_BITS + alike.spare_bits):
            mean = dot(statistic.terms[0].balls(counts), [*map(alike.count_chance, counts)])
            return dyadic(mean * to_arb(faces * statistic.factor) + statistic.offset.ball())

    def on_grid(self, step: mpq, bound: mpq) -> mpq:
        """The least multiple of the step that reaches p. The CDF jumps there, so the statistic takes that value."""
        high = math.floor(bound / step)
        self.bits = min(max(_SPARE_BITS + high.bit_length(), LEAST_BITS), _BITS)
        if self.law.setting.prior.components[0].copies and (mean := self._unlisted_mean()) is not None:
            # A bisection would start in tails that are too far out to sum.
            start = min(max(int(mean / step), -int(high)), int(high))
            return first(lambda t: self.reaches(self.at_most(t * step)), -int(high), int(high) - 1, start) * step
        low, waiting = -high - 1, self._first_probes(step, int(high))
        known: list[tuple[int, mpq]] = []
        for probes in count():
            if high - low == 1:
                break
            guess = waiting.pop(0) if waiting else _secant(known) if probes < _SECANTS or probes % 2 else None
            probe = (low + high) // 2 if guess is None else min(max(guess, low + 1), high - 1)
            low, high = (low, probe) if self.reaches(self.at_most(probe * step)) else (probe, high)
            if 0 < self.p < 1 and (distance := self._distance(probe * step)).is_finite():
                known.append((probe, dyadic(distance)))
            else:
                known.clear()
        return high * step

    def enclosed(self, bound: mpq, listing: Cost) -> Value:
        """By bisection, for a statistic that lies on no grid. Only a listing shows at which type it jumps.

        The listing takes over once it is the cheaper, as it comes to be for a value on the edge of a rounding.
        """
        exact, planning = cache(self.by_listing), self.law.planning
        if not self.reaches(self.at_most(mpq(0))):
            ends = [mpq(0), bound]
        elif self.reaches(Solver(self.law.N).compare(self.statistic, "<", Value.of(0))):
            ends = [-bound - 1, mpq(0)]
        else:
            return Value.of(0)  # No bisection would give its digits.

        @budget.search()
        def enclose(bits: int) -> arb:
            while (left := bits - 16 + _bit_size(ends[1] - ends[0]) - _bit_size(max(abs(ends[1]), mpq(1, 64)))) > 0:
                if self.law.plans:
                    cost = Cost(left * (self.law.plans[-1].cost.seconds + _PROBE))
                    if planning.fits(listing) and listing.seconds < cost.seconds:
                        return exact().ball(bits)
                    planning.admit(cost, "the search for the quantile", "try a smaller N")
                middle = (ends[0] + ends[1]) / 2
                ends[self.reaches(self.at_most(middle))] = middle
            return to_arb(ends[0]).union(to_arb(ends[1]))

        return Value.certified(enclose, exact)

    def by_listing(self) -> Value:
        """Quickselect, with exact comparisons."""
        finite, within = self.statistic, EVERYTHING
        if isinstance(finite, Unbounded):
            within, finite = finite.infinite.complement(), finite.finite
        units, parts = zip(*self.law.listed_values(finite, within))
        candidates = [(value, place, weight) for place, values in enumerate(parts) for value, weight in values]
        rng, below = Random(0), [added([])] * len(units)

        def with_weights(items: Iterable[tuple[Scalar, int, Scalar]]) -> list[Scalar]:
            weights = [[before] for before in below]
            for _, place, weight in items:
                weights[place].append(weight)
            return list(map(added, weights))

        while True:
            found = rng.choice(candidates)[0]
            sides: dict[int, list[tuple[Scalar, int, Scalar]]] = {-1: [], 0: [], 1: []}
            for item in candidates:
                sides[0 if item[0] is found else Value.of(item[0] - found).sign()].append(item)
            if sides[-1] and self._enough(units, with_weights(sides[-1])):
                candidates = sides[-1]
                continue
            below = with_weights(sides[-1] + sides[0])
            if not sides[1] or self._enough(units, below):
                return Value.of(found)
            candidates = sides[1]

    def _enough(self, units: Sequence[Value], weights: Sequence[Scalar]) -> bool:
        return total(unit * weight for unit, weight in zip(units, weights)) >= self.p


def _bit_size(number: mpq) -> int:
    return number.numerator.bit_length() - number.denominator.bit_length()


def _normal_score(chance: Value, bits: int) -> arb:
    with precision(_BITS):
        lower, upper = chance.ball(bits), (1 - chance).ball(bits)
        return -(2 * lower).erfcinv() if lower < upper else (2 * upper).erfcinv()


def _secant(known: Sequence[tuple[int, mpq]]) -> int | None:
    """Where the line through the last two points crosses 0, rounded up."""
    if len(known) < 2 or known[-1][1] == known[-2][1]:
        return None
    (earlier, before), (later, after) = known[-2:]
    return math.ceil(later - after * (later - earlier) / (after - before))
