"""Which search should soonest find the significant nodes. Work is counted in products of complex balls."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from exactprob.arithmetic import working_bits
from exactprob.geometry import Vector, minus
from exactprob.geometry.lattices import coordinates, echelon, index
from exactprob.inversion.accuracy import Nats
from exactprob.inversion.arcs import FINE, LISTING, ArcLattice, MajorArcs, stiffness_of
from exactprob.inversion.meter import Meter
from exactprob.inversion.nodes import NodeSearch
from exactprob.inversion.plans.sizes import capped_exp, log_ball
from exactprob.inversion.sieve import Sieve, SieveWithout
from exactprob.inversion.torus import Torus, cosine, cutoff
from exactprob.prices import CALL, START, STEP, WORD, ball_work

_MOST_LETTERS = 40
_MOST_CELLS = 10**7
_LANES = 1 << 12
_QUICK = 20_000
"""A search of fewer products than this needs no closer look."""


class Option(NamedTuple):
    search: NodeSearch | None
    """None leaves the whole torus to bisection."""
    products: float
    """The work of the search and of the first bisection after it."""
    later: float = 0
    """The part of that which bisection meters itself."""


def options(torus: Torus, n: int, nats: Nats) -> list[Option]:
    """The cheapest first."""
    r, least = len(torus.axes), float(cutoff(nats, n))
    # Away from its peaks, |φ|² is about the chance that two draws agree.
    usual = math.sqrt(max(1 - sum(float(q) ** 2 for q in torus.law.values()), 1e-12))
    room = max(usual - least, usual / 50)
    plateau = sum(float((1 + 2 * axis.variance.abs_upper().sqrt() / room).log()) for axis in torus.axes)
    halvings = torus.rule.size.bit_length()
    found = [Option(None, min(capped_exp(plateau), torus.count((1,) * r)) * torus.products + 200 * r * halvings)]
    arcs = []
    for lattice in _lattices(torus, n, nats):
        arcs.append(lattice.option(torus, int(8 * capped_exp(lattice.log_count)) + 1000 * r))
        if lattice.log_count < 2 * r:
            break
    if arcs:
        found.append(min(arcs, key=lambda option: option.products))
    if min(option.products for option in found) > _QUICK:
        found[0] = Option(None, max(found[0].products, _bisection(torus, n, nats)))
        found += sieves(torus, n, nats) if usual > 0.3 else _sieves_without_the_heaviest(torus, n, nats)
    return sorted(found, key=lambda option: option.products)


def cheapest_first(torus: Torus, n: int, nats: Nats, meter: Meter) -> Iterator[NodeSearch]:
    """The searches that beat plain bisection.

    A lattice that finds far too many cells gets all the heavy letters, and goes on until another search looks better.
    """
    found = options(torus, n, nats)
    for place, (search, products, later) in enumerate(found):
        meter.expect(products)
        if search is None:
            return
        meter.spend(products - later)
        yield search
        if isinstance(search, MajorArcs):
            *_, fullest = _lattices(torus, n, nats)
            meter.spend(fullest.option(torus, search.most).products)
            affordable = min(found[place + 1].products / (LISTING + torus.products), _MOST_CELLS)
            yield MajorArcs(fullest.letters, max(search.most, int(affordable)))


class _HeavyLetters(NamedTuple):
    letters: list[Vector]
    log_count: float
    """Of about the number of cells that their lattice finds."""

    def option(self, torus: Torus, most: int) -> Option:
        """The work is that of reducing the lattice, of branches that lead nowhere, and of listing and testing cells."""
        m = len(self.letters)
        each_cell = LISTING + torus.products + 30 * math.exp(m / 5)
        return Option(MajorArcs(self.letters, most), 20 * m**3 + capped_exp(self.log_count) * each_cell)


def _lattices(torus: Torus, n: int, nats: Nats) -> Iterator[_HeavyLetters]:
    """More and more heavy letters."""
    r = len(torus.axes)
    # The jitter spreads the choice over letters of like weight, which are often neighbours.
    keys = {x: -float(q) * (1 + i * 0.618034 % 1) for i, (x, q) in enumerate(torus.law.items())}
    ranked = sorted(keys, key=keys.__getitem__)
    stiffness: dict[Vector, int] = {}
    spanned: list[Vector] = []
    put_off: list[Vector] = []
    enough = False
    for place, x in enumerate(chain(ranked, put_off)):
        step = minus(x, next(iter(stiffness), x))
        # Once the letters are enough to rule out peaks by chance, those that break a common period go first.
        if enough and place < len(ranked) and coordinates(step, spanned) is not None:
            put_off.append(x)
        elif len(stiffness) < _MOST_LETTERS and (own := stiffness_of(torus.law[x], n, nats)):
            stiffness[x] = own
            spanned = echelon([*spanned, step])
            if len(stiffness) > r:
                by_chance = _log_chance(ArcLattice(stiffness, torus.rule.periods))
                enough = by_chance < 2 * r
                # Letters on a sublattice repeat the central peak as often as its index.
                yield _HeavyLetters(list(stiffness), max(by_chance, math.log(index(spanned))))


def _log_chance(lattice: ArcLattice) -> float:
    """The log of the volume of the lattice's ball over that of its own cell."""
    r, m = len(lattice.shape), len(lattice.weights) - 1
    radius = (1 + r / m) * math.sqrt(1 + r / lattice.leeway**2)
    along_axes = sum(math.log(count * lattice.leeway) - math.log(1 + r / m) for count in lattice.counts)
    along_letters = math.log(lattice.square) / 2 + m * math.log(FINE) - sum(map(math.log, lattice.weights))
    return log_ball(m + r, radius) + along_axes + along_letters


