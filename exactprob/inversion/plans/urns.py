"""The plan for an urn: that for rows, at odds with which about N balls are drawn."""

from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from operator import mul

from flint import arb

from exactprob.arithmetic import precision
from exactprob.geometry import Row, dot, minus
from exactprob.inversion.blocks import Start
from exactprob.inversion.layout import Frame
from exactprob.inversion.plans.rows import SumLattice
from exactprob.inversion.plans.saddle import RIDGE, Target, around
from exactprob.inversion.plans.tilts import Tilt, tilt_for
from exactprob.inversion.tilting import TiltedUrn
from exactprob.model import Problem, Sampling


def _log_odds(problem: Problem, start: Start, multipliers: Sequence[arb]) -> list[arb]:
    """The search counts the last multiplier from the odds at which the right number is drawn on average."""
    even = (arb(start.n) / int(sum(problem.weights) - problem.N)).log()
    return [*multipliers[:-1], multipliers[-1] + even]


class _TiltedBalls:
    """The rows' sums over the balls drawn, and their number."""

    def __init__(self, problem: Problem, start: Start, multipliers: list[arb]) -> None:
        self.urn = TiltedUrn(problem, _log_odds(problem, start, multipliers))
        counts = self.urn.counts(start)
        self._means = [count * drawn for count, (_, (drawn, _)) in zip(counts, self.urn.groups)]
        self._variances = [mean * blank for mean, (_, (_, blank)) in zip(self._means, self.urn.groups)]
        self.cumulant = dot(counts, self.urn.log_totals)

    def means(self) -> list[arb]:
        return [dot(self._means, row.g) for row in self.urn.rows]

    def covariances(self, i: int) -> list[arb]:
        weighted = list(map(mul, self._variances, self.urn.rows[i].g))
        return [dot(weighted, row.g) for row in self.urn.rows]

    def reach(self, step: Mapping[int, arb]) -> tuple[arb, arb]:
        points = zip(*(self.urn.rows[i].g for i in step))
        most = max(abs(dot(list(step.values()), point)).mid() for point in points)
        return most, most


@lru_cache(64)
def _tilt(problem: Problem, start: Start, bits: int) -> Tilt:
    targets = [around(lo - s, hi - s) for (_, lo, hi), s in zip(problem.rows, start.shift)]
    targets.append(Target(arb(start.n), arb(start.n)))
    with precision(bits):
        ridge = arb(RIDGE) / max(max(row.g) for row in problem.rows) ** 2
        tilt = tilt_for(partial(_TiltedBalls, problem, start), targets, UrnLattice.dimension(problem), ridge)
        log_odds = partial(_log_odds, problem, start)
        return tilt._replace(saddle=log_odds(tilt.saddle), multipliers=log_odds(tilt.multipliers))


class UrnLattice(SumLattice):
    """The lattice of the rows' sums and the number drawn. Requires an urn of more than N balls."""

    sampling = Sampling.URN

    @staticmethod
    def dimension(problem: Problem) -> int:
        return SumLattice.dimension(problem) + 1

    @staticmethod
    def draws(problem: Problem) -> int:
        return int(sum(problem.weights))

    @staticmethod
    def points(problem: Problem) -> int:
        return SumLattice.points(problem) * (problem.N + 1)

    def frame(self, rows: Sequence[Row], law: Sequence[arb]) -> Frame | None:
        """The blank is at 0 on each axis, so a ball's characteristic function depends on one wave."""
        frame = super().frame(rows, law)
        return frame and frame._replace(forms=[minus(form, [form[-1]] * len(form)) for form in frame.forms])

    def tilt(self) -> Tilt:
        return _tilt(self.problem, self.start, 100 + self.extent.bit_length())
