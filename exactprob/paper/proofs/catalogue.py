"""The list of proofs, and their report."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import sympy

from exactprob.arithmetic import Verdict, strongest
from exactprob.display import Cell, Judged, Math, Table
from exactprob.errors import InputError, unknown
from exactprob.paper.proofs import dirichlet, identities, master, tubes, two_letters, urns
from exactprob.symbolic.certificates import Argument, defined
from exactprob.symbolic.expressions import C0, C, Expr, N, conditions, delta, epsilon, from_tree, k, m, shown
from exactprob.syntax import parse

MAX_BLOCK = 32
MAX_LETTERS = 12

BLOCKS = 8
LETTERS = 6
"""Without a choice, a proof covers every block size and every alphabet up to these."""


class Proof(NamedTuple):
    source: str
    scope: str
    run: Callable[..., Argument]
    """It takes the statement, and its `parameters` by name."""
    parameters: tuple[str, ...] = ()
    symbols: tuple[Expr, ...] = ()
    """Those of the statement, where that is one expression."""

    def check(self, claim: str | None, settings: Mapping[str, Any]) -> Argument:
        """Run it on its own statement, or on a claim."""
        chosen = {key: settings[key] for key in self.parameters}
        if claim is None:
            return self.run(**chosen)
        tree, names = parse(str(claim)), {symbol.name: symbol for symbol in self.symbols}
        # The proof puts in each block size, and the reader refuses one that makes the claim undefined or huge.
        for size in chosen.get("sizes", [chosen["size"]] if "size" in chosen else []):
            from_tree(tree, names | {"m": sympy.Integer(size)})
        argument = self.run(from_tree(tree, names), **chosen)
        step = defined("the statement has a value on the whole of the scope", conditions(tree, names), argument.domains)
        return argument if step.verdict.holds else argument._replace(steps=[step, *argument.steps])


_BOUND = (N, m, k, epsilon, C, C0)
_SIZES, _LETTERS = f"m ≤ {BLOCKS} or as -m says", f"k ≤ {LETTERS} or as -k says"

PROOFS = {
    "tuning": Proof("Corollary 1", "all N, k and C", master.tuning, (), (N, k, C)),
    "order": Proof("(20)", "all N ≥ 2, m, k, ε, C and C₀", master.order, (), _BOUND),
    "assembly": Proof("(19)", "all N, m, k, δ, ε, C and C₀, given the parts", master.assembly, (), (*_BOUND, delta)),
    "coupling": Proof("(10)", f"all N ≥ m, any alphabet, {_SIZES}", urns.coupling, ("sizes",), (N, m)),
    "mixture": Proof("(11)", f"all N ≥ m, two letters, {_SIZES}", urns.mixture, ("sizes",)),
    "uniform": Proof("(12)", f"all N ≥ m, two letters, {_SIZES}", urns.uniform, ("sizes",), (N, m)),
    "pythagoras": Proof("§2.3", f"any constraints, {_LETTERS}", identities.pythagoras, ("letters",)),
    "likelihood": Proof("(33)", f"all N, {_LETTERS}", identities.likelihood, ("letters",)),
    "posterior": Proof("(34)", f"all N, any prior, {_LETTERS}", identities.posterior, ("letters",)),
    "free-energy": Proof("(35)", _LETTERS, identities.free_energy, ("letters",)),
    "tube": Proof("(30)", "one constraint, all α, ε and s", tubes.tube, (), (epsilon, tubes.s)),
    "gaussian-tube": Proof("(36)", "all N, θ, ε and V", tubes.gaussian_tube, (), (N, epsilon, tubes.V)),
    "table-2": Proof(
        "Table 2",
        "one model on two letters, one m, a range of ε that it finds",
        two_letters.window_term,
        ("constraint_set", "size"),
        (epsilon, m),
    ),
    "table-3": Proof(
        "Table 3",
        "one Dirichlet model with whole shapes and one equality, all N",
        dirichlet.exact_column,
        ("setting", "letter"),
        (N,),
    ),
    "gamma-sum": Proof("K11", f"histograms of k cells, {_LETTERS}", identities.gamma_sum, ("letters",)),
    "gamma-cell": Proof("K11", "histograms of any number of cells", identities.gamma_cell),
    "covariance": Proof("histogram", f"histograms of k cells, {_LETTERS}", identities.covariance, ("letters",)),
}


def listing(names: Sequence[str]) -> Table:
    return Table(["proof", "source", "scope"], [[name, PROOFS[name].source, PROOFS[name].scope] for name in names])


def named(words: Sequence[Any]) -> list[str]:
    """The proofs that these names or sources, such as 10 or K11, stand for. With no word, all of them."""

    def key(text: object) -> str:
        return "".join(filter(str.isalnum, str(text).lower()))

    names = []
    for word in words:
        if not (found := [name for name, proof in PROOFS.items() if key(word) in (key(name), key(proof.source))]):
            raise unknown("proof", str(word), PROOFS)
        names += found
    return list(dict.fromkeys(names or PROOFS))


def check_used(names: Sequence[str], what: str, parameters: set[str]) -> None:
    """Refuse an option that none of these proofs would use."""
    takers = [name for name, proof in PROOFS.items() if parameters.intersection(proof.parameters)]
    if not set(takers) & set(names):
        raise InputError(f"{what} has no part in {', '.join(names)}; it is for {', '.join(takers)}")


def _verdict(argument: Argument) -> Verdict:
    status = strongest(step.verdict.status for step in argument.steps)
    return next(verdict for verdict in Verdict if verdict.status == status)


def _formula(expression: Expr) -> Math:
    """A polynomial in ε starts with its slope."""
    return shown(expression, "rev-lex" if expression.has(epsilon) else None)


class Proofs(Judged):
    """Checked statements by name. Steps are shown for those that fail or, if it is `detailed`, for all."""

    def __init__(self, arguments: Mapping[str, Argument], *, detailed: bool) -> None:
        self.arguments, self._detailed = arguments, detailed
        self.verdicts = {name: _verdict(argument) for name, argument in arguments.items()}

    @property
    def status(self) -> int:
        """The exit status of `exactprob prove`."""
        return strongest(verdict.status for verdict in self.verdicts.values())

    def _steps(self) -> Iterator[Table]:
        for name, argument in self.arguments.items():
            if self._detailed or not self.verdicts[name].holds:
                rows = [[step.claim, str(step.verdict), step.reason] for step in argument.steps]
                notes = [f"Taken as known: {argument.uses}."] if argument.uses else []
                yield Table(["step", "verdict", "reason"], rows, f"{name}: {PROOFS[name].source}", notes, wrap=True)

    def tables(self) -> list[Table]:
        arguments = self.arguments.items()
        rows = [[name, each.statement, each.scope, str(self.verdicts[name])] for name, each in arguments]
        formulas: list[list[Cell]] = [
            [name, case, _formula(formula)] for name, each in arguments for case, formula in each.derived
        ]
        tables = [Table(["proof", "statement", "scope", "verdict"], rows, wrap=True)]
        if formulas:
            tables.append(Table(["proof", "for", "formula"], formulas, wrap=True))
        return [*tables, *self._steps()]

    def lines(self, format: str = "text") -> Iterator[str]:
        """As text, a formula is plain text, so that a long one wraps."""
        if format != "text":
            yield from super().lines(format)
            return
        for place, table in enumerate(self.tables()):
            rows = [[cell.text if isinstance(cell, Math) else cell for cell in row] for row in table.rows]
            if place:
                yield ""
            yield from replace(table, rows=rows).lines()
