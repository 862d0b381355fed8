"""Windows of three axes, with rows that barely act, against the sum over all types."""

import math
from itertools import product
from operator import getitem

import pytest
from enclosures import check, holds
from flint import arb
from gmpy2 import mpq
from problems import fixed

from exactprob.engines.emptiness import holds_a_type
from exactprob.geometry import dot
from exactprob.inversion import row_masses
from exactprob.inversion.blocks import origin
from exactprob.inversion.meter import Meter
from exactprob.inversion.plans.polya import UrnLattice
from exactprob.inversion.plans.rows import SumLattice
from exactprob.inversion.row_masses import Part, RowMasses, parts_of
from exactprob.model import Problem, Row, Sampling

VALUES, ODD, LAST = (0, 1, 2, 3), (0, 1, 0, 1), (0, 0, 0, 1)


def die(*rows):
    return Problem(36, Sampling.FIXED, fixed(1, 1, 1, 1), rows)


def urn(*rows):
    return Problem(36, Sampling.URN, tuple(map(mpq, (30, 25, 20, 35))), rows)


def by_types(problem, block):
    drawn = [dict(block).get(x, 0) for x in range(4)]
    n, left = problem.N - sum(drawn), [int(weight) - count for weight, count in zip(problem.weights, drawn)]
    inside = total = 0
    for some in (some for some in product(range(n + 1), repeat=3) if sum(some) <= n):
        counts = (*some, n - sum(some))
        if problem.sampling == Sampling.URN:
            ways = math.prod(map(math.comb, left, counts))
        else:
            ways = math.factorial(n) // math.prod(map(math.factorial, counts))
        total += ways
        if all(lo <= dot(g, counts) + dot(g, drawn) <= hi for g, lo, hi in problem.rows):
            inside += ways
    return mpq(inside, total)


@pytest.mark.parametrize(
    ("problem", "signs"),
    [
        (die(Row(VALUES, 62, 108), Row(ODD, 0, 16), Row(LAST, 0, 13)), {1, -1}),
        (die(Row(VALUES, 40, 66), Row(ODD, 0, 21), Row(LAST, 10, 36)), {1, -1}),
        (die(Row(VALUES, 58, 108), Row(ODD, 0, 16), Row(LAST, 11, 36)), {1, -1}),
        (die(Row(VALUES, 58, 108), Row(ODD, 0, 16), Row(LAST, 0, 8)), {1}),
        (urn(Row(VALUES, 62, 108), Row(ODD, 15, 25)), {1, -1}),
        (urn(Row(VALUES, 58, 108), Row(ODD, 0, 18)), {1}),
    ],
)
def test_loose_rows_and_small_multipliers(problem, signs):
    lattice = UrnLattice if problem.sampling == Sampling.URN else SumLattice
    assert {part.sign for part in parts_of(problem, 24, lattice)} == signs
    assert signs != {1} or lattice(problem, origin(problem), 20).tilt().excess > 0
    blocks = [(), ((1, 1),), ((3, 14),)]
    masses = RowMasses(24, lattice, Meter(), holds_a_type).masses(problem, blocks)
    for block in blocks:
        check(masses[block], by_types(problem, block), 14)


@pytest.mark.parametrize("sides", list(product((0, 1), repeat=3)))
def test_each_corner_at_one_point_is_inverted_as_a_narrow_one(sides):
    """The rows are strongly correlated, so half of the eight corners are flat."""
    N, squares = 10**6, (0, 1, 4, 9)
    edges = {VALUES: 3 * N // 2 + 900, squares: 7 * N // 2 + 2000, ODD: N // 2 - 300}
    halves = [(Row(g, 0, edge), Row(g, edge + 1, N * max(g))) for g, edge in edges.items()]
    problem = Problem(N, Sampling.FIXED, fixed(1, 1, 1, 1), tuple(map(getitem, halves, sides)))
    (corner,) = (part.window for part in parts_of(problem, 24, SumLattice) if len(part.window.rows) == 3)
    is_lower_half = {row.g: row.lo == 0 for row in corner.rows}
    assert is_lower_half[VALUES] != is_lower_half[squares]
    assert SumLattice(corner, origin(corner), 20).tilt().excess < 10


def test_a_rare_tail_takes_fewer_bits_and_a_far_one_none():
    N = 10**4
    rows = Row(VALUES, 16000, 3 * N), Row(ODD, 0, 4500), Row(LAST, 1, 2850)
    whole, far, near = parts_of(Problem(N, Sampling.FIXED, fixed(1, 1, 1, 1), rows), 60, SumLattice)
    assert (whole.bits, far.bits) == (60, None) and near.bits < 55


def test_a_tail_that_is_not_summed_needs_its_ceiling(monkeypatch):
    others = Row(VALUES, 58, 108), Row(ODD, 0, 16)
    problem, tail = die(*others, Row(LAST, 0, 15)), die(*others, Row(LAST, 16, 36))
    monkeypatch.setattr(row_masses, "parts_of", lambda *_: [Part(1, die(*others), 60), Part(-1, tail, None)])
    masses, exact = RowMasses(8, SumLattice, Meter(), holds_a_type), by_types(problem, ())
    assert holds(masses.inside(problem, [()])[()], exact)
    monkeypatch.setattr(row_masses, "ceilings", lambda *_: [arb(0)])
    assert not holds(masses.inside(problem, [()])[()], exact)


def test_a_tail_that_the_urn_cannot_reach_is_only_bounded():
    problem = Problem(
        600, Sampling.URN, (mpq(1), mpq(1), mpq(600)), (Row((0, 0, 1), 579, 600), Row((0, 1, 1), 598, 600))
    )
    assert [part.bits for part in parts_of(problem, 24, UrnLattice) if part.sign < 0] == [None]
