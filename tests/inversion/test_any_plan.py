"""Under a perturbed or absurd plan, each enclosure holds the exact mass, or gives no digits at all."""

import random
from collections import Counter
from functools import partial

import oracle
import pytest
from enclosures import holds
from flint import arb, fmpz_poly
from gmpy2 import mpq
from problems import fixed, random_blocks, random_problem

from exactprob import budget
from exactprob.arithmetic import Ball, precision
from exactprob.errors import LimitError
from exactprob.geometry import combination
from exactprob.inversion import count_masses
from exactprob.inversion.arcs import MajorArcs
from exactprob.inversion.blocks import origin, starts_of
from exactprob.inversion.count_masses import CountMasses
from exactprob.inversion.gamma_odds import Contour, two_letter_mass
from exactprob.inversion.grids import boxed, damped
from exactprob.inversion.hermite import Hermite, Peak
from exactprob.inversion.layout import Frame
from exactprob.inversion.meter import Meter
from exactprob.inversion.plans.hermite import whitening
from exactprob.inversion.plans.polya import PolyaLattice, UrnLattice
from exactprob.inversion.plans.rows import CountLattice, SumLattice
from exactprob.inversion.poisson import Letter
from exactprob.inversion.row_masses import RowMasses
from exactprob.inversion.rows import invert
from exactprob.inversion.sieve import Sieve, SieveWithout
from exactprob.inversion.totals import by_convolution, by_inversion
from exactprob.model import Problem, Row, Sampling


def wild(rng):
    """A ball of any sign and size, which need not be exact, or even finite."""
    if rng.random() < 0.1:
        return rng.choice([arb.nan(), arb.pos_inf(), arb.neg_inf()])
    return arb(rng.gauss(0, rng.choice([0, 0.01, 0.3, 0.3, 20])), rng.choice([0, 0, 0.5]))


def any_nats(rng):
    return rng.choice([1, 2, 4, 8, 30])


def informative(trial, seeds):
    """How many balls are narrower than their mass. `trial` yields balls and their exact values."""
    count = 0
    for seed in range(seeds):
        try:
            with budget.run(0, allowance=0.2):
                pairs = list(trial(random.Random(seed)))
        except LimitError:
            continue
        for mass, exact in pairs:
            ball = Ball.of(mass)
            says_nothing = ball.plain().contains(arb(0).union(1))
            assert says_nothing or holds(ball, exact), seed
            count += bool(0 < ball.offset.rad() < float(exact))
    return count


class AbsurdRows(SumLattice):
    def __init__(self, rng, problem):
        super().__init__(problem, origin(problem), any_nats(rng))
        self.rng, self.bits, self.slack_nats = rng, rng.choice([30, 64, 200]), any_nats(rng)

    def multipliers(self):
        return [self.rng.choice([0, 1, 1, -1]) * good + wild(self.rng) for good in super().multipliers()]

    def candidates(self, starts):
        return list(starts)

    def frame(self, rows, law):
        """The usual axes, or the counts, sheared."""
        lattice = self.rng.choice([SumLattice, CountLattice])(self.problem, self.start, 1)
        forms, normals, _ = lattice.frame(rows, law)
        if len(forms) != 2:
            return Frame(forms, normals)
        shear = self.rng.randint(-2, 2)
        return Frame([combination((1, shear), forms), forms[1]], [(a, b - shear * a) for a, b in normals])

    def followers(self, places, leader, axes, tilt):
        return list(places), self.nats

    def grid(self, layout):
        return damped(layout, layout.slabs) if layout.slabs and self.rng.random() < 0.5 else boxed(layout)

    def searches(self, torus, n, nats, meter):
        rng = self.rng
        shapes = [tuple(rng.choice(sides) for _ in torus.axes) for sides in ([1, 1, 2, 3, -1], [2, 4, 4, 6])]
        letters = rng.choices(list(torus.law), k=4)
        arcs = MajorArcs(letters, rng.choice([1, 10**4]))
        return rng.sample([Sieve(*shapes), SieveWithout(letters[0], Sieve(*shapes)), arcs], rng.randint(0, 2))


def test_rows():
    def trial(rng):
        problem = random_problem(rng, step=0, rows=rng.choice([1, 1, 2]), letters=3, span=3, most=25)
        blocks = random_blocks(rng, problem, count=2)
        starts = dict(zip(blocks, starts_of(blocks, problem.N, [row.g for row in problem.rows])))
        starts = {block: start for block, start in starts.items() if start.n}
        for block, mass in invert(problem, starts, (), AbsurdRows(rng, problem), Meter()).items():
            yield mass, oracle.window_mass(problem, block)

    assert informative(trial, 150) > 40


def test_three_axes():
    def trial(rng):
        problem = random_problem(rng, step=0, rows=3, letters=4, span=2, most=14)
        plan = SumLattice(problem, origin(problem), rng.choice([1, 2, 4]))
        plan.grid = lambda layout: damped(layout, layout.slabs) if layout.slabs else boxed(layout)
        yield invert(problem, {(): origin(problem)}, (), plan, Meter())[()], oracle.window_mass(problem)

    assert informative(trial, 40) > 10


class NearlyRightRows(AbsurdRows):
    frame = SumLattice.frame

    def followers(self, places, leader, axes, tilt):
        return list(places), self.rng.choice([6, 10, 14])

    def multipliers(self):
        return [good * self.rng.choice([0.99, 1, 1.01]) for good in SumLattice.multipliers(self)]


