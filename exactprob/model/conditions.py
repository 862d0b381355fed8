"""The condition that a letter sum T = Σ f_x(n_x) lies in a union of intervals. Every tie is decided exactly."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cmp_to_key, reduce
from typing import NamedTuple

from exactprob.arithmetic.combinations import Combination
from exactprob.model.priors import Block
from exactprob.model.terms import Curvature, Multiple, Shifted, Term


class Cut(NamedTuple):
    """A cut of the real line, which has below it the T < level, or if it is `closed` the T <= level."""

    level: Combination
    closed: bool

    def has_below(self, T: Combination) -> bool:
        sign = (T - self.level).sign()
        return sign < 0 or (sign == 0 and self.closed)


def _order(first: Cut, second: Cut) -> int:
    return (first.level - second.level).sign() or first.closed - second.closed


_RELATIONS = {
    "<": ((False,), True),
    "<=": ((True,), True),
    ">": ((True,), False),
    ">=": ((False,), False),
    "=": ((False, True), False),
    "!=": ((False, True), True),
}
"""For each, whether its cuts are closed, and whether it holds below them."""


@dataclass(frozen=True)
class SumCondition:
    """The cuts rise strictly. The condition is `lowest` below the first one, and changes at each.

    >>> from exactprob.model.terms import Occurs
    >>> two_letters = SumCondition.of((Occurs(),) * 3, "=", Combination.of(2))
    >>> two_letters.holds((4, 0, 1)), two_letters.complement().holds((5, 0, 0))
    (True, True)
    """

    terms: tuple[Term, ...]
    """One for each letter."""
    cuts: tuple[Cut, ...]
    lowest: bool

    @staticmethod
    def of(terms: Sequence[Term], relation: str, level: Combination) -> SumCondition:
        closures, lowest = _RELATIONS[relation]
        return SumCondition(tuple(terms), tuple(Cut(level, closed) for closed in closures), lowest)

    def complement(self) -> SumCondition:
        return replace(self, lowest=not self.lowest)

    def __and__(self, other: SumCondition) -> SumCondition:
        """Requires the same terms, as `|` does."""
        return self._joined(other, operator.and_)

    def __or__(self, other: SumCondition) -> SumCondition:
        return self._joined(other, operator.or_)

    def _joined(self, other: SumCondition, join: Callable[[bool, bool], bool]) -> SumCondition:
        cuts: list[Cut] = []
        mine, theirs = self.lowest, other.lowest
        changes = [(cut, True) for cut in self.cuts] + [(cut, False) for cut in other.cuts]
        for cut, is_mine in sorted(changes, key=lambda change: cmp_to_key(_order)(change[0])):
            before = join(mine, theirs)
            mine, theirs = (not mine, theirs) if is_mine else (mine, not theirs)
            if join(mine, theirs) == before:
                continue
            if cuts and _order(cuts[-1], cut) == 0:
                cuts.pop()
            else:
                cuts.append(cut)
        return SumCondition(self.terms, tuple(cuts), join(self.lowest, other.lowest))

    def intervals(self) -> list[tuple[Cut | None, Cut | None]]:
        """The lower and the upper end of each interval where it holds. None stands for no end."""
        ends = [None, *self.cuts, None]
        return [(ends[i], ends[i + 1]) for i in range(0 if self.lowest else 1, len(ends) - 1, 2)]

    @property
    def curvature(self) -> Curvature:
        """What all the terms share."""
        return reduce(operator.and_, (term.curvature for term in self.terms), Curvature.LINEAR)

    @property
    def is_linear(self) -> bool:
        """Whether T is a sum of one value for each draw."""
        return all(isinstance(term, Multiple) for term in self.terms)

    @property
    def unit(self) -> int | None:
        """A positive integer whose product with every term is whole, if one is known."""
        units = [term.unit or 0 for term in self.terms]
        return math.lcm(*units) or None

    def at(self, counts: Sequence[int]) -> Combination:
        """T at a type."""
        return Combination.total(term.exact(n) for term, n in zip(self.terms, counts))

    def holds_past(self, cuts: int) -> bool:
        """Whether it holds above just so many of its cuts."""
        return self.lowest == (cuts % 2 == 0)

    def admits(self, T: Combination) -> bool:
        return self.holds_past(sum(not cut.has_below(T) for cut in self.cuts))

    def holds(self, counts: Sequence[int]) -> bool:
        return self.admits(self.at(counts))

    def on(self, support: Sequence[int]) -> SumCondition:
        """The condition on these letters, where the others are never drawn."""
        kept = set(support)
        rest = Combination.total(term.exact(0) for x, term in enumerate(self.terms) if x not in kept)
        return replace(self.less(rest), terms=tuple(self.terms[x] for x in support))

    def less(self, known: Combination) -> SumCondition:
        """The condition on what is left of T beside a known part."""
        return replace(self, cuts=tuple(Cut(level - known, closed) for level, closed in self.cuts))

    def after(self, block: Block) -> SumCondition:
        """The condition on the other draws, once a block is drawn."""
        drawn = dict(block)
        terms = (Shifted(term, drawn[x]) if x in drawn else term for x, term in enumerate(self.terms))
        return replace(self, terms=tuple(terms))


def joined(conditions: Iterable[SumCondition]) -> list[SumCondition]:
    """Their conjunction, as one condition for each statistic."""
    found: dict[tuple[Term, ...], SumCondition] = {}
    for condition in conditions:
        found[condition.terms] = found[condition.terms] & condition if condition.terms in found else condition
    return list(found.values())
