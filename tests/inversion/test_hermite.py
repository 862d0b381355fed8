"""The Gauss–Hermite rule against closed forms and the trapezoid rule. Each of its error terms is needed."""

import math
import random
from itertools import product

import pytest
from enclosures import masses_of
from flint import arb
from gmpy2 import mpq
from problems import fixed

from exactprob.arithmetic import precision
from exactprob.geometry import dot
from exactprob.inversion.blocks import origin, starts_of
from exactprob.inversion.hermite import Hermite, Peak, hermite_rule
from exactprob.inversion.layout import lay_out
from exactprob.inversion.meter import Meter
from exactprob.inversion.plans.hermite import whitening
from exactprob.inversion.plans.polya import UrnLattice
from exactprob.inversion.plans.rows import SumLattice
from exactprob.inversion.rows import invert
from exactprob.model import Problem, Row, Sampling


def inverted(problem, blocks=((),), nats=40, **choices):
    lattice = UrnLattice if problem.sampling == Sampling.URN else SumLattice
    plan = lattice(problem, origin(problem), nats)
    vars(plan).update(choices)
    starts = dict(zip(blocks, starts_of(blocks, problem.N, [row.g for row in problem.rows])))
    return invert(problem, starts, (), plan, Meter())


def by_hermite(problem, blocks=((),), nats=40):
    return inverted(problem, blocks, nats, grid=lambda _: pytest.fail("the trapezoid rule was chosen"))


def by_trapezoids(problem, blocks=((),)):
    return inverted(problem, blocks, hermite=lambda _: None)


def one_type(sampling, weights, counts, forms):
    """The problem whose rows leave only these counts, and its mass."""
    N, rows = sum(counts), tuple(Row(g, dot(g, counts), dot(g, counts)) for g in forms)
    with precision(400):

        def log_ways(size, n):
            return arb(size + 1).lgamma() - arb(n + 1).lgamma() - arb(size - n + 1).lgamma()

        if sampling == Sampling.URN:
            log = sum(map(log_ways, weights, counts)) - log_ways(sum(weights), N)
            return Problem(N, sampling, tuple(map(mpq, weights)), rows), log.exp()
        logs = (n * (arb(w) / sum(weights)).log() - arb(n + 1).lgamma() for w, n in zip(weights, counts))
        return Problem(N, sampling, fixed(*weights), rows), (arb(N + 1).lgamma() + sum(logs)).exp()


@pytest.mark.parametrize("order", [2, 6, 20])
def test_the_rule_gives_the_normal_moments_below_twice_its_order_and_less_there(order):
    with precision(100):
        weights = [(z, weight * (-z * z / 2).exp()) for z, weight in hermite_rule(order, 100)]
        moments = [sum(w * z ** (2 * j) for z, w in weights) / math.prod(range(1, 2 * j, 2)) for j in range(order + 1)]
    assert all(moment.contains(1) and moment.rad() < 1e-20 for moment in moments[:-1]) and moments[-1] < 1
    assert weights[-1][0] ** 2 < 4 * order


@pytest.mark.parametrize(
    ("sampling", "letters", "scale"),
    [(Sampling.FIXED, 3, 10**5), (Sampling.FIXED, 4, 10**6), (Sampling.FIXED, 6, 10**17), (Sampling.URN, 4, 10**11)],
)
def test_equalities_that_leave_one_type(sampling, letters, scale):
    counts, forms = [scale * n + n for n in (3, 1, 4, 1, 5, 9)[:letters]], range(1, letters)
    weights = [scale * w for w in (7, 8, 9, 5, 6, 11)[:letters]]
    problem, exact = one_type(sampling, weights, counts, [tuple(x**e for x in range(letters)) for e in forms])
    mass = by_hermite(problem)[()]
    assert mass.contains(exact) and mass.rel_accuracy_bits() > 45


@pytest.mark.parametrize("seed", range(12))
def test_tails_intervals_and_blocks_agree_with_the_trapezoid_rule(seed):
    rng = random.Random(seed)
    N, urn = 10 ** rng.randint(7, 12), seed % 2
    forms = [(0, 1, 2, 3, 5), (0, 1, 0, 0, 1)][: 2 - urn]
    law, weights = fixed(*rng.choices(range(2, 9), k=5)), rng.choices(range(2, 9), k=5)
    rows = []
    for g in forms:
        edge = int(N * dot(law, g))
        rows.append(Row(g, edge, edge + rng.choice([0, 3, 200])))
    problem = Problem(N, -urn, tuple(mpq(w * N) for w in weights) if urn else fixed(*weights), tuple(rows))
    if seed % 3:
        signs = (UrnLattice if urn else SumLattice)(problem, origin(problem), 40).multipliers()
        tails = (Row(g, lo, N * max(g)) if sign > 0 else Row(g, 0, hi) for (g, lo, hi), sign in zip(rows, signs))
        problem = problem._replace(rows=tuple(tails))
    blocks = [(), ((1, 1),), ((0, 2), (4, 30))]
    masses, references = by_hermite(problem, blocks), by_trapezoids(problem, blocks)
    for block in blocks:
        assert masses[block].overlaps(references[block])
        assert min(masses[block].rel_accuracy_bits(), references[block].rel_accuracy_bits()) > 45


