"""The masses of many blocks in a window of rows: which inversions run, and when the complement is summed instead."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from flint import arb
from gmpy2 import mpq

from exactprob.arithmetic import Ball, Enclosed, magnitude, precision
from exactprob.geometry import dot
from exactprob.inversion.accuracy import Nats, accurate, nats_for, refined
from exactprob.inversion.blocks import Start, origin, starts_of
from exactprob.inversion.meter import Meter
from exactprob.inversion.rows import RowPlan, invert
from exactprob.inversion.tails import margins
from exactprob.inversion.tilting import tilted_window
from exactprob.model import Block, Problem
from exactprob.model.problem import tails

RowPlanner: TypeAlias = Callable[[Problem, Start, Nats], RowPlan]
"""The plan for an inversion that suits one start."""

_FEWEST_BITS = 10
_CEILING_NATS = 60
"""They only set the precision, which must also serve the huge multipliers of a window that holds no type."""


def nearly_certain(problem: Problem) -> bool:
    """Whether the mean is four standard deviations inside every row."""
    N, size = problem.N, sum(problem.weights)
    draws = N * (size + problem.step * N) / (size + problem.step)
    for g, lo, hi in problem.rows:
        mean, square = dot(problem.weights, g) / size, dot(problem.weights, [a * a for a in g]) / size
        margin = min(margins(N * mean, (lo, hi), (0, N * max(g))))
        if margin <= 0 or margin**2 < 16 * draws * (square - mean**2):
            return False
    return True


def ceilings(problem: Problem, blocks: Sequence[Block], planner: RowPlanner) -> list[arb]:
    """For each block, Chernoff's bound on the mass."""
    plan = planner(problem, origin(problem), _CEILING_NATS)
    with precision(plan.bits):
        tilt = tilted_window(problem, plan.saddle())
        return [tilt.ceiling(start).upper() for start in starts_of(blocks, problem.N, [row.g for row in problem.rows])]


def missed_row(piece: Problem) -> Problem:
    """The first row alone of a piece of a complement."""
    return piece._replace(rows=piece.rows[:1])


class Part(NamedTuple):
    """A window whose mass is added or subtracted, and the bits to which it is needed. With none, a ceiling will do."""

    sign: int
    window: Problem
    bits: int | None


