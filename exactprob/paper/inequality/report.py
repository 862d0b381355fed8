"""A checked proof as a report for one N, and as one row of a sweep."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from flint import arb

from exactprob.arithmetic import Range, Value, Verdict, check_rounding
from exactprob.display import Cell, Judged, Number, Table
from exactprob.errors import LimitError, Undecided
from exactprob.paper import DIGITS
from exactprob.paper.inequality.proof import TESTED_BY, Proof
from exactprob.paper.inequality.step import Step
from exactprob.paper.inequality.terms import Terms
from exactprob.paper.inequality.type_steps import TypeSteps
from exactprob.paper.inequality.witness import witness

BRIEF = "Checked: Lemmas 1 to 3, (19) and, where in reach, (18) and Csiszár. One N adds the steps over types."
"""What a check covers when it is not thorough."""

_ROUGH_DIGITS = 3
_SLIGHT = "1e-999"
"""A ratio below this is not worth the width of its exponent."""

_SHOWN_LETTERS = 64
_EXACT_N = 10_000
"""Up to this N, a number that cannot be told from 0 is worth computing exactly."""

_STATEMENTS = (
    "D is D(Q‖μ), D• is D(P•‖μ), and L_Q is the law of m draws from the type Q without replacement. "
    "A ratio of at most 1 holds."
)


class Summary(NamedTuple):
    """One horizon of a sweep, as text that pickles."""

    N: int
    verdict: str
    status: int
    tv_total: Cell = None
    csiszar_bound: Cell = None
    master_bound: Cell = None
    C: Cell = None
    dominant: str | None = None
    note: str | None = None


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def _coverage(types: TypeSteps) -> str:
    count, good = len(types.types), len(types.good)
    if types.complete:
        covered = f"all {count} types of the window" if count > 1 else "the window's one type"
    else:
        covered = "only part of the window: the witness"
        if count > 1:
            covered += f" and {count - 1} far from it"
    within = f"Within δ, for the good set: {good or 'none'}."
    return f"Types: (6), (8) and (10) cover {covered}. {within} Each step shows its closest case."


def _signed(ball: arb) -> bool:
    return ball > 0 or ball.is_zero()


def _outer(value: Value, way: str) -> str:
    """A bound on a number that is at least 0, from the enclosure that it has already."""
    ball = value.ball(128)
    if way == "down" and not ball > 0:
        return "0"
    end = Value.certified(lambda bits: ball.upper() if way == "up" else ball.lower())
    return str((end if value.constant is None else value).rounded(_ROUGH_DIGITS, round=way, outer=True))


class Check(Proof, Judged):
    """The master inequality and each step of its proof at one N. See `conclusion`, `steps` and `hypotheses`."""

    def __init__(self, terms: Terms, digits: int = DIGITS, *, thorough: bool = True) -> None:
        check_rounding(digits)
        super().__init__(terms, thorough=thorough)
        self.digits = digits

    @property
    def status(self) -> int:
        """The exit status of `exactprob check`."""
        return self.verdict.status

    def _own_constants(self, step: str) -> list[str]:
        """The user's own constants that stand in a step."""
        given = self.terms.choices._asdict()
        return [name for name, steps in TESTED_BY.items() if given[name] is not None and step in (*steps, "(19)")]

    @property
    def conclusion(self) -> str:
        """The verdict in words. A constant of the user's that fails is no fault of the inequality."""
        refuted = self.named(Verdict.REFUTED)
        if not refuted or not all(map(self._own_constants, refuted)):
            return str(self.verdict)
        constants = self.failed_constants or self._own_constants("(19)")
        return f"your own {_listed(constants)} {'are' if len(constants) > 1 else 'is'} refuted"

    def _step_conclusion(self, step: Step) -> str:
        if step.verdict is Verdict.REFUTED and (constants := self._own_constants(step.name)):
            return f"refuted for your {_listed(constants)}"
        if step.verdict is Verdict.SAMPLED and self.types:
            count = len(self.types.good if step.name == "good set" else self.types.types)
            return f"holds on {count} types" if count > 1 else "holds on 1 type"
        return str(step.verdict or "not checked")

    def _cell(self, number: Range | Value | None, digits: int | None = None) -> Cell:
        """Proved digits, or else proved bounds."""
        if number is None:
            return None
        number = Range.of(number)
        least, most = number.least, number.most
        bits = 256 + 4 * self.terms.N.bit_length()
        with suppress(LimitError, Undecided):
            if (number.known and self.terms.N <= _EXACT_N) or any(_signed(least.ball(each)) for each in (128, bits)):
                text = most.decimal(digits or self.digits)
                if number.known or least.decimal(digits or self.digits) == text:
                    return Number(text)
        low, high = _outer(least, "down"), _outer(most, "up")
        return f"≤ {high}" if low == "0" else f"{low} to {high}"

    def _failure(self) -> str | None:
        if refuted := self.named(Verdict.REFUTED):
            constants = [f"{name} = {getattr(self.terms, name).decimal(self.digits)}" for name in self.failed_constants]
            blame = f"your own constant {' and your '.join(constants)} fails in" if constants else "refuted:"
            return f"{blame} {_listed(refuted)}"
        if undecided := self.named(Verdict.UNDECIDED):
            if self._bounded:
                return f"the proved bounds do not decide {_listed(undecided)}; a higher --max-cost may"
            return f"the limit of precision does not decide {_listed(undecided)}"
        return None

    @property
    def _bounded(self) -> list[str]:
        """The quantities that are out of reach."""
        return list({step.quantity: None for step in self.steps.values() if step.true and not step.true.known})

    def _unchecked(self) -> str | None:
        names = [name for name in self.named(None) if self.steps[name].true]
        return f"too much is out of reach to check {_listed(names)}" if names else None

    def summary(self) -> Summary:
        numbers: list[Range | Value] = [self.tv_total, self.csiszar_bound, self.terms.master_bound, self.terms.C]
        total, csiszar, master, constant = map(self._cell, numbers)
        note = self._failure() or self._unchecked()
        return Summary(
            self.terms.N, self.conclusion, self.status, total, csiszar, master, constant, self.dominant, note
        )

    def _setting(self) -> Iterator[str]:
        conditioned, keys = self.conditioned, self.conditioned.setting.keys()
        where = " and ".join(keys["where"]) or "no constraint"
        yield f"Model: {keys['prior']}, given {where}, with the window {keys['window']}."
        ranges = "; ".join(conditioned.integer_window())
        yield f"Integer window: {ranges or 'every type'}."
        with suppress(LimitError):
            counts, least = conditioned.derived(witness)
            shown = ", ".join(map(str, counts[:_SHOWN_LETTERS]))
            if len(counts) > _SHOWN_LETTERS:
                shown += ", …"
            quality = "of least divergence" if least else "admissible, but not proved to have the least divergence"
            yield f"Witness type: counts ({shown}), {quality}."

    def _terms_table(self) -> Table:
        terms, own = self.terms, "your own"
        chosen = terms.choices.delta
        delta = own if isinstance(chosen, Value) else "minimises the bound" if chosen else "Corollary 1's"
        vacuous = self.steps["(19)"].verdict is Verdict.VACUOUS
        rows = [
            ("epsilon", self.conditioned.epsilon, "the window's radius"),
            ("delta", terms.delta, delta),
            ("C", terms.C, "exp(N·(D - D•)) at the witness type" if terms.choices.C is None else own),
            ("C0", terms.C0, "TV(P•, P★)/ε, the least at this N" if terms.choices.C0 is None else own),
            ("good_set_term", terms.good_set_term, "mδ + m(m-1)/(2N)"),
            ("bad_set_term", terms.bad_set_term, "C·(N+1)^(2k)·exp(-2Nδ²)"),
            ("transfer_term", terms.transfer_term, "C₀·m·ε"),
            (
                "master_bound",
                terms.master_bound,
                "their sum, which is vacuous: no distance exceeds 1" if vacuous else "their sum",
            ),
        ]
        cells = [
            [name, self._cell(value), f"{meaning}, which dominates" if name == self.dominant else meaning]
            for name, value, meaning in rows
        ]
        title = f"The master inequality at N = {terms.N}, m = {terms.m}: {self.conclusion}"
        return Table(["quantity", "value", "meaning"], cells, title, list(self._setting()))

    def _ratio(self, step: Step) -> Cell:
        """Of a range, only the end that the verdict rests on."""
        if step.verdict is None or (ratio := step.ratio) is None:
            return None
        if not (ball := ratio.most.ball(128)).is_zero() and ball < arb(_SLIGHT):
            return f"≤ {_SLIGHT}"
        cell = self._cell(ratio, _ROUGH_DIGITS)
        if isinstance(cell, Number) or step.verdict is Verdict.UNDECIDED:
            return cell
        return (
            f"≥ {_outer(ratio.least, 'down')}" if step.verdict is Verdict.REFUTED else f"≤ {_outer(ratio.most, 'up')}"
        )

    def _row(self, step: Step) -> list[Cell]:
        true, bound, verdict = self._cell(step.true), self._cell(step.bound), self._step_conclusion(step)
        return [step.name, step.quantity, true, step.relation, bound, self._ratio(step), verdict]

    def _notes(self) -> Iterator[str]:
        yield _coverage(self.types) if self.types else BRIEF
        if self.types and self._bounded:
            yield f"Past the limit of cost (--max-cost), and so given by proved bounds: {_listed(self._bounded)}."
        if self.types and self.types.coupled:
            yield "The bounds on TV(L_Q, ·) come from the coupling that proves (10), so they are no test of it."
        yield _STATEMENTS
        for remark in filter(None, (self._unchecked(), self._failure())):
            yield f"{remark[0].upper()}{remark[1:]}."

    def tables(self) -> list[Table]:
        columns = ["step", "quantity", "true value", "is", "bound", "ratio", "verdict"]
        steps = Table(columns, [*map(self._row, self.steps.values())], notes=list(self._notes()), wrap=True)
        rows = [
            [name, statement, "yes" if met else "no", remark or None]
            for name, statement, met, remark in self.hypotheses
        ]
        unmet = ["An unmet hypothesis refutes nothing: with its own constants, the proof at one N does not need it."]
        notes = [] if all(each.met for each in self.hypotheses) else unmet
        return [self._terms_table(), steps, Table(["hypothesis", "statement", "met", "remark"], rows, notes=notes)]