def _surviving(torus: Torus, n: int, nats: Nats, shape: Vector, phases: "RandomPhases") -> float:
    """About the share of the cells of a shape that one value of φ does not rule out."""
    edge = cutoff(nats, n) + torus.swing(shape)
    return phases.share_within(float(1 - cosine(edge))) if edge < 1 else 1


def _bisection(torus: Torus, n: int, nats: Nats) -> float:
    """The work of plain bisection, away from the peaks."""
    phases, shape, probes = RandomPhases(torus), torus.whole.shape, 0.0
    while max(shape) > 1 and 8 * torus.swing(shape) > cutoff(nats, n):
        share, shape = _surviving(torus, n, nats, shape, phases), torus.halved(shape)
        probes += share * min(torus.count(shape), 10**99)
    return probes * torus.products


def _sieves_without_the_heaviest(torus: Torus, n: int, nats: Nats) -> Iterator[Option]:
    """Each cell that one of them leaves must still be cut along any axis on which the other letters agree."""
    heaviest = max(torus.law, key=lambda x: torus.law[x].mid())
    if others := torus.without(heaviest, n, nats):
        for sieve, products, later in sieves(*others, nats):
            assert isinstance(sieve, Sieve)
            yield Option(SieveWithout(heaviest, sieve), products + 8 * later, 9 * later)


def sieves(torus: Torus, n: int, nats: Nats) -> Iterator[Option]:
    """Some sieves that could be of use. Finer ones cost more, and leave a smaller share of the torus."""
    least, phases = cutoff(nats, n), RandomPhases(torus)
    shapes = [torus.whole.shape]
    tried = 0
    while tried < 4 + 2 * len(torus.axes) and max(shapes[-1]) > 1:
        shape = torus.halved(shapes[-1])
        shapes.append(shape)
        if (edge := least + torus.swing(shape)) < 1:
            tried += 1
            cells = torus.count(shape)
            outer = next(big for big in shapes if math.prod(big) <= math.prod(shape) * min(_LANES, math.isqrt(cells)))
            lanes = math.prod(outer) // math.prod(shape)
            each_letter = 6 * STEP * lanes + torus.count(outer) * (2 * CALL + 5 * WORD * lanes)
            sieving = (30 * START + (len(torus.law) + 4) * each_letter) / ball_work(working_bits())
            later = 3 * cells * phases.share_within(min(1.02 - 0.95 * float(cosine(edge)), 1)) * torus.products
            yield Option(Sieve(shape, outer), sieving + later, later)


class RandomPhases:
    """A fit to |φ| away from its central peak, as if the letters' phases were random."""

    def __init__(self, torus: Torus) -> None:
        masses: dict[int, float] = {}
        counts: Counter[int] = Counter()
        for q in filter(None, map(float, torus.law.values())):
            size = round(2 * math.log(q))
            masses[size] = masses.get(size, 0) + q
            counts[size] += 1
        self._groups = [(masses[size] / count, count) for size, count in counts.items()]
        """The probabilities in groups of about one size: the mean of each group, and its count."""

    def share_within(self, gap: float) -> float:
        """About the share of the torus on which |φ| >= 1 - gap.

        This is the saddle-point estimate, from E exp(τ·q·cos θ) = I₀(τ·q) and an approximation to Bessel's I₀.
        """

        def log_damped_bessel(z: float) -> float:
            size = min(z, 1e150) ** 2
            ratio = (1 + 0.24273 * size) / (1 + 0.43023 * size)
            return math.log((1 + math.exp(-2 * z)) / 2 * ratio) - math.log1p(size / 4) / 4

        least, best, tau = 0.0, 1.0, 0.25 / gap
        while (exponent := tau * gap + sum(c * log_damped_bessel(tau * q) for q, c in self._groups)) < least:
            least, best = exponent, tau
            tau *= 1.4
        return min(math.exp(least) * math.sqrt(max((1 - gap) / gap, 1) if best > 1 else 1), 1.0)
