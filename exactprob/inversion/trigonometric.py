"""Trigonometric polynomials on a grid."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from operator import add

from flint import acb, acb_poly

from exactprob.geometry import Vector

HORNER_RUN = 64
"""The most terms in one pass of Horner's rule. Each turn can widen a complex ball by half a bit."""
_REMEMBERED = 1 << 16
_ZERO = acb(0)


class RootsOfUnity(dict[int, acb]):
    """The roots of unity exp(2πi·j / order), each computed once."""

    def __init__(self, order: int) -> None:
        self.order = order

    def __missing__(self, j: int) -> acb:
        if len(self) > _REMEMBERED:
            self.clear()
        root = self[j] = (acb(2 * (j % self.order)) / self.order).exp_pi_i()
        return root


class TrigonometricPolynomial:
    """The function p ↦ Σ terms[v]·exp(2πi·Σ_a v[a]·p[a] / order_a) on integer points, summed one axis at a time.

    >>> f = TrigonometricPolynomial({(0, 0): acb(3), (1, 2): acb(1)}, [RootsOfUnity(2), RootsOfUnity(4)])
    >>> f.at([(0, 0), (1, 0), (1, 1)])
    [4.00000000000000, 2.00000000000000, 4.00000000000000]
    """

    def __init__(self, terms: Mapping[Vector, acb], roots: Sequence[RootsOfUnity]) -> None:
        self._roots = roots
        runs: list[tuple[Vector, int, list[acb]]] = []
        for rest, first, term in sorted([(v[1:], v[0], term) for v, term in terms.items()]):
            if not runs or rest != runs[-1][0] or first - runs[-1][1] >= min(HORNER_RUN, len(runs[-1][2]) + 8):
                runs.append((rest, first, []))
            _, start, run = runs[-1]
            run += [_ZERO] * (first - start - len(run))
            run.append(term)
        self._runs = [(rest, start, acb_poly(run) if len(run) > 1 else run[0]) for rest, start, run in runs]

    def _along(self, firsts: Sequence[int]) -> dict[Vector, list[acb]]:
        """The terms that are left when the first coordinate takes each of these values."""
        roots = self._roots[0]
        columns: dict[Vector, list[acb]] = {}
        for rest, start, run in self._runs:
            column = [run(roots[p]) for p in firsts] if isinstance(run, acb_poly) else [run] * len(firsts)
            if start:
                column = [value * roots[start * p] for value, p in zip(column, firsts)]
            columns[rest] = list(map(add, columns[rest], column)) if rest in columns else column
        return columns

    def at(self, points: Sequence[Vector]) -> list[acb]:
        if len(self._roots) == 1:
            return self._along([p for (p,) in points])[()]
        sheets = defaultdict(list)
        for point in points:
            sheets[point[0]].append(point)
        columns = self._along(list(sheets))
        values: dict[Vector, acb] = {}
        for i, sheet in enumerate(sheets.values()):
            inner = TrigonometricPolynomial({rest: column[i] for rest, column in columns.items()}, self._roots[1:])
            values.update(zip(sheet, inner.at([point[1:] for point in sheet])))
        return [values[point] for point in points]
