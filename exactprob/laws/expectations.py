"""The mean of a statistic given the window, by the first of these that applies.

A polynomial in the counts is a sum of block probabilities, at any N. A letter sum needs only the law of each count.
The greatest count is a sum of tails. A piecewise polynomial, such as |sum(x) - a|, is a polynomial in each of its
cases. Anything else is averaged over a listing, as is whatever has few types.
docs/methods/statistics.md proves the error terms.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial
from itertools import takewhile
from typing import TypeAlias

from flint import arb
from gmpy2 import mpq

from exactprob import budget
from exactprob.arithmetic import Value, is_rational, total
from exactprob.engines import Cost
from exactprob.laws.conditioned import ConditionedLaw
from exactprob.laws.count_laws import AlikeCountLaws, CountLaws, likely_counts
from exactprob.laws.law import extended
from exactprob.laws.listing import added
from exactprob.laws.quantiles import QUICK_LISTING, quantile
from exactprob.model import (
    Block,
    Comparison,
    Event,
    Extreme,
    LetterSum,
    Linear,
    Statistic,
    block_size,
    pieces,
)
from exactprob.model.comparisons import MAX_CASES, Solver
from exactprob.model.events import EVERYTHING, All, Indicator, Unbounded
from exactprob.model.operations import is_total, scaled
from exactprob.model.statistics import Affine, Constant, Function, Scalar, scalar
from exactprob.model.terms import Curvature, Pearson, Term
from exactprob.prices import VALUE

MAX_BLOCKS = 20_000
"""The most blocks that a polynomial is written out in."""
_MAX_POWER = 100

Polynomial: TypeAlias = dict[Block, Scalar]
"""A block stands for the product of n·(n - 1)·… over its letters, with a factor for each of its draws."""


def expectation(law: ConditionedLaw, statistic: Statistic) -> Value:
    law.refuse_if_empty()
    match statistic:
        case Affine(inner=inner, scale=scale, shift=shift):
            return expectation(law, inner) * scale + shift
        case Function(name="+", args=terms):
            return total(expectation(law, term) for term in terms)
        case Indicator(event=event):
            return law.conditional(event)
        case Unbounded(finite=finite, infinite=infinite):
            if not law.excludes(infinite):
                raise statistic.fault
            return expectation(law, finite)
    if law.setting.prior.components[0].copies and isinstance(statistic, Extreme | LetterSum):
        return _over_unlisted_letters(law, statistic)
    if (polynomial := _times({(): mpq(1)}, statistic, law.N)) is not None:
        return _by_blocks(law, polynomial)
    if all(part.piece.planned for _, part in law.posterior):
        if isinstance(statistic, LetterSum):
            sums = [(share, CountLaws(law, part, statistic)) for share, part in law.posterior]
            if _beats_listing(law, statistic, Cost.total([each.cost(60) for _, each in sums])):
                return total(share * each.mean for share, each in sums) * statistic.factor + statistic.offset.value()
        if isinstance(statistic, Extreme) and _beats_listing(law, statistic, _tails_cost(law)):
            return _by_tails(law, statistic)
    if (cases := _cases(statistic, law.N)) and _cases_beat_listing(law, statistic, cases):
        laws = [(law.given(event), polynomial) for event, polynomial in cases]
        return total(each.prob * _by_blocks(each, polynomial) for each, polynomial in laws if not each.empty) / law.prob
    return _by_listing(law, statistic)


def _split(statistic: Statistic, solver: Solver) -> list[tuple[Event, Statistic]]:
    """The statistic on disjoint events, with one maximum or indicator less. Empty if it has none to take out."""
    match statistic:
        case Indicator(event=event):
            return [(event, Constant(mpq(1))), (event.complement(), Constant(mpq(0)))]
        case Affine(inner=inner, scale=scale, shift=shift):
            return [(event, scaled(each, scale, shift)) for event, each in _split(inner, solver)]
        case Function(name="abs" | "max") if is_total(statistic):
            options = solver.options(statistic)

            def is_first_greatest(i: int) -> Event:
                others = ((">" if j < i else ">=", other) for j, other in enumerate(options) if j != i)
                return All.of(solver.between(options[i], relation, other) for relation, other in others)

            return [(is_first_greatest(i), option) for i, option in enumerate(options)]
        case Function(name="+" | "*" | "^", args=args):
            for i, arg in enumerate(args):
                if found := _split(arg, solver):
                    return [
                        (event, replace(statistic, args=(*args[:i], each, *args[i + 1 :]))) for event, each in found
                    ]
    return []


def _cases(statistic: Statistic, N: int) -> list[tuple[Event, Polynomial]] | None:
    """A few disjoint events that hold every type, each with the polynomial that the statistic is there."""
    waiting: list[tuple[Event, Statistic]] = [(EVERYTHING, statistic)]
    cases: list[tuple[Event, Polynomial]] = []
    while waiting and len(waiting) + len(cases) <= MAX_CASES:
        event, each = waiting.pop()
        if (polynomial := _times({(): mpq(1)}, each, N)) is not None:
            cases.append((event, polynomial))
        elif parts := _split(each, Solver(N)):
            waiting += [(event & further, part) for further, part in parts]
        else:
            return None
    return None if waiting else cases


def _cases_beat_listing(law: ConditionedLaw, statistic: Statistic, cases: list[tuple[Event, Polynomial]]) -> bool:
    """A listing that fits gives every digit, which the sums of real values may not."""
    listing = law.listing_cost(statistic)
    is_real = any(isinstance(leaf, Linear) and not is_rational(leaf.g) for leaf in statistic.leaves())
    if law.planning.fits(listing) and (is_real or listing.seconds < QUICK_LISTING):
        return False
    return all(piece.planned for event, _ in cases for piece in pieces(law.event & event, law.N))


def _over_unlisted_letters(law: ConditionedLaw, statistic: Extreme | LetterSum) -> Value:
    if isinstance(statistic, Extreme):
        return _by_tails(law, statistic)
    means = (share * AlikeCountLaws(law, part, statistic).mean for share, part in law.posterior)
    return total(means) * statistic.factor + statistic.offset.value()


def _beats_listing(law: ConditionedLaw, statistic: Statistic, cost: Cost) -> bool:
    listing = law.listing_cost(statistic)
    return not law.planning.fits(listing) or cost.seconds < listing.seconds


def _by_listing(law: ConditionedLaw, statistic: Statistic) -> Value:
    return total(
        unit * added(value * weight for value, weight in values) for unit, values in law.listed_values(statistic)
    )


def _times(polynomial: Polynomial, statistic: Statistic, N: int) -> Polynomial | None:
    """The product, or None unless the statistic is a polynomial in the counts and the product is short."""
    match statistic:
        case Constant(value=value):
            return {block: coefficient * value for block, coefficient in polynomial.items()}
        case Linear(g=g):
            return _sum(_times_count(polynomial, x, value / N, N) for x, value in enumerate(g) if value)
        case Affine(inner=inner, scale=scale, shift=shift):
            scaled = _product(polynomial, [Constant(scale), inner], N)
            return _sum([scaled, _times(polynomial, Constant(shift), N)])
        case Function(name="+", args=terms):
            return _sum(_times(polynomial, term, N) for term in terms)
        case Function(name="*", args=factors):
            return _product(polynomial, factors, N)
        case Function(name="^", args=(base, Constant(value=mpq() as power))) if power in range(1, _MAX_POWER):
            return _product(polynomial, [base] * int(power), N)
        case LetterSum(terms=[_]):
            return None  # Its one term may stand for letters that are not listed.
        case LetterSum(terms=terms) if all(isinstance(t, Pearson) or t.curvature == Curvature.LINEAR for t in terms):
            quadratics = _sum(_times_quadratic(polynomial, x, term, N) for x, term in enumerate(terms))
            scaled = quadratics and _times(quadratics, Constant(statistic.factor), N)
            return _sum([scaled, _times(polynomial, Constant(scalar(statistic.offset.value())), N)])
    return None


def _product(polynomial: Polynomial, factors: Iterable[Statistic], N: int) -> Polynomial | None:
    for factor in factors:
        if (longer := _times(polynomial, factor, N)) is None:
            return None
        polynomial = longer
    return polynomial


def _sum(polynomials: Iterable[Polynomial | None]) -> Polynomial | None:
    terms: dict[Block, list[Scalar]] = defaultdict(list)
    for polynomial in polynomials:
        if polynomial is None or len(terms) > MAX_BLOCKS:
            return None
        for block, coefficient in polynomial.items():
            terms[block].append(coefficient)
    return {block: added(each) for block, each in terms.items()}


def _times_count(polynomial: Polynomial, x: int, factor: Scalar, N: int) -> Polynomial:
    """A product with c factors, times n, is that with c + 1 factors plus c times itself."""
    found: Polynomial = {}
    for block, coefficient in polynomial.items():
        for each, times in ((extended(block, x), 1), (block, dict(block).get(x, 0))):
            if times and block_size(each) <= N:
                found[each] = found.get(each, 0) + coefficient * factor * times
    return found


def _times_quadratic(polynomial: Polynomial, x: int, term: Term, N: int) -> Polynomial | None:
    """The product with a term of degree up to 2, which its first three values give."""
    zero, one = term.exact(0), term.exact(1)
    square = (term.exact(2) - one * 2 + zero) * mpq(1, 2) if isinstance(term, Pearson) else zero * 0
    once = _times_count(polynomial, x, mpq(1), N)
    powers = [(polynomial, zero), (once, one - zero - square), (_times_count(once, x, mpq(1), N), square)]
    return _sum(_times(power, Constant(scalar(c.value())), N) for power, c in powers if c.coefficients)


def _by_blocks(law: ConditionedLaw, polynomial: Polynomial) -> Value:
    """The mean of a block's product is its probability times the number of ways to place its draws."""
    blocks = [block for block in polynomial if block]
    chances = law.blocks(blocks) if blocks else []
    terms = (chance * math.perm(law.N, block_size(block)) * polynomial[block] for block, chance in zip(blocks, chances))
    return total(terms) + polynomial.get((), 0)


