"""Exact relations among the real values of a function, which can turn a condition on its sum into integer rows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from itertools import takewhile
from operator import mul

from flint import fmpz
from gmpy2 import mpq

from exactprob.arithmetic import Number, Value, is_rational, judge
from exactprob.arithmetic.forms import Atom, Form, Monomial
from exactprob.errors import LimitError, NotExact, Undecided
from exactprob.model.slabs import Slab
from exactprob.model.statistics import Linear, indicator

_MAX_DENOMINATORS = 4
_MAX_PRIME_BITS = 256


def _coefficients(numbers: Sequence[Number | Value]) -> dict[Monomial, tuple[mpq, ...]] | None:
    """The numbers, all times one factor that is not 0, as rational combinations of some monomials."""
    with suppress(LimitError, NotExact, Undecided):
        forms = [Value.of(number).formula.form("either") for number in numbers]
        denominators = list(dict.fromkeys(Form(form.bottom) for form in forms))
        if len(denominators) > _MAX_DENOMINATORS:
            return None
        tops = [
            reduce(mul, (other for other in denominators if other.top != form.bottom), Form(form.top)).top
            for form in forms
        ]
        coefficients: dict[Monomial, list[mpq]] = defaultdict(lambda: [mpq(0)] * len(tops))
        for place, top in enumerate(tops):
            for monomial, coefficient in top.items():
                coefficients[monomial][place] = coefficient
        return {monomial: tuple(part) for monomial, part in coefficients.items()}
    return None


def rational_parts(g: Sequence[Number]) -> list[tuple[mpq, ...]]:
    """Rational functions whose sums determine that of g.

    >>> from exactprob.syntax import read_number
    >>> sorted([int(a) for a in part] for part in rational_parts([read_number(f"log({x})", "g") for x in (2, 3, 12)]))
    [[0, 1, 1], [1, 0, 2]]
    """
    if is_rational(g):
        return [tuple(g)]
    parts = _coefficients(g)
    return list(parts.values()) if parts and len(parts) < len(g) else [indicator(x, len(g)) for x in range(len(g))]


def rescaled(slab: Slab) -> Slab | None:
    """The same set with a rational function, if the slab's own is a real multiple of one plus a constant."""
    assert isinstance(slab.statistic, Linear)
    g = slab.statistic.g
    start = g[0]
    unit = next((abs(value - start) for value in g if value != start), mpq(1))
    scaled = tuple(takewhile(lambda value: is_rational([value]), ((value - start) / unit for value in g)))
    if len(scaled) < len(g):
        return None
    lower, upper = (None if end is None else (end - start) / unit for end in (slab.lower, slab.upper))
    return slab._replace(statistic=Linear(scaled), lower=lower, upper=lower if slab.equality else upper)


def _at_an_end(slab: Slab, g: Sequence[Number]) -> Slab | None:
    """The same set as a bound on a frequency, if the slab's one end is the least or the greatest value of g.

    The types on that end would keep any rounding of g from deciding their side.
    """
    ends = [end for end in (slab.lower, slab.upper) if end is not None]
    if len(ends) != 1 and not slab.equality:
        return None
    for extreme, inward in (min(g), 1), (max(g), -1):
        if judge(ends[0], "=", extreme).holds:
            others = Linear(tuple(mpq(0 if value == extreme else inward) for value in g))
            lower, upper = (None if end is None else Value.of(0) for end in (slab.lower, slab.upper))
            return slab._replace(statistic=others, lower=lower, upper=upper)
    return None


def _is_prime(number: mpq | None) -> bool:
    if number is None or number.denominator != 1 or number.numerator.bit_length() > _MAX_PRIME_BITS:
        return False
    return bool(fmpz(int(number)).is_prime())


def _is_log_or_pi(atom: Atom) -> bool:
    return atom.kind == "pi" or (atom.kind == "log" and _is_prime(atom.argument.rational()))


def _independent(monomials: Sequence[Monomial]) -> bool:
    """Whether the monomials are known to be linearly independent over the rationals; see docs/methods/reals.md."""
    rests = []
    for monomial in monomials:
        radicals = {(atom, power) for atom, power in monomial if atom.kind == "integer"}
        if not all(_is_prime(mpq(atom.argument)) and 0 < power < 1 for atom, power in radicals):
            return False
        rests.append(dict(monomial - radicals))
    atoms = {atom for rest in rests for atom in rest}
    if len(atoms) == 1 and all(
        _is_log_or_pi(atom) or (atom.kind, atom.argument) == ("exp", Form.of(1)) for atom in atoms
    ):
        return True  # the powers of one transcendental number
    # A factor that they all share, such as 1/log(2), changes nothing.
    least = {atom: min(rest.get(atom, 0) for rest in rests) for atom in atoms}
    for rest in rests:
        factors = [(atom, power) for atom in atoms if (power := rest.get(atom, 0) - least[atom])]
        if len(factors) > 1 or not all(_is_log_or_pi(atom) and power == 1 for atom, power in factors):
            return False
    return True


def split_equation(g: Sequence[Number], level: Value) -> list[Slab] | None:
    """Rational equations that a type meets if and only if its mean of g is the level, or None if none are known.

    A law with irrational masses can meet the one and miss the others, so projections do not use this.
    """
    parts = _coefficients([*g, level])
    if parts is None or not _independent(list(parts)):
        return None
    return [Slab(Linear(tuple(part)), Value(mean), Value(mean), equality=True) for *part, mean in parts.values()]


def rational_slabs(slab: Slab) -> list[Slab] | None:
    """Slabs of rational functions that hold the same types as this one, or None if exact relations give none.

    >>> from exactprob.syntax import read_number
    >>> g = tuple(read_number(f"log({x})", "g") for x in (1, 2, 3))
    >>> level = Value.of(6).log() / 4
    >>> [each.lower.exact_text() for each in rational_slabs(Slab(Linear(g), level, level, equality=True))]
    ['1/4', '1/4']
    """
    if not isinstance(slab.statistic, Linear) or is_rational(slab.statistic.g):
        return [slab]
    if same := rescaled(slab) or _at_an_end(slab, slab.statistic.g):
        return [same]
    if slab.equality and slab.lower is not None and not (slab.open_lower or slab.open_upper):
        return split_equation(slab.statistic.g, slab.lower)
    return None
