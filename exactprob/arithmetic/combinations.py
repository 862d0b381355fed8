"""Rational combinations of logarithms and other reals: exact numbers that add quickly, and can be hashed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from flint import arb
from gmpy2 import mpq

from exactprob.arithmetic.convert import Rational, precision, to_arb, working_bits
from exactprob.arithmetic.forms import Form, _factors
from exactprob.arithmetic.formula import Formula
from exactprob.arithmetic.functions import total
from exactprob.arithmetic.value import Real, Value
from exactprob.errors import LimitError, NotExact, Undecided

MAX_FACTORS = 1_000_000
"""The most factors that a ratio of factorials is written out in."""


class LogGamma(NamedTuple):
    """log Γ(z) for a rational z > 0."""

    z: Rational


Basic: TypeAlias = int | LogGamma | Formula
"""1 stands for the number 1, and a greater integer for its logarithm. A Formula is any real, known by its identity."""

_prime_factors = lru_cache(4096)(_factors)


class Combination:
    """Σ coefficient·basic number. Two that are equal as objects are equal as numbers, and `sign` decides the rest.

    >>> factorials = Combination.log_gamma(7) - Combination.log_gamma(6) - Combination.log_gamma(4)
    >>> factorials.sign(), Combination.log(12) == Combination.of(Value.of(2).log() * 2 + Value.of(3).log())
    (0, True)
    """

    __slots__ = ("_hash", "coefficients")

    def __init__(self, parts: Iterable[tuple[Basic, Rational]] = ()) -> None:
        sums: dict[Basic, Rational] = {}
        for basic, coefficient in parts:
            sums[basic] = sums.get(basic, 0) + coefficient
        self.coefficients = {basic: coefficient for basic, coefficient in sums.items() if coefficient}
        self._hash: int | None = None

    @staticmethod
    def of(number: Combination | Real) -> Combination:
        """A real, split into a rational and logarithms of primes where its formula shows that. No engine runs."""
        if isinstance(number, Combination):
            return number
        value = Value.of(number)
        if value.constant is not None:
            return Combination([(1, value.constant)])
        with suppress(LimitError, Undecided):
            if (logarithms := _logarithms(value.formula.form("opaque"))) is not None:
                return logarithms
        return Combination([(value.formula, 1)])

    @staticmethod
    def log(q: Rational) -> Combination:
        """The logarithm of a rational q > 0."""
        return Combination(_prime_factors(mpq(q)).items())

    @staticmethod
    def log_gamma(z: Rational) -> Combination:
        return Combination() if z == 1 else Combination([(LogGamma(z), 1)])

    @staticmethod
    def total(terms: Iterable[Combination]) -> Combination:
        return Combination(part for term in terms for part in term.coefficients.items())

    def __add__(self, other: Combination) -> Combination:
        return Combination.total((self, other))

    def __sub__(self, other: Combination) -> Combination:
        return self + other * -1

    def __mul__(self, factor: Rational) -> Combination:
        return Combination((basic, coefficient * factor) for basic, coefficient in self.coefficients.items())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Combination) and self.coefficients == other.coefficients

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self.coefficients.items()))
        return self._hash

    def __repr__(self) -> str:
        return f"Combination({list(self.coefficients.items())})"

    def rational(self) -> mpq | None:
        """The number, if it is written as a rational."""
        return mpq(self.coefficients.get(1, 0)) if self.coefficients.keys() <= {1} else None

    def logarithm(self) -> Combination:
        """Requires a positive number."""
        rational = self.rational()
        return Combination.log(rational) if rational else Combination.of(self.value().log())

    def ball(self) -> arb:
        """An enclosure at the working precision."""
        return sum((_ball(basic) * to_arb(coefficient) for basic, coefficient in self.coefficients.items()), arb(0))

    def value(self) -> Value:
        """The same number. Its digits cost the same however large the factorials are."""
        gammas = Combination(part for part in self.coefficients.items() if isinstance(part[0], LogGamma))
        terms = [
            _value(basic) * coefficient
            for basic, coefficient in self.coefficients.items()
            if not isinstance(basic, LogGamma)
        ]
        if gammas.coefficients:
            terms.append(Value.certified(lambda bits: gammas.ball(), lambda: gammas._without_gammas().value()))
        return total(terms)

    def sign(self) -> int:
        """-1, 0 or 1, proved. Raises Undecided for a zero that neither primes nor exact forms show."""
        if not self.coefficients:
            return 0
        with precision(192):
            ball = self.ball()
        if ball > 0 or ball < 0:
            return 1 if ball > 0 else -1
        with suppress(LimitError, NotExact):
            return self._without_gammas().value().sign()
        return self.value().sign()

    def _without_gammas(self) -> Combination:
        """The same number, with each Γ(z + 1) written as z·Γ(z) until the gamma functions cancel."""
        parts: list[tuple[Basic, Rational]] = []
        classes: dict[Rational, list[tuple[Rational, Rational]]] = defaultdict(list)
        for basic, coefficient in self.coefficients.items():
            if isinstance(basic, LogGamma):
                classes[basic.z % 1].append((basic.z, coefficient))
            else:
                parts.append((basic, coefficient))
        for fraction, gammas in classes.items():
            if fraction and sum(coefficient for _, coefficient in gammas):
                raise NotExact("the value holds the gamma function of a fraction, which has no exact form")
            times: Rational = 0
            for (high, coefficient), (low, _) in pairwise([*sorted(gammas, reverse=True), (1, 0)]):
                times += coefficient
                if times:
                    parts += (_log_rising(low, int(high - low)) * times).coefficients.items()
        return Combination(parts)


def _log_rising(start: Rational, count: int) -> Combination:
    """The logarithm of start·(start + 1)·…, with `count` factors."""
    if count > MAX_FACTORS:
        raise LimitError(f"a ratio of factorials is past the limit of {MAX_FACTORS} factors; ask for digits instead")
    return Combination.total(Combination.log(start + i) for i in range(count))


def _logarithms(form: Form) -> Combination | None:
    """The form, if it is a rational plus rational multiples of logarithms of rationals."""
    if Form(form.bottom).rational() != 1:
        return None
    terms = []
    for monomial, coefficient in form.top.items():
        if not monomial:
            terms.append(Combination.of(coefficient))
            continue
        (atom, power), *others = monomial
        if others or power != 1 or atom.kind != "log" or (argument := atom.argument.rational()) is None:
            return None
        terms.append(Combination.log(argument) * coefficient)
    return Combination.total(terms)


def _ball(basic: Basic) -> arb:
    if isinstance(basic, LogGamma):
        return to_arb(basic.z).lgamma()
    if isinstance(basic, Formula):
        return basic.ball(working_bits()).plain()
    return arb(1) if basic == 1 else arb(basic).log()


def _value(basic: int | Formula) -> Value:
    if isinstance(basic, Formula):
        return Value(basic)
    return Value.of(1) if basic == 1 else Value.of(basic).log()
