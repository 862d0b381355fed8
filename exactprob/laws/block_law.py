"""The whole law of a block, under any prior."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from math import comb, factorial, prod
from operator import add, mul
from typing import TypeAlias

from flint import arb

from exactprob.arithmetic import Number as Weight
from exactprob.arithmetic import Value, enclosed, total
from exactprob.caching import cached_property
from exactprob.display import Number, Report, Table
from exactprob.engines import Cost, Planning, roughly
from exactprob.engines.type_enumeration import window_types
from exactprob.errors import InputError, quoted
from exactprob.laws.conditioned import ConditionedLaw
from exactprob.laws.law import Law, described
from exactprob.laws.measures import RELATIVE_ENTROPY, TOTAL_VARIATION, Measure
from exactprob.model import Block, Prior
from exactprob.prices import CALL, STEP, VALUE

Counts: TypeAlias = tuple[int, ...]


@lru_cache(maxsize=1)
def _types(m: int, k: int) -> list[Counts]:
    return sorted(map(tuple, window_types(m, [m] * k, [])), reverse=True)


def _block(counts: Counts) -> Block:
    return tuple((x, n) for x, n in enumerate(counts) if n)


def _series(weight: Weight, step: int, m: int) -> list[arb]:
    """w(w + step)…(w + (n - 1)·step)/n! for each n up to m. An urn's factor 0 is exact, and so is all after it."""
    factors = (enclosed((weight + step * n) / (n + 1)) for n in range(m))
    return list(accumulate(factors, mul, initial=arb(1)))


def _masses(prior: Prior, m: int, types: Sequence[Counts]) -> list[arb]:
    """The chance of each type in m draws, at the working precision: its letters' series over that of their sum."""
    masses = [arb(0)] * len(types)
    for share, component in zip(prior.weights, prior.components):
        letters = [_series(weight, component.step, m) for weight in component.weights]
        scale = enclosed(share) / _series(sum(component.weights), component.step, m)[m]
        masses = list(map(add, masses, (prod(map(list.__getitem__, letters, each), start=scale) for each in types)))
    return masses


class BlockLaw(Report, Mapping[Counts, Value]):
    """The law of the counts in m draws: a mapping from counts, in the order of the alphabet, to their probability."""

    def __init__(self, law: Law, m: int, planning: Planning) -> None:
        self.alphabet, self.m = law.setting.alphabet, m
        self._source, self._planning = law, planning
        self._prior: Prior | None = None
        """The prior, where that is the whole law. Its Values are then made only if they are asked for."""
        if isinstance(law, ConditionedLaw) and not law.setting.constraints:
            law.check_block_size(m)
            self._prior = law.setting.prior
            self._admit(len(self._prior.components) * (4 * CALL + 5 * STEP * len(self.alphabet)), 600)
        else:
            self._law  # noqa: B018  # whatever the law refuses is refused at once

    def _admit(self, seconds: float, memory: float) -> None:
        """Refuse unless this cost for each type fits."""
        k = len(self.alphabet)
        size = min(comb(self.m + k - 1, self.m), 10**100)
        cost = Cost(size * seconds, size * (memory + 8 * k))
        self._planning.spend(cost, f"the law of about {roughly(size)} counts of a block", "try a smaller m")

    @cached_property
    def _law(self) -> dict[Counts, Value]:
        m, k = self.m, len(self.alphabet)
        self._admit(30 * VALUE + 3 * STEP * (k + m), 6000 + m)
        types = _types(m, k)
        chances = self._source.blocks(list(map(_block, types)))
        orders = (factorial(m) // prod(factorial(n) for n in counts if n) for counts in types)
        return {counts: chance * ways for counts, chance, ways in zip(types, chances, orders)}

    def __getitem__(self, counts: Counts) -> Value:
        return self._law[counts]

    def __iter__(self) -> Iterator[Counts]:
        return iter(_types(self.m, len(self.alphabet)))

    def __len__(self) -> int:
        return comb(self.m + len(self.alphabet) - 1, self.m)

    def compared(self, other: BlockLaw, measure: Measure) -> Value:
        """How far this law is from another. Letters are matched by their labels."""
        ours, theirs = self.alphabet.labels, other.alphabet.labels
        if self.m != other.m or set(ours) != set(theirs):
            raise InputError(
                "a distance between two block laws needs one block size and one alphabet, and these have "
                f"{self.m} of the letters {quoted(', '.join(ours))} and {other.m} of {quoted(', '.join(theirs))}"
            )
        types, places = list(self), [ours.index(label) for label in theirs]
        matched = types if ours == theirs else [tuple(counts[x] for x in places) for counts in types]

        def define() -> Value:
            first, second = [self[counts] for counts in types], [other[counts] for counts in matched]
            return total(measure.terms(first, second, lambda place: described(_block(types[place]), self.alphabet)))

        m, own, rival = self.m, self._prior, other._prior
        if not (own and rival):
            return define()
        return measure.quickly(lambda bits: _masses(own, m, types), lambda bits: _masses(rival, m, matched), define)

    def distance(self, other: BlockLaw) -> Value:
        """The total variation distance to another block law."""
        return self.compared(other, TOTAL_VARIATION)

    def divergence(self, other: BlockLaw) -> Value:
        """The relative entropy D(self ‖ other)."""
        return self.compared(other, RELATIVE_ENTROPY)

    def tables(self) -> list[Table]:
        rows = [[*(Number(str(n)) for n in counts), Number(p.decimal())] for counts, p in self._law.items()]
        columns = [*(f"count({label})" for label in self.alphabet.labels), "probability"]
        return [Table(columns, rows, f"The law of a block of {self.m}")]
