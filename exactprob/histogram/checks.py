"""An inequality with its true left side, and the report on several."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from exactprob.arithmetic import Range, Real, Value, Verdict, first_greatest, judge_bound, strongest
from exactprob.caching import cached_property
from exactprob.display import Cell, Judged, Math, Number, Table


def shown(value: Value, digits: int, round: str = "nearest") -> Number:
    """A rounded value. Where it is rounded outward, it is a proved bound even if the last digit is undecided."""
    return Number(str(value.rounded(digits, round=round, outer=True)))


@dataclass(frozen=True, eq=False)
class Check:
    """left side <= bound, where the left side is known to lie in a range."""

    name: str
    statement: str
    left: Range
    bound: Value
    probability: bool = False
    where: str = ""
    """Which instance this is, of an inequality that has several."""

    @staticmethod
    def of(name: str, statement: str, left: Real, bound: Real, *, probability: bool = False, where: str = "") -> Check:
        """A check whose left side is known."""
        return Check(name, statement, Range.of(left), Value.of(bound), probability, where)

    @property
    def least(self) -> Value:
        return self.left.least

    @property
    def most(self) -> Value:
        return self.left.most

    @cached_property
    def verdict(self) -> Verdict:
        return judge_bound(self.left, self.bound, probability=self.probability)

    @property
    def ratio(self) -> Value:
        return self.most / self.bound

    def cells(self, digits: int) -> list[Cell]:
        left: Cell = shown(self.most, digits)
        if not self.left.known and shown(self.least, digits) != left:
            lo, hi = shown(self.least, digits, "down"), shown(self.most, digits, "up")
            left = Math(f"[{lo.text}, {hi.text}]", f"[{lo.latex}, {hi.latex}]")
        verdict = "vacuous" if self.verdict is Verdict.VACUOUS else str(self.verdict)
        return [self.name, self.statement, left, shown(self.bound, digits), shown(self.ratio, 2), verdict]


def tightest(instances: Iterable[Check]) -> Check:
    """The instance with the worst verdict and then the largest ratio. It holds only if all of them do."""
    checks = [(check, check.verdict.status) for check in instances]
    worst = strongest(status for _, status in checks)
    chosen = first_greatest((check for check, status in checks if status == worst), lambda check: check.ratio)
    return replace(chosen, where=f"{chosen.where}, of {len(checks)}")


@dataclass(frozen=True, repr=False)
class Checks(Judged):
    """Checks by name: `checks["K4a"].verdict`."""

    checks: Sequence[Check]
    cell: int
    kolmogorov: Value | None
    """The distance of that cell's mass from its Gaussian limit, unless the limit's variance is 0."""
    title: str
    notes: Sequence[str]
    digits: int

    def __iter__(self) -> Iterator[Check]:
        return iter(self.checks)

    def __getitem__(self, name: str) -> Check:
        return {check.name: check for check in self.checks}[name]

    @property
    def holds(self) -> bool:
        return all(check.verdict.holds for check in self.checks)

    @property
    def status(self) -> int:
        """The exit status: 0 if all hold, 1 if one is refuted, and otherwise 3."""
        return strongest(check.verdict.status for check in self.checks)

    def tables(self) -> Sequence[Table]:
        places = "; ".join(f"{check.name} {check.where}" for check in self.checks if check.where)
        notes = [*self.notes, f"Every instance is checked, and the tightest is shown: {places}."]
        columns = ["check", "inequality", "left side", "bound", "ratio", "verdict"]
        rows = [check.cells(self.digits) for check in self.checks]
        distance = "variance 0" if self.kolmogorov is None else shown(self.kolmogorov, self.digits)
        rows.append(["d", f"Kolmogorov distance of cell {self.cell}", distance, None, None, None])
        return [Table(columns, rows, self.title, notes)]