def _tails_cost(law: ConditionedLaw) -> Cost:
    faces = sum(law.setting.prior.components[0].copies or [1])
    return Cost(likely_counts(min(law.N, law.N // faces + 60), 60) * 1000 * VALUE)


def _by_tails(law: ConditionedLaw, statistic: Extreme) -> Value:
    """For a count C and any whole c, E C = c + Σ P(C > n) over n >= c, less Σ P(C <= n) over n < c.

    Bound: each sum has at most N terms, and they fall.
    """
    N = law.N
    law.planning.check(_tails_cost(law), f"the mean of an extreme count at N = {N}", "try a smaller N")
    centre = int(quantile(law, statistic, Value(mpq(1, 2))).rational() * N)
    tail = cache(lambda relation, n: law.conditional(Comparison(statistic, relation, Value(mpq(n, N)))))
    sides = (">", range(centre, N), 1), ("<=", range(centre - 1, -1, -1), -1)

    @budget.search()
    def enclose(bits: int) -> arb:
        mean = arb(centre)
        for relation, counts, sign in sides:
            for n in counts:
                chance = tail(relation, n).ball(bits)
                if chance * N < arb(2) ** -bits:
                    mean += sign * (chance * N).union(0)
                    break
                mean += sign * chance
        return mean / N

    def exact() -> Value:
        law.planning.admit(Cost(N * 1000 * VALUE), f"the exact mean of an extreme count at N = {N}", "ask for digits")
        sums = (sign * total(takewhile(bool, map(partial(tail, side), counts))) for side, counts, sign in sides)
        return (total(sums) + centre) / N

    return Value.certified(enclose, exact)
