"""Partial sums of the coefficients of a polynomial's power, by the recurrence that they obey.

If A'/A = U/V, then F = A^n has V·F' = n·U·F. Comparing coefficients gives Miller's recurrence,

    s·V_0·c_s = Σ_j (n·U_{j-1} + j·V_j - s·V_j)·c_{s-j}.

It is stepped where its values are wanted. Long stretches in between are crossed by products of step matrices.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial, reduce
from itertools import accumulate, count, islice
from operator import add, mul
from typing import NamedTuple

from flint import fmpz, fmpz_mat, fmpz_poly
from gmpy2 import divexact, mpz

from exactprob.progress import track
from exactprob.sums.engine import Cost
from exactprob.sums.exact.weights import product_seconds

Span = tuple[int, int]
"""The indices from the first to the last, both included."""

_BATCH = 256
_LEAF = 32
_FACTORED_DEGREE = 200


class Recurrence(NamedTuple):
    """s·lead·c_s = Σ (constant - s·slope)·c_{s-lag} over the terms (lag, constant, slope), by rising lag."""

    lead: int
    terms: tuple[tuple[int, int, int], ...]

    @property
    def order(self) -> int:
        return self.terms[-1][0]


def recurrences(A: fmpz_poly, n: int) -> list[Recurrence]:
    """Recurrences for A^n, the one of least order first. Requires A(0) > 0 and a degree above 0.

    Where A has long runs of equal, linear or geometric coefficients, the later ones have fewer terms.
    """
    V, U = A, A.derivative()
    if A.degree() <= _FACTORED_DEGREE:
        common = V.gcd(U)
        V, U = V // common, U // common
    difference, geometric = fmpz_poly([1, -1]), fmpz_poly([A[0], -A[1]])
    factors = [fmpz_poly(1), difference, difference**2]
    if A[1] and A[0] * A[2] == A[1] ** 2 != A[0] ** 2:
        factors.append((geometric // geometric.content()) ** 2)
    found = []
    for factor in factors:
        slopes = V * factor
        constants = (n * U * factor + slopes.derivative()).left_shift(1)
        terms = ((j, int(constants[j]), int(slopes[j])) for j in range(1, slopes.length()))
        found.append(Recurrence(int(slopes[0]), tuple(term for term in terms if term[1] or term[2])))
    return found


def _stepped(recurrence: Recurrence, recent: list[mpz], start: int, stop: int) -> Iterator[list[mpz]]:
    """c_start, …, c_{stop-1} in batches. `recent` holds the last `order` coefficients, and is kept up to date."""
    lead, order = recurrence.lead, recurrence.order
    batches = range(start, stop, max(_BATCH, order))
    for s in track(batches, len(batches), "recurrence"):
        # Each term reads the list that is being extended, `lag` places behind, so the whole loop runs in C.
        terms = [
            map(mul, count(constant - s * slope, -slope), _from(recent, order - lag))
            for lag, constant, slope in recurrence.terms
        ]
        totals = reduce(partial(map, add), terms) if len(terms) < 8 else map(sum, zip(*terms))
        recent.extend(map(divexact, islice(totals, min(batches.step, stop - s)), count(s * lead, lead)))
        yield recent[order:]
        del recent[:-order]


def _from(values: list[mpz], index: int) -> Iterator[mpz]:
    return islice(values, index, None)


class _Leap(NamedTuple):
    """Some steps at once: the state is multiplied by the matrix, and divided by the divisor."""

    matrix: fmpz_mat
    divisor: fmpz

    def then(self, later: "_Leap") -> "_Leap":
        return _Leap(later.matrix * self.matrix, later.divisor * self.divisor)

    def reduced(self) -> "_Leap":
        """Most of the factorial in the divisor of many steps divides every entry too."""
        common = reduce(fmpz.gcd, self.matrix.entries(), self.divisor)
        return _Leap(self.matrix / common, self.divisor // common)


def _leaves(recurrence: Recurrence, summing: bool, starts: Iterable[int]) -> Iterator[_Leap]:
    """The leap of _LEAF steps from each start. The state is the recent coefficients and, if summing, their total."""
    order, size = recurrence.order, recurrence.order + summing
    rows = [[fmpz_poly(int(i == j)) for j in range(size)] for i in range(size)]
    divisor = fmpz_poly(1)
    for i in range(_LEAF):
        s = fmpz_poly([i, 1])
        terms = [[entry * (c - s * slope) for entry in rows[order - lag]] for lag, c, slope in recurrence.terms]
        new, lead = [reduce(add, column) for column in zip(*terms)], s * recurrence.lead
        rows, divisor = [[entry * lead for entry in row] for row in rows[1:]], divisor * lead
        rows[order - 1 :] = [new, *(list(map(add, total, new)) for total in rows[order - 1 :])]
    entries = [entry for row in rows for entry in row]
    for start in map(fmpz, starts):
        yield _Leap(fmpz_mat(size, size, [entry(start) for entry in entries]), divisor(start))


def _leap(leaves: Iterator[_Leap], levels: int) -> _Leap:
    if not levels:
        return next(leaves)
    leap = _leap(leaves, levels - 1).then(_leap(leaves, levels - 1))
    return leap.reduced() if levels in RED else leap


RED = {2, 4, 6, 8, 10, 12}
FAC = 30


def _leapt(recurrence: Recurrence, state: list[mpz], start: int, leaf_count: int) -> list[mpz]:
    """The state after leaf_count·_LEAF steps. A leap pays until its entries are about as large as the state's."""
    starts = range(start, start + leaf_count * _LEAF, _LEAF)
    leaves = _leaves(recurrence, len(state) > recurrence.order, track(starts, leaf_count, "recurrence"))
    column = fmpz_mat(len(state), 1, list(map(int, state)))
    while leaf_count:
        bits = max(entry.bit_length() for entry in column.entries())
        levels = min(leaf_count, max(bits // (FAC * _LEAF), 1)).bit_length() - 1
        matrix, divisor = _leap(leaves, levels)
        column, leaf_count = matrix * column / divisor, leaf_count - (1 << levels)
    return [mpz(int(entry)) for entry in column.entries()]


def _step_seconds(terms: int, bits: float, small_bits: float) -> float:
    return (terms + 1) * (1.1e-7 + 2 * product_seconds(bits, small_bits))


def _leap_seconds(size: int, steps: int, bits: float, small_bits: float) -> float:
    leaves, levels = steps / _LEAF, int(max(min(steps, bits / FAC) / _LEAF, 1)).bit_length() - 1
    entry = [_LEAF * small_bits * 1.8**level for level in range(levels + 1)]
    merges = sum(leaves / 2 ** (level + 1) * product_seconds(entry[level]) for level in range(levels))
    applied = leaves / 2**levels * product_seconds(bits, entry[-1])
    return size**2 * (2e-4 + 1.5e-6 * leaves + 1.2 * size * merges + 1.5 * applied)


def _stretches(spans: Sequence[Span]) -> Iterator[tuple[int, int, int]]:
    """For each span, where the sums so far end, and its own indices from 1 up that are still to come."""
    done = 1
    for first, last in spans:
        if last >= done:
            yield done, max(first, done), last + 1
            done = last + 1


def estimate(order: int, terms: int, bits: float, small_bits: float, spans: Sequence[Span]) -> tuple[Cost, bool]:
    """The cost of `partial_sums` for coefficients of that size, and whether it is reached by leaps."""
    stretches = list(_stretches(spans))
    wanted = sum(stop - start for _, start, stop in stretches)
    gaps = [start - done for done, start, _ in stretches]
    step, slow = (_step_seconds(each, bits, small_bits) for each in (terms, order))
    stepping = step * (0.7 * sum(gaps) + wanted)
    leaping = slow * wanted + sum(min(_leap_seconds(order, gap, bits, small_bits), slow * gap) for gap in gaps)
    memory = (bits / 8 + 60) * (wanted + 2 * order + _BATCH)
    return Cost(min(stepping, leaping), memory), leaping < 0.9 * stepping


def partial_sums(A: fmpz_poly, n: int, first: mpz, bits: float, spans: Sequence[Span]) -> dict[int, mpz]:
    """c_0 + … + c_s for each s >= 0 in the rising spans, where c is A^n scaled to have c_0 = first.

    All are off by one constant, which is 0 if the first span starts below 0. The c_s must be whole, of about `bits`.
    """
    forms = recurrences(A, n)
    shortest = min(forms, key=lambda form: len(form.terms))
    small_bits = math.log2(max(abs(constant) for _, constant, _ in forms[0].terms) + spans[-1][1] + 2)
    leaps = estimate(forms[0].order, len(shortest.terms), bits, small_bits, spans)[1]
    recurrence = forms[0] if leaps else shortest
    order, summing = recurrence.order, spans[0][0] <= 0
    recent, total = [mpz(0)] * (order - 1) + [first], first
    sums = {0: first}
    for done, start, stop in _stretches(spans):
        gap = start - done
        if leaps and _leap_seconds(order, gap, bits, small_bits) < gap * _step_seconds(order, bits, small_bits):
            state = _leapt(recurrence, recent + [total] * summing, done, gap // _LEAF)
            recent, total, done = state[:order], state[-1], start - gap % _LEAF
        for batch in _stepped(recurrence, recent, done, start):
            total = sum(batch, total) if summing else total
        for batch in _stepped(recurrence, recent, start, stop):
            sums.update(enumerate(accumulate(batch, initial=total), start - 1))
            start += len(batch)
            total = sums[start - 1]
        summing = True
    return sums
