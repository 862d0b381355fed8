"""The tilt for a window of several rows. From three axes on, a row that barely acts makes the trapezoid rule dear.

Its weight falls so slowly along an edge of the window that the periods must be long. So each wide row gets a
multiplier of some size, with the signs that raise Chernoff's bound the least. A row that gets the sign of its outside
is named, for `row_masses.py` to replace by its tails.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import Generic, NamedTuple

from flint import arb, arb_mat

from exactprob.caching import cached_property
from exactprob.inversion.accuracy import Nats
from exactprob.inversion.layout import MOST_AXES
from exactprob.inversion.plans.saddle import NEAR, RIDGE, Law, Target, saddle_point

MANY_AXES = 3
_EXACTLY = 10.0**-10
"""The Gauss–Hermite rule, which needs several rows, gains from a mean that is very near the window's corner."""
_DAMPING = 3.6
"""The weight should fall by so many nats in a standard deviation along each edge."""
_TURNING = 2
"""What it costs to replace a row by its tails, as nats of Chernoff's bound."""
_MOST_EXCESS = 30
_FAR = 20
"""A row that is met by this many standard deviations is dropped, even after the tilt has been raised."""


class Tilt(NamedTuple):
    saddle: list[arb]
    multipliers: list[arb]
    excess: Nats
    """About what is lost by inverting at the multipliers, and not at the saddle point."""
    loose: list[int]
    """The rows that are better replaced by their tails."""


def tilt_for(
    family: Callable[[list[arb]], Law], targets: Sequence[Target], axes: int, ridge: arb | float = RIDGE
) -> Tilt:
    """`axes` is the most that the rows can span."""
    saddle, law = saddle_point(family, targets, ridge, NEAR if len(targets) == 1 else _EXACTLY)
    plain = Tilt(saddle, saddle, 0, [])
    if axes < MANY_AXES:
        return plain
    normal = _Normal(saddle, law, targets)
    if not (MANY_AXES <= len(normal.live) <= min(axes, MOST_AXES)) or normal.damps(saddle):
        return plain
    if not normal.is_regular:
        return plain._replace(loose=[i for i in normal.inward if saddle[i].is_zero()])
    choices = sorted(normal.choices(), key=lambda choice: choice.cost + _TURNING * len(choice.turned))
    raised = next(choice.multipliers for choice in choices if not choice.turned)
    loose = sorted(choices[0].turned, key=lambda i: not saddle[i].is_zero())
    excess = _exponent(family(raised), raised, targets) - _exponent(law, saddle, targets)
    if not excess < _MOST_EXCESS:
        return plain._replace(loose=loose)
    # The window's lighter weights give back about a third.
    return Tilt(saddle, raised, max(round(float(2 * excess / 3)), 0), loose)


def _exponent(law: Law, multipliers: Sequence[arb], targets: Sequence[Target]) -> arb:
    return law.cumulant - sum(m * (hi if m < 0 else lo) for m, (lo, hi) in zip(multipliers, targets))


class _Choice(NamedTuple):
    multipliers: list[arb]
    cost: float
    """How much higher Chernoff's exponent is than at the saddle point."""
    turned: list[int]
    """The rows whose multipliers have the sign of their outside."""


class _Normal(Generic[Law]):
    """The sums at the saddle point, as if they were normal."""

    def __init__(self, saddle: list[arb], law: Law, targets: Sequence[Target]) -> None:
        self._saddle = saddle
        self._covariances = [law.covariances(i) for i in range(len(targets))]
        self.live: list[int] = []
        self.inward: dict[int, int] = {}
        """For each live row that is wide, the sign of a multiplier at its nearer edge."""
        self._gaps = [arb(0)] * len(targets)
        """From the mean to that edge."""
        for i, (mean, (lo, hi)) in enumerate(zip(law.means(), targets)):
            variance = self._covariances[i][i] = (self._covariances[i][i] * (1 + RIDGE) + RIDGE).abs_upper()
            if (mean - lo).min(hi - mean) < _FAR * variance.sqrt():
                self.live.append(i)
                if hi - lo > 2 * variance.sqrt() + 1:
                    self.inward[i] = 1 if 2 * mean < lo + hi else -1
                    self._gaps[i] = (lo if self.inward[i] > 0 else hi) - mean

    def _solved(self, rows: Sequence[int], sides: Sequence[arb]) -> dict[int, arb]:
        hessian = arb_mat([[self._covariances[i][j] for j in rows] for i in rows])
        return dict(zip(rows, hessian.solve(arb_mat(len(rows), 1, sides), algorithm="approx").entries()))

    @cached_property
    def _precisions(self) -> dict[int, arb]:
        """1 over each live row's variance given the others."""
        return {i: abs(self._solved(self.live, [arb(i == j) for j in self.live])[i]) for i in self.live}

    @property
    def is_regular(self) -> bool:
        return all(16 * RIDGE * own * self._covariances[i][i] < 1 for i, own in self._precisions.items())

    @cached_property
    def _least(self) -> dict[int, arb]:
        """The multiplier that damps each wide row."""
        return {i: (_DAMPING * self._precisions[i].sqrt()).min(1).mid() for i in self.inward}

    def damps(self, multipliers: Sequence[arb]) -> bool:
        return all(abs(multipliers[i]) >= least for i, least in self._least.items())

    def choices(self) -> Iterator[_Choice]:
        """Each wide row is held at its least multiplier, of either sign, or is left free to find a greater one."""
        for signs in product((1, 0, -1), repeat=len(self.inward)):
            held = {i: sign * least for (i, least), sign in zip(self._least.items(), signs) if sign}
            steps = {i: multiplier - self._saddle[i] for i, multiplier in held.items()}
            if free := [i for i in self.live if i not in held]:
                steps |= self._solved(free, [self._gaps[i] - self._drift(i, steps) for i in free])
            multipliers = [held.get(i, (own + steps.get(i, 0)).mid()) for i, own in enumerate(self._saddle)]
            if self.damps(multipliers):
                cost = sum(step * (self._drift(i, steps) / 2 - self._gaps[i]) for i, step in steps.items())
                turned = [i for i, sign in self.inward.items() if sign * multipliers[i] < 0]
                yield _Choice(multipliers, float(cost), turned)

    def _drift(self, i: int, steps: Mapping[int, arb]) -> arb:
        """How far these steps of the multipliers move the mean of a row."""
        return sum((self._covariances[i][j] * step for j, step in steps.items()), arb(0))
