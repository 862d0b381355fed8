"""The term f(n) that one letter with the count n adds to a statistic T = Σ f_x(n_x).

A term does not know its letter, so letters that a statistic treats alike have equal terms.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Flag

from flint import arb
from gmpy2 import mpq

from exactprob.arithmetic import Real, to_arb
from exactprob.arithmetic.combinations import Combination
from exactprob.caching import cached_property
from exactprob.model.priors import Sampling


class Curvature(Flag):
    """What is proved about the differences f(n + 1) - f(n). That of a sum of terms is the `&` of theirs."""

    UNKNOWN = 0
    CONVEX = 1
    """They never fall."""
    CONCAVE = 2
    """They never rise."""
    LINEAR = 3


class Term(ABC):
    """A function of a count. It is hashable, and costs the same at any count, so no table of all counts is needed."""

    @abstractmethod
    def exact(self, n: int) -> Combination:
        """f(n), for a count that the prior allows."""

    def balls(self, counts: Iterable[int]) -> list[arb]:
        """Enclosures of f at the working precision."""
        return [self.exact(n).ball() for n in counts]

    @property
    def curvature(self) -> Curvature:
        return Curvature.UNKNOWN

    @property
    def unit(self) -> int | None:
        """A positive integer whose product with every f(n) is whole, if one is known."""
        return None


@dataclass(frozen=True)
class Multiple(Term):
    """slope·n. Only letters with equal terms of this kind can merge."""

    slope: Combination

    def exact(self, n: int) -> Combination:
        return self.slope * n

    def balls(self, counts: Iterable[int]) -> list[arb]:
        slope = self.slope.ball()
        return [slope * n for n in counts]

    @property
    def curvature(self) -> Curvature:
        return Curvature.LINEAR

    @property
    def unit(self) -> int | None:
        slope = self.slope.rational()
        return None if slope is None else int(slope.denominator)


@dataclass(frozen=True)
class _Discrepancy(Term):
    """A convex measure of how far a count is from the expected one."""

    expected: Combination

    @property
    def curvature(self) -> Curvature:
        return Curvature.CONVEX


class Divergence(_Discrepancy):
    """n·log(n/expected), which is 0 at n = 0. Other counts require expected > 0."""

    @cached_property
    def _log_expected(self) -> Combination:
        return self.expected.logarithm()

    def exact(self, n: int) -> Combination:
        return (Combination.log(n) - self._log_expected) * n if n else Combination()

    def balls(self, counts: Iterable[int]) -> list[arb]:
        expected = self.expected.ball()
        return [(n / expected).log() * n if n else arb(0) for n in counts]


class Pearson(_Discrepancy):
    """(n - expected)²/expected. Requires expected > 0."""

    @cached_property
    def _inverse(self) -> Combination:
        return Combination.of(1 / self.expected.value())

    def exact(self, n: int) -> Combination:
        return Combination.total((self._inverse * (n * n), Combination([(1, -2 * n)]), self.expected))

    def balls(self, counts: Iterable[int]) -> list[arb]:
        expected = self.expected.ball()
        return [gap * gap / expected for gap in (n - expected for n in counts)]

    @property
    def unit(self) -> int | None:
        expected = self.expected.rational()
        return None if expected is None else int(expected.numerator * expected.denominator)


class Deviation(_Discrepancy):
    """|n - expected|."""

    def exact(self, n: int) -> Combination:
        gap = Combination.of(n) - self.expected
        return gap * gap.sign()

    def balls(self, counts: Iterable[int]) -> list[arb]:
        expected = self.expected.ball()
        return [abs(n - expected) for n in counts]

    @property
    def unit(self) -> int | None:
        expected = self.expected.rational()
        return None if expected is None else int(expected.denominator)


@dataclass(frozen=True)
class Surprisal(Term):
    """-log(weight·(weight + step)·…/n!), with n factors: minus the logarithm of a letter's factor in a type's mass.

    Requires weight > 0, and in an urn n <= weight. A fixed baseline's weight may be any real.
    """

    sampling: Sampling
    weight: Combination

    @cached_property
    def _log_weight(self) -> Combination:
        return self.weight.logarithm()

    @cached_property
    def _shape(self) -> mpq:
        return self.weight.value().rational()

    def exact(self, n: int) -> Combination:
        log_gamma = Combination.log_gamma
        if self.sampling == Sampling.FIXED:
            log_product = self._log_weight * n
        elif self.sampling == Sampling.DIRICHLET:
            log_product = log_gamma(self._shape + n) - log_gamma(self._shape)
        else:
            log_product = log_gamma(self._shape + 1) - log_gamma(self._shape - n + 1)
        return log_gamma(n + 1) - log_product

    def balls(self, counts: Iterable[int]) -> list[arb]:
        if self.sampling == Sampling.FIXED:
            log_weight = self.weight.ball().log()
            return [arb(n + 1).lgamma() - log_weight * n for n in counts]
        step = int(self.sampling)
        start = to_arb(self._shape + 1 if self.sampling == Sampling.URN else self._shape)
        at_start = start.lgamma()
        return [arb(n + 1).lgamma() - ((start + step * n).lgamma() - at_start) * step for n in counts]

    @property
    def curvature(self) -> Curvature:
        """The differences are log((n + 1)/(weight + step·n))."""
        if self.sampling != Sampling.DIRICHLET or self._shape > 1:
            return Curvature.CONVEX
        return Curvature.LINEAR if self._shape == 1 else Curvature.CONCAVE

    @property
    def unit(self) -> int | None:
        return 1 if self.curvature == Curvature.LINEAR else None


def log_term(weight: mpq, step: int, n: int) -> arb:
    """Enclose log w(n), for a letter's factor w(n) in a type's mass. Requires an urn to hold n balls."""
    if step > 0:
        rising = to_arb(weight + n).lgamma() - to_arb(weight).lgamma()
    elif step < 0:
        rising = to_arb(weight + 1).lgamma() - to_arb(weight + 1 - n).lgamma()
    else:
        rising = n * to_arb(weight).log()
    return rising - arb(n + 1).lgamma()


@dataclass(frozen=True)
class Occurs(Term):
    """1 if the letter is drawn, and otherwise 0."""

    def exact(self, n: int) -> Combination:
        return Combination.of(min(n, 1))

    def balls(self, counts: Iterable[int]) -> list[arb]:
        return [arb(min(n, 1)) for n in counts]

    @property
    def curvature(self) -> Curvature:
        return Curvature.CONCAVE

    @property
    def unit(self) -> int | None:
        return 1


@dataclass(frozen=True)
class General(Term):
    """Any function of the count, with what its maker has proved about it. Equal terms share one function object."""

    function: Callable[[int], Real | Combination]
    known_curvature: Curvature = Curvature.UNKNOWN
    known_unit: int | None = None

    @cached_property
    def _values(self) -> dict[int, Combination]:
        """A real with no exact form cancels only against itself, so each is made once."""
        return {}

    def exact(self, n: int) -> Combination:
        if n not in self._values:
            self._values[n] = Combination.of(self.function(n))
        return self._values[n]

    @property
    def curvature(self) -> Curvature:
        return self.known_curvature

    @property
    def unit(self) -> int | None:
        return self.known_unit


@dataclass(frozen=True)
class Shifted(Term):
    """f(drawn + n): the term once the letter has been drawn so many times."""

    term: Term
    drawn: int

    def exact(self, n: int) -> Combination:
        return self.term.exact(self.drawn + n)

    def balls(self, counts: Iterable[int]) -> list[arb]:
        return self.term.balls(self.drawn + n for n in counts)

    @property
    def curvature(self) -> Curvature:
        return self.term.curvature

    @property
    def unit(self) -> int | None:
        return self.term.unit