def parts_of(problem: Problem, bits: int, planner: RowPlanner, turned: int = 0) -> list[Part]:
    """A window with a loose row is that without the row, less the row's tails. Those need the fewer bits the rarer.

    The first rows, as many as `turned`, are such tails, and they stay.
    """
    loose = [i for i in planner(problem, origin(problem), nats_for(bits)).loose_rows() if i >= turned]
    if not loose:
        return [Part(1, problem, bits)]
    others = problem.rows[: loose[0]] + problem.rows[loose[0] + 1 :]
    (whole,) = ceilings(problem, [()], planner)

    def parts(sign: int, window: Problem, turned: int) -> list[Part]:
        needed = bits - 1 + magnitude(ceilings(window, [()], planner)[0] / whole)
        # A ceiling is too high by up to about √N for each row.
        if needed < -len(window.rows) * (problem.N.bit_length() // 2 + 4):
            return [Part(sign, window, None)]
        inner = parts_of(window, min(max(needed, _FEWEST_BITS), 2 * bits), planner, turned)
        return [part._replace(sign=sign * part.sign) for part in inner]

    found = parts(1, problem._replace(rows=others), 0)
    for tail in tails(problem.rows[loose[0]], problem.N):
        found += parts(-1, problem._replace(rows=(tail, *others)), turned + 1)
    return found


class RowMasses(NamedTuple):
    """Each method takes a window of rows alone. It encloses every block, and the spare ones that come out well."""

    bits: int
    planner: RowPlanner
    meter: Meter
    holds_a_type: Callable[[Problem], bool | None]
    """Must be right where it answers."""

    def masses(self, problem: Problem, blocks: Sequence[Block], spare: Sequence[Block] = ()) -> dict[Block, Enclosed]:
        """A window that is nearly certain is summed from outside, so that 1 - P(window) keeps its digits."""
        if not nearly_certain(problem):
            return dict(self.inside(problem, blocks, spare))
        with precision(self.bits + 16):
            missed = self.outside(problem, blocks, spare)
            masses = {block: Ball(mpq(1), -tail) for block, tail in missed.items() if 2 * tail < 1}
        return {**masses, **self.inside(problem, [block for block in blocks if block not in masses])}

    def inside(self, problem: Problem, blocks: Sequence[Block], spare: Sequence[Block] = ()) -> dict[Block, arb | int]:
        """By the window's parts. A block that comes out inaccurate is taken again from the window as it is."""
        if not blocks or len(parts := parts_of(problem, self.bits, self.planner)) == 1:
            return self._whole(problem, blocks, spare)
        every = list(dict.fromkeys([*blocks, *spare]))
        totals = dict.fromkeys(every, arb(0))
        with precision(self.bits + 16):
            for sign, window, bits in parts:
                found: Mapping[Block, arb | int]
                if bits is None:
                    bounds = ceilings(window, every, self.planner)
                    found = {block: bound.union(0) for block, bound in zip(every, bounds)}
                else:
                    found = self._replace(bits=bits)._whole(window, blocks, spare)
                totals = {block: total + sign * found[block] for block, total in totals.items() if block in found}
        masses = {block: total for block, total in totals.items() if total > 0 and accurate(total, self.bits)}
        return {**masses, **self._whole(problem, [block for block in blocks if block not in masses])}

    def _whole(self, problem: Problem, blocks: Sequence[Block], spare: Sequence[Block] = ()) -> dict[Block, arb | int]:
        """One block leads each inversion. Those that it leaves inaccurate wait for a nearer leader."""
        masses: dict[Block, arb | int] = {}
        pending: dict[Block, Start] = {}
        tops = [max(row.g) for row in problem.rows]
        every = list(dict.fromkeys([*blocks, *spare]))
        for block, start in zip(every, starts_of(every, problem.N, [row.g for row in problem.rows])):
            possible = all(
                lo - start.n * top <= s <= hi for (_, lo, hi), s, top in zip(problem.rows, start.shift, tops)
            )
            if possible and start.n:
                pending[block] = start
            else:
                masses[block] = int(possible)
        waiting = sorted((block for block in blocks if block in pending), key=pending.__getitem__)
        while waiting:
            leader = () if () in waiting else waiting[len(waiting) // 2]
            rest = problem.after(leader)
            feasible = rest is not None and self.holds_a_type(rest)
            if feasible is False and not leader:
                return dict.fromkeys(every, 0)
            found = (
                {leader: 0} if feasible is False else self._led_by(leader, problem, pending, positive=bool(feasible))
            )
            masses |= found
            for block in found:
                del pending[block]
            waiting = [block for block in waiting if block in pending]
        return masses

    def outside(self, problem: Problem, blocks: Sequence[Block], spare: Sequence[Block] = ()) -> dict[Block, arb]:
        """The masses of the complement. A piece that is negligible beside the larger ones is only bounded."""
        totals = dict.fromkeys([*blocks, *spare], arb(0))
        pieces = [
            (dict(zip(totals, ceilings(missed_row(piece), list(totals), self.planner))), piece)
            for piece in problem.complement()
        ]
        for bounds, piece in sorted(pieces, key=lambda each: each[0][blocks[0]], reverse=True):
            slight = {block for block in totals if bounds[block] * (len(pieces) << self.bits) < totals[block]}
            needed = [block for block in blocks if block not in slight]
            found = {block: bounds[block].union(0) for block in slight} | self.inside(piece, needed, spare)
            totals = {block: total + found[block] for block, total in totals.items() if block in found}
        return totals

    def _led_by(
        self, leader: Block, problem: Problem, starts: Mapping[Block, Start], *, positive: bool
    ) -> Mapping[Block, arb | int]:
        """The leader's mass and the accurate ones beside it."""
        masses: dict[Block, arb] = {}

        def run(nats: Nats) -> arb:
            nonlocal masses
            masses = invert(problem, starts, leader, self.planner(problem, starts[leader], nats), self.meter)
            return masses[leader]

        refined(run, self.bits, positive=positive)
        return {block: mass for block, mass in masses.items() if block == leader or accurate(mass, self.bits)}
