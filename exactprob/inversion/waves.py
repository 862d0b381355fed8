"""Sums of the waves exp(2πi·t·v), over integer vectors v, at many nodes t of a product grid."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import islice
from operator import add, mul
from typing import NamedTuple, TypeAlias

from flint import acb, acb_mat, fmpq

from exactprob.caching import cached_property
from exactprob.geometry import Vector, dot

Terms: TypeAlias = Mapping[Vector, acb]
"""The coefficient of each wave. There is at least one."""
Pointwise: TypeAlias = Callable[[list[acb]], list[acb]]
"""One function, applied to each number of a list."""

_QUICK_POWER = 1 << 12
"""Below this exponent, repeated squaring is quicker than a logarithm and an exponential."""


class Patch(NamedTuple):
    """The nodes that begin with any of the heads and end with any of the tails."""

    heads: list[Vector]
    tails: tuple[Vector, ...]


def patches_of(nodes: Iterable[Vector], cut: int) -> list[Patch]:
    """The nodes, with heads of `cut` indices.

    >>> patches_of([(0, 5), (1, 6), (0, 6), (2, 6), (1, 5)], 1)
    [Patch(heads=[(0,), (1,)], tails=((5,), (6,))), Patch(heads=[(2,)], tails=((6,),))]
    """
    lines, alike = defaultdict(list), defaultdict(list)
    for node in nodes:
        lines[node[:cut]].append(node[cut:])
    for head, tails in lines.items():
        alike[tuple(sorted(tails))].append(head)
    return [Patch(heads, tails) for tails, heads in alike.items()]


class Waves:
    """Node j is a sum of one vector for each j[a]. `factor(a, j[a], v)` is that vector's share of the wave of v.

    A wave is its share at a node's head times that at its tail, so on a patch a sum of waves is a matrix product.
    Every list of values is in the order of `nodes`.
    """

    def __init__(self, patches: Sequence[Patch], factor: Callable[[int, int, Vector], acb]) -> None:
        self.patches, self._factor = patches, factor

    @cached_property
    def nodes(self) -> list[Vector]:
        return [head + tail for heads, tails in self.patches for head in heads for tail in tails]

    def _shares(self, parts: Sequence[Vector], first_axis: int, terms: Terms) -> list[list[acb]]:
        """For each head or tail, its share of each term."""
        axes = [(a, indices, set(indices)) for a, indices in enumerate(zip(*parts), first_axis)]
        columns = []
        for v, coefficient in terms.items():
            column = [coefficient] * len(parts)
            for a, indices, used in axes:
                table = {j: self._factor(a, j, v) for j in used}
                column = list(map(mul, column, map(table.__getitem__, indices)))
            columns.append(column)
        return list(map(list, zip(*columns)))

    def _matrices(self, terms: Terms) -> Iterable[tuple[acb_mat, acb_mat]]:
        """For each patch, a row for each of its heads and one for each of its tails, with a column for each term."""
        every_head = [head for patch in self.patches for head in patch.heads]
        every_tail = list({tail for patch in self.patches for tail in patch.tails})
        of_heads = iter(self._shares(every_head, 0, dict.fromkeys(terms, acb(1))))
        of_tails = dict(zip(every_tail, self._shares(every_tail, len(every_head[0]), terms)))
        for heads, tails in self.patches:
            yield acb_mat(list(islice(of_heads, len(heads)))), acb_mat([of_tails[tail] for tail in tails])

    def values(self, terms: Terms) -> list[acb]:
        """The sum of the terms at each node."""
        values: list[acb] = []
        for heads, tails in self._matrices(terms):
            values += (heads * tails.transpose()).entries()
        return values

    def mapped(self, terms: Terms, function: Pointwise) -> list[acb]:
        """A function of that sum."""
        return function(self.values(terms))

    def powers(self, factors: Sequence[tuple[Terms, int | fmpq]]) -> list[acb]:
        """The product of some sums of terms, each to its power. One that is not whole must be negative."""
        logs = total(self.mapped(terms, _times_log(n)) for terms, n in factors)
        if sum(logs, acb(0)).rad() < 1:  # or else some base is at 0 or on the logarithm's cut
            return list(map(acb.exp, logs))
        return total((each_power(self.values(terms), n) for terms, n in factors), mul)

    def transform(self, values: Sequence[acb], shifts: Collection[Vector]) -> list[acb]:
        """For each shift, the sum over the nodes of its wave times their values."""
        rest = iter(values)

        def on_patch(heads: acb_mat, tails: acb_mat) -> list[acb]:
            block = acb_mat(heads.nrows(), tails.nrows(), list(islice(rest, heads.nrows() * tails.nrows())))
            return list(map(dot, heads.transpose().tolist(), (block * tails).transpose().tolist()))

        return total(on_patch(*pair) for pair in self._matrices(dict.fromkeys(shifts, acb(1))))


def _times_log(n: int | fmpq) -> Pointwise:
    return lambda bases: list(map(acb(n).__mul__, map(acb.log, bases)))


def power(base: acb, n: int | fmpq) -> acb:
    """base^n, by repeated squaring or by a logarithm that keeps away from its cut."""
    if n < _QUICK_POWER:
        return base**n
    if (real := base.real) > 0:
        return (base.log() * n).exp()
    return power(-base, n) * (-1) ** (int(n) % 2) if real < 0 else base**n


def each_power(bases: list[acb], n: int | fmpq) -> list[acb]:
    return bases if n == 1 else [power(base, n) for base in bases]


def total(columns: Iterable[list[acb]], operation: Callable[[acb, acb], acb] = add) -> list[acb]:
    """The sum of one or more lists, entry by entry, or their product."""
    rest = iter(columns)
    sums = next(rest)
    for column in rest:
        sums = list(map(operation, sums, column))
    return sums
