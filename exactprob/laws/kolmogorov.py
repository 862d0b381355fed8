"""The Kolmogorov distance from the law of a statistic, given the window, to a continuous law.

docs/methods/statistics.md proves the error terms.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from functools import cache, reduce
from itertools import accumulate
from operator import getitem
from typing import NamedTuple

from flint import arb
from gmpy2 import mpq, mpz

from exactprob.arithmetic import Number, Value, dyadic, enclosed, midpoint_floor, precision, sharp_ball, to_arb
from exactprob.engines import Cost, roughly
from exactprob.errors import InputError
from exactprob.laws.conditioned import ConditionedLaw
from exactprob.laws.expectations import expectation
from exactprob.laws.quantiles import grid_of, quantile
from exactprob.model import Comparison, Linear
from exactprob.model.operations import multiplied
from exactprob.prices import CALL, START


def largest_gap(points: range, before: Callable[[int], arb], limit: Callable[[int], arb]) -> arb:
    """The largest gap between a continuous CDF at each point, and a step function just before and after it.

    Both rise, so a stretch of points is skipped once its ends show that it cannot hold the largest.
    """
    before, limit = cache(before), cache(limit)
    found, stretches = arb(0), deque([(points[0], points[-1])] if points else [])
    while stretches:
        i, j = stretches.popleft()
        for end in (i, j):
            found = found.max(before(end + 1) - limit(end)).max(limit(end) - before(end))
        if j - i > 1 and not (before(j) - limit(i)).max(limit(j) - before(i + 1)) < found:
            stretches += [(i, (i + j) // 2), ((i + j) // 2, j)]
    return found


class Steps(NamedTuple):
    """A law as its keys in order, and the probability before each and after the last, in units of 2^-bits."""

    keys: list[int]
    sums: list[int]
    bits: int
    error: arb
    """A bound on the error of each of those probabilities."""

    def before(self, place: int) -> arb:
        return arb(self.sums[place]) / (1 << self.bits)

    def largest_gap(self, limit: Callable[[int], arb]) -> arb:
        """That to a CDF of the keys, without the error."""
        return largest_gap(range(len(self.keys)), self.before, lambda place: limit(self.keys[place]))


def letter_sum_steps(law: ConditionedLaw, tables: Sequence[Mapping[int, int]], most: int, bits: int) -> Steps:
    """The law of the key Σ tables[x][n_x] up to `most`. Each table is on a range, and other counts are left out.

    Each type's probability is rounded down by less than one unit and a rounding of its part's common factor.
    """
    packed: list[int] = []
    error = arb(0)
    for _, part in law.posterior:
        allowed = zip(tables, part.piece.bounds or [(0, law.N)] * len(tables))
        piece = part.piece._replace(bounds=tuple((max(min(t), lo), min(max(t), hi)) for t, (lo, hi) in allowed))
        if not piece.reduced(part.component).problem:
            continue
        listed = law.listed(piece, part.component)
        scale, types = listed.stream(CALL, 80 + bits // 2)
        unit = scale * part.weight / law.prob * 2**bits
        factor = unit.ball(bits + 64)
        mantissa, exponent = (mpz(int(each)) for each in factor.mid().man_exp())
        top, shift = mantissa << max(exponent, 0), max(-exponent, 0)
        if listed.listing.rational:
            error += 2 * abs(factor / factor.mid() - 1)
        own = [tables[x] for x in listed.listing.letters]
        start = sum(table[0] for table, weight in zip(tables, part.component.weights) if not weight)
        for counts, weight in types:
            if (key := sum(map(getitem, own, counts), start)) > most:
                continue
            if isinstance(weight, Value):
                mass = (weight * unit).ball(bits + 64)
                error += mass.rad() / 2**bits
                packed.append(key << bits + 1 | max(midpoint_floor(mass), 0))
            else:
                packed.append(key << bits + 1 | int(weight * top >> shift))
    packed.sort()
    sums = list(accumulate((each & (2 << bits) - 1 for each in packed), initial=0))
    return Steps([each >> bits + 1 for each in packed], sums, bits, error + len(packed) * arb(2) ** -bits)


class _NormalDistance:
    """From the law of a mean of f to the normal law with its mean and its variance."""

    def __init__(self, law: ConditionedLaw, f: Sequence[Number]) -> None:
        self.law, self.statistic = law, Linear(tuple(f))
        self.mean = expectation(law, self.statistic)
        variance = expectation(law, multiplied([self.statistic] * 2)) - self.mean**2
        if not variance.ball(80 + 2 * law.N.bit_length()) > 0 and self._is_constant():
            raise InputError("the sum takes one value given the window, so there is no normal law of its variance")
        self.deviation = variance.sqrt()

    def _is_constant(self) -> bool:
        return self.law.excludes(Comparison(self.statistic, ">", quantile(self.law, self.statistic, Value.of(0))))

    def _limit(self, bits: int) -> Callable[[arb], arb]:
        mean, width = self.mean.ball(bits), sharp_ball(self.deviation, bits) * arb(2).sqrt()
        return lambda t: ((mean - t) / width).erfc() / 2

    def enclose(self, bits: int) -> arb:
        law, grid = self.law, grid_of(self.statistic, self.law)
        assert grid
        with precision(more := bits + 2 * law.N.bit_length()):
            if grid.step is None:
                return self._by_keys(more)
            listing = law.listing_cost(self.statistic)
            if not all(part.piece.planned for _, part in law.posterior):
                return self._by_listing(more)
            # The steps are about as high as the gap, so each one within a few deviations has to be looked at.
            probes = 6 * int(dyadic(sharp_ball(self.deviation / grid.step, 32))) + 40
            runs = sum(law.run_cost(part, bits).seconds for _, part in law.posterior)
            cost = Cost(min(probes, 10**100) * (2 * runs + 30 * START))
            if law.planning.fits(listing) and listing.seconds < cost.seconds:
                return self._by_listing(more)
            law.planning.admit(cost, f"the distance over about {roughly(probes)} values of the sum", "try a smaller N")
            return self._by_tails(grid.step, int(grid.bound / grid.step), bits, self._limit(more))

    def _by_tails(self, step: mpq, reach: int, bits: int, limit: Callable[[arb], arb]) -> arb:
        def before(place: int) -> arb:
            return self.law.conditional(Comparison(self.statistic, "<", Value(place * step))).ball(bits)

        return largest_gap(range(-reach, reach + 1), before, lambda place: limit(to_arb(place * step)))

    def _by_listing(self, bits: int) -> arb:
        masses: dict[mpq, arb] = defaultdict(arb)
        for unit, values in self.law.listed_values(self.statistic):
            for value, weight in values:
                masses[value] += unit.ball(bits) * Value.of(weight).ball(bits)
        points, limit = sorted(masses), self._limit(bits)
        sums = list(accumulate(map(masses.__getitem__, points), initial=arb(0)))
        return largest_gap(range(len(points)), sums.__getitem__, lambda place: limit(to_arb(points[place])))

    def _by_keys(self, bits: int) -> arb:
        """Bound: moving each value by at most e changes the distance by at most e over the standard deviation."""
        N, slopes = self.law.N, [enclosed(value) * 2**bits for value in self.statistic.g]
        size = N * len(slopes)
        self.law.planning.spend(Cost(size * CALL, size * 200), "the law of the sum", "try a smaller N")
        keys = list(map(midpoint_floor, slopes))
        tables = [{n: n * key for n in range(N + 1)} for key in keys]
        steps, limit = letter_sum_steps(self.law, tables, N * max(keys), bits), self._limit(bits)
        moved = reduce(arb.max, (abs(slope - key) for slope, key in zip(slopes, keys))) / 2**bits
        error = steps.error + moved / sharp_ball(self.deviation, bits)
        return steps.largest_gap(lambda key: limit(arb(key) / (N << bits))) + arb(0, error.abs_upper())


def normal_kolmogorov(law: ConditionedLaw, f: Sequence[Number]) -> Value:
    """sup |P(sum(f) <= t) - Φ((t - mean)/deviation)|, given the window."""
    return Value.certified(_NormalDistance(law, f).enclose)
