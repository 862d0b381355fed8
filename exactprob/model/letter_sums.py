"""The standard statistics that add over the letters, at one N. `law` is a probability for each letter."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import and_

from gmpy2 import mpq

from exactprob.arithmetic import Real, Value
from exactprob.arithmetic.combinations import Combination
from exactprob.geometry import Row
from exactprob.model.conditions import SumCondition
from exactprob.model.events import MIRRORED
from exactprob.model.priors import Sampling
from exactprob.model.statistics import Statistic
from exactprob.model.terms import Deviation, Divergence, Multiple, Occurs, Pearson, Surprisal, Term

_ZERO = Multiple(Combination())


@dataclass(frozen=True)
class LetterSum(Statistic):
    """offset + factor·Σ terms[x](n_x), where n_x is the count of the letter x. The factor is not 0."""

    terms: tuple[Term, ...]
    factor: mpq = field(default_factory=lambda: mpq(1))
    offset: Combination = field(default_factory=Combination)

    def exact(self, counts: Sequence[int]) -> Combination:
        """The value at a type. As a level it ties with that type at no cost, which a Value may not."""
        return Combination.total(term.exact(n) for term, n in zip(self.terms, counts)) * self.factor + self.offset

    def at(self, counts: Sequence[int]) -> Value:
        return self.exact(counts).value()

    def compared(self, relation: str, level: Combination | Real) -> SumCondition:
        """The condition `statistic relation level`, for one of = != < <= > >=."""
        relation = relation if self.factor > 0 else MIRRORED[relation]
        return SumCondition.of(self.terms, relation, (Combination.of(level) - self.offset) * (1 / self.factor))


def _expected(law: Sequence[Real], N: int) -> list[Combination]:
    return [Combination.of(p) * N for p in law]


def kl(law: Sequence[Real], N: int) -> LetterSum:
    """D(Q‖law) for the type Q. It has no value at a type that uses a letter which the law does not.

    >>> kl([mpq(1, 2), mpq(1, 2)], 4).at([4, 0]).exact_text()
    'log(2)'
    """
    return LetterSum(tuple(map(Divergence, _expected(law, N))), mpq(1, N))


def tv(law: Sequence[Real], N: int) -> LetterSum:
    return LetterSum(tuple(map(Deviation, _expected(law, N))), mpq(1, 2 * N))


def chi2(law: Sequence[Real], N: int) -> LetterSum:
    """Pearson's statistic. It is for the types that use no letter which the law does not."""
    return LetterSum(tuple(Pearson(each) if each.sign() else _ZERO for each in _expected(law, N)))


def entropy(letters: int, N: int) -> LetterSum:
    """The entropy of the type, in nats."""
    return LetterSum((Divergence(Combination.of(N)),) * letters, mpq(-1, N))


def distinct(letters: int) -> LetterSum:
    """The number of letters that occur."""
    return LetterSum((Occurs(),) * letters)


def linear_sum(values: Sequence[Real]) -> LetterSum:
    """Σ n_x·values[x], for any reals."""
    return LetterSum(tuple(Multiple(Combination.of(value)) for value in values))


def row_condition(row: Row, N: int) -> SumCondition:
    """A row as a condition on its sum, with no cut at an end that no type passes. Requires one end that some do."""
    total = linear_sum(row.g)
    sides = (">=", row.lo, N * min(row.g)), ("<=", row.hi, N * max(row.g))
    return reduce(and_, (total.compared(relation, edge) for relation, edge, end in sides if edge != end))


def log_type_prob(sampling: Sampling, weights: Sequence[Real], N: int) -> LetterSum:
    """The logarithm of the type's probability under one component, for the types that it can draw.

    Only a fixed baseline's weights may be irrational.

    >>> log_type_prob(Sampling.URN, [2, 3], 2).at([1, 1]).exp().exact_text()
    '3/5'
    """
    shapes = [Combination.of(weight) for weight in weights]
    terms = tuple(Surprisal(sampling, shape) if shape.sign() else _ZERO for shape in shapes)
    whole = Combination.of(1) if sampling == Sampling.FIXED else Combination.total(shapes)
    return LetterSum(terms, mpq(-1), Surprisal(sampling, whole).exact(N))