@pytest.mark.parametrize("N", [10**6, 10**12])
@pytest.mark.parametrize("second", [range(-3, 4), range(1)])
def test_no_node_is_a_pole_under_a_symmetric_law(N, second):
    """Each draw is two fair coins, and the rows are the sum and the difference of their heads."""
    rows = Row((0, 1, 1, 2), N - 3, N + 3), Row((1, 0, 2, 1), N + second[0], N + second[-1])
    mass = by_hermite(Problem(N, Sampling.FIXED, fixed(1, 1, 1, 1), rows))[()]
    with precision(200):
        coin = {a: one_type(Sampling.FIXED, (1, 1), (N // 2 + a, N // 2 - a), [])[1] for a in range(-3, 4)}
        exact = sum(coin[a] * coin[b] for a in coin for b in coin if abs(a + b) <= 3 and a - b in second)
    assert mass.contains(exact) and mass.rel_accuracy_bits() > 45


def counted(N):
    return one_type(Sampling.FIXED, (1, 1, 1), (N // 10, N // 5, N - 3 * N // 10), [(0, 0, 1), (0, 1, 0)])


def near_tails():
    N = 3 * 10**18
    edge = N // 3 + 3 * 10**10
    problem = Problem(N, Sampling.FIXED, fixed(1, 1, 1), (Row((0, 0, 1), edge, N), Row((0, 1, 0), edge, N)))
    return problem, by_trapezoids(problem)[()]


@pytest.mark.parametrize(
    ("bound", "ignored", "case", "stretch", "mistilt"),
    [
        ("jump", arb(1e-12), lambda: counted(10**9), 1, 0),
        ("mismatch", arb(0), lambda: counted(10**18), 1.01, 0),
        ("drift", arb(0), lambda: counted(10**18), 1, 1e-10),
        ("rates", [arb(0)] * 2, near_tails, 1, 0),
    ],
)
def test_each_factor_of_the_majorant(bound, ignored, case, stretch, mistilt):
    problem, exact = case()

    def enclosure(changes):
        def hermite(layout):
            peak = Peak(layout, layout.slabs, [[stretch * a for a in each] for each in whitening(layout)])
            vars(peak).update(changes)
            errors = {s: peak.remainder(2, s, peak.majorant(s)) for s in (arb(1.3**j).mid() for j in range(10, 50))}
            radius = min(filter(lambda s: errors[s].is_finite(), errors), key=lambda s: errors[s].mid())
            return Hermite(peak, 1, radius, range(3))

        multipliers = [m + mistilt for m in SumLattice(problem, origin(problem), 40).multipliers()]
        return inverted(problem, hermite=hermite, multipliers=lambda: multipliers)[()]

    with precision(200):
        sound = enclosure({})
        assert sound.contains(exact) and sound > 0
        assert not enclosure({bound: ignored}).overlaps(exact)


def peak_of(problem):
    layout = lay_out(problem, {(): origin(problem)}, (), SumLattice(problem, origin(problem), 40))
    return Peak(layout, layout.slabs, whitening(layout))


@pytest.mark.parametrize(
    ("weights", "values", "letters"),
    [
        pytest.param((10**9, 10**9, 1, 10**9), (0, 2, 1, 0), [0, 1, 3], id="heavy letters on a sublattice"),
        pytest.param((10**9, 10**9, 1, 10**9), (0, 2, 1, 0), [0, 1, 2, 3], id="a relation with a rare letter"),
        pytest.param((1, 1, 1, 1), (0, 10**6, 1, 0), [0, 1, 2, 3], id="a long relation"),
    ],
)
def test_side_peaks_leave_no_extent(weights, values, letters):
    N, law = 10**6, fixed(*weights)
    rows = (Row(g, int(N * dot(law, g)), int(N * dot(law, g))) for g in (values, (0, 0, 0, 1)))
    with precision(200):
        peak = peak_of(Problem(N, Sampling.FIXED, law, tuple(rows)))
        assert not peak.beyond(arb(20), peak.extent(letters)).is_finite()


def test_a_low_side_peak_needs_the_term_for_the_rest_of_the_torus():
    """The one letter of an odd value is drawn three times on average, so the side peak is exp(-6) high."""
    N = 3 * 10**9
    values, last = (0, 2, 1, 0), (0, 0, 0, 1)
    rows = Row(values, 2 * N // 3, 2 * N // 3), Row(last, N // 3, N // 3)
    problem = Problem(N, Sampling.FIXED, fixed(N // 3, N // 3, 3, N // 3), rows)
    with precision(200):
        types = ((N // 3 - half, N // 3 - half, 2 * half, N // 3) for half in range(40))
        exact = sum(one_type(Sampling.FIXED, (N // 3, N // 3, 3, N // 3), counts, [])[1] for counts in types)

    def enclosure(*, with_term):
        def hermite(layout):
            peak = Peak(layout._replace(nats=5), layout.slabs, whitening(layout))
            if not with_term:
                peak.beyond = lambda *limits: Peak.beyond(peak, *limits) - peak.slabs.total * arb(-5).exp()
            return Hermite(peak, 4, arb(50), range(4))

        return inverted(problem, hermite=hermite)[()]

    assert enclosure(with_term=True).is_finite() and enclosure(with_term=True).contains(exact)
    assert not enclosure(with_term=False).overlaps(exact)


def test_the_bound_beyond_the_radius_covers_the_flank_of_the_peak():
    with precision(200):
        peak = peak_of(counted(10**6)[0])
        angles = [5 * dot(peak.directions[0], point) for point in peak.points]
        law, n = peak.layout.envelope
        parts = (dot(law, [wave(angle) for angle in angles]) for wave in (arb.cos, arb.sin))
        flank = sum(part**2 for part in parts) ** (n // 2)
        assert arb(-peak.layout.nats).exp() < flank < peak.beyond(arb(5), peak.extent(range(3))) < 2 * flank


@pytest.mark.parametrize("seed", range(20))
def test_any_directions_order_radius_and_letters(seed):
    rng = random.Random(seed)
    problem, exact = counted(10 ** rng.randint(3, 8))

    def hermite(layout):
        noise = rng.choice([0, 0, 0.001, 0.05, 2])
        directions = [[a * rng.gauss(1, noise) for a in each] for each in whitening(layout)]
        radius = arb(rng.choice([-9, 3, 9, 12, 20, 20, 300]))
        return Hermite(Peak(layout, layout.slabs, directions), rng.randint(1, 4), radius, rng.sample(range(3), 3))

    assert inverted(problem, hermite=hermite)[()].contains(exact)


def test_the_remainder_is_infinite_where_its_proof_fails():
    with precision(200):
        peak = peak_of(counted(10**6)[0])
        stretched = Peak(peak.layout, peak.slabs, [[2 * a for a in each] for each in peak.directions])
        assert peak.remainder(8, arb(9), arb(1)).is_finite()
        assert not peak.remainder(12, arb(9), arb(1)).is_finite()  # a node may lie outside the ball
        assert not peak.remainder(8, (2 / peak.jump).mid(), arb(1)).is_finite()  # the ball may meet itself
        assert not stretched.remainder(8, arb(9), arb(1)).is_finite()


@pytest.mark.parametrize("past", [(0, 0, 0), (1, 0, 2), (2, 5, 11)])
def test_moments_whose_corner_is_far_from_every_type(past):
    """The mass falls so fast from the corner that a small box of types holds its digits."""
    scale, weights = 10**7, (1, 1000, 1, 1000)
    counts, forms = [scale] * 4, [tuple(x**e for x in range(4)) for e in (1, 2, 3)]
    edges = [dot(g, counts) + more for g, more in zip(forms, past)]
    rows = Row(forms[0], 0, edges[0]), Row(forms[1], edges[1], 36 * scale), Row(forms[2], 0, edges[2])
    mass = masses_of(Problem(4 * scale, Sampling.FIXED, fixed(*weights), rows), bits=80)[()]
    with precision(200):
        moves = ((-sum(move), *move) for move in product(range(-8, 40), range(-40, 9), range(-8, 20)))
        types = ([n + step for n, step in zip(counts, move)] for move in moves)
        inside = (each for each in types if all(lo <= dot(g, each) <= hi for g, lo, hi in rows))
        exact = sum(one_type(Sampling.FIXED, weights, each, [])[1] for each in inside)
        assert abs(mass / exact - 1) < 1e-14


def test_a_letter_that_is_named_twice_proves_no_more():
    with precision(200):
        peak = peak_of(counted(10**6)[0])
        assert peak.extent([0, 1, 2, 0, 1, 2]).overlaps(peak.extent([0, 1, 2]))