def test_lopsided_laws_with_gaps_where_most_nodes_are_skipped():
    N, g = 150, (0, 6, 10, 15)

    def trial(rng):
        counts = [rng.randint(1, 9) * rng.choice([1, 10**9, 10**9]) for _ in g]
        power = fmpz_poly([dict(zip(g, counts)).get(value, 0) for value in range(16)]) ** N
        lo = rng.choice([1, 15 * N - 9, *rng.choices(range(15 * N - 9), k=3)])
        hi = lo + rng.choice([0, 0, 9])
        problem = Problem(N, Sampling.FIXED, fixed(*counts), (Row(g, lo, hi),))
        exact = mpq(int(sum(power[s] for s in range(lo, hi + 1))), sum(counts) ** N)
        yield invert(problem, {(): origin(problem)}, (), NearlyRightRows(rng, problem), Meter())[()], exact

    assert informative(trial, 40) > 10


def test_axes_that_do_not_determine_a_row_are_refused(monkeypatch):
    problem = Problem(9, Sampling.FIXED, (mpq(1, 3),) * 3, (Row((0, 1, 3), 5, 9),))
    monkeypatch.setattr(SumLattice, "frame", lambda *_: Frame([(0, 1, 2)], [(1,)]))
    with pytest.raises(ValueError, match="determine every row"):
        invert(problem, {(): origin(problem)}, (), SumLattice(problem, origin(problem), 20), Meter())


class AbsurdRate:
    def __init__(self, rng, letters, N, meter):
        self.rng, self.rate, self.variance = rng, N * wild(rng).exp(), N * wild(rng)

    def effort(self, nats):
        return any_nats(self.rng), self.rng.choice([40, 200])


@pytest.mark.parametrize("method", [by_inversion, by_convolution])
def test_bounds_on_counts(monkeypatch, method):
    def trial(rng):
        problem = random_problem(rng, step=0, rows=0, bounds=True, letters=3, most=25)
        letters = Counter(
            Letter(weight, *bound) for weight, bound in zip(problem.weights, problem.count_bounds() or ())
        )
        rows = RowMasses(200, SumLattice, Meter(), lambda _: None)
        if letters:
            yield (
                CountMasses(method, partial(AbsurdRate, rng), rows).mass(letters, problem.N),
                oracle.window_mass(problem),
            )

    monkeypatch.setattr(count_masses, "refined", lambda run, bits, positive: run(1))
    assert informative(trial, 40) > 5


class AbsurdUrn(AbsurdRows, UrnLattice):
    frame = SumLattice.frame

    def multipliers(self):
        """Those for a window that the urn cannot reach are so large that no fraction could hold its ceiling."""
        return [m.min(50).max(-50) if m.is_finite() else m for m in super().multipliers()]


def test_urns():
    def trial(rng):
        balls = [rng.randint(3, 12) for _ in range(3)]
        N = rng.randint(3, sum(balls) - 1)
        lo = rng.randint(1, 2 * N)
        problem = Problem(N, Sampling.URN, tuple(map(mpq, balls)), (Row((0, 1, 3), lo, lo + rng.randint(0, N)),))
        blocks = random_blocks(rng, problem, count=2)
        starts = {start.block: start for start in starts_of(blocks, N, [problem.rows[0].g]) if start.n}
        for block, mass in invert(problem, starts, (), AbsurdUrn(rng, problem), Meter()).items():
            yield mass, oracle.window_mass(problem, block)

    assert informative(trial, 90) > 8


class AbsurdPolya(AbsurdRows, PolyaLattice):
    def frame(self, rows, law):
        """The blank need not be at 0."""
        forms, normals, _ = SumLattice.frame(self, rows, law)
        return Frame([tuple(a + 3 for a in form) for form in forms], normals)

    def hermite(self, layout):
        if self.rng.random() < 0.1 and layout.slabs:
            return Hermite(Peak(layout, layout.slabs, whitening(layout)), 2, arb(9), range(4))
        return None

    def multipliers(self):
        """Some give odds of 1 or more."""
        return [good + wild(self.rng) / self.rng.choice([1, 30, 30]) for good in PolyaLattice.multipliers(self)]


def test_dirichlet_priors():
    def trial(rng):
        shapes, N = tuple(mpq(rng.randint(1, 40), 3) for _ in range(3)), rng.randint(3, 20)
        lo = rng.randint(1, 2 * N)
        problem = Problem(N, Sampling.DIRICHLET, shapes, (Row((0, 1, 3), lo, lo + rng.randint(0, N)),))
        blocks = random_blocks(rng, problem, count=2)
        starts = {start.block: start for start in starts_of(blocks, N, [problem.rows[0].g]) if start.n}
        for block, mass in invert(problem, starts, (), AbsurdPolya(rng, problem), Meter()).items():
            yield mass, oracle.window_mass(problem, block)

    assert informative(trial, 70) > 8


def test_contours():
    asked = []

    def trial(rng):
        def planner(shapes, bits):
            asked.append(shapes)
            places = (min(shapes.b, shapes.c) * mpq(z, 50) for z in sorted(rng.sample(range(50), 3)))
            return Contour(*places, mpq(rng.randint(1, 40), 4), arb(2) ** -rng.randint(0, 30), rng.randint(-40, 40))

        problem = Problem(60, Sampling.DIRICHLET, (mpq(40), mpq(81, 2)), (Row((0, 1), rng.randint(25, 35), 60),))
        with precision(100):
            mass = two_letter_mass(problem, 3, planner)
        yield mass, oracle.window_mass(problem)

    assert informative(trial, 30) > 5 and len(asked) > 20
