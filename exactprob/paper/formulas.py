"""One model's queries as formulas."""

from collections.abc import Mapping

import sympy

from exactprob.arithmetic import Value
from exactprob.errors import InputError, LimitError, quoted
from exactprob.laws import ConstraintSet
from exactprob.paper.proofs.dirichlet import ExactMean
from exactprob.paper.proofs.master import BEST_BAD_SET_TERM, BEST_DELTA, MASTER_BOUND, TERMS, TUNED_DELTA
from exactprob.paper.proofs.two_letters import TwoLetters
from exactprob.paper.queries import is_best
from exactprob.symbolic.expressions import C0, C, Expr, N, delta, epsilon, from_tree, k, m, power
from exactprob.symbolic.sealing import guarded, substituted, symbols, unsealed
from exactprob.syntax import read_tree

MAX_POLYNOMIAL = 200
"""The largest m at which the window term is written out as a polynomial."""

BOUND = {**TERMS, "master_bound": MASTER_BOUND}
SYMBOLS = {"epsilon": epsilon, "delta": delta, "C": C, "C0": C0}


def _read(source: object, what: str, names: Mapping[str, Expr]) -> Expr:
    try:
        tree = read_tree(source)
        return substituted(Value.of(source).sympy(), {}) if tree is None else from_tree(tree, names)
    except InputError as error:
        raise InputError(f"{what}: {error}") from None


class Formulary:
    """The formulas of a model, with their seals. An option that is given stands in the place of its symbol.

    With `in_N`, so do the model's window for ε and Corollary 1's radius for δ.
    """

    def __init__(self, constraint_set: ConstraintSet, options: Mapping[str, object], *, in_N: bool) -> None:
        self.constraint_set, self.setting = constraint_set, constraint_set.setting
        self.window = from_tree(self.setting.window, {"N": N})
        self.known = {k: sympy.Integer(len(self.setting.alphabet))} | ({epsilon: self.window} if in_N else {})
        self.m = m if options.get("m") is None else _read(options["m"], "the block size m", {"N": N})
        if not symbols(self.m) and not (self.m.is_Integer and self.m > 0):
            raise InputError(f"the block size m must be a whole number, at least 1, not {quoted(unsealed(self.m))}")
        self.known[m] = self.m
        self.best = is_best(options.get("delta"))
        names = {symbol.name: self.known.get(symbol, symbol) for symbol in (N, m, k, epsilon)}
        for symbol in (C, C0) if self.best else (C, C0, delta):
            if options.get(symbol.name) is not None:
                self.known[symbol] = given = _read(options[symbol.name], symbol.name, names)
                if guarded(given).is_negative or (guarded(given).is_zero and symbol.is_positive):
                    raise InputError(f"{symbol} must be {'positive' if symbol.is_positive else 'at least 0'}")
        if delta in self.known and unsealed(self.known[delta]).has(sympy.log):
            power(sympy.E, -2 * N * self.known[delta] ** 2, "exp(-2*N*delta^2)")  # sympy would work it out
        self.radius = self.known.get(delta, substituted(BEST_DELTA if self.best else TUNED_DELTA, self.known))
        if in_N or self.best:
            self.known[delta] = self.radius

    def definition(self, name: str) -> Expr:
        """What ε or δ stands for."""
        return self.window if name == "epsilon" else self.radius

    def term(self, name: str) -> Expr:
        """A term of the bound, the bound, or one of their symbols."""
        if name != "epsilon":
            self.setting.baseline(name)
        term = (BOUND | SYMBOLS)[name]
        if self.best:
            term = term.xreplace({TERMS["bad_set_term"]: BEST_BAD_SET_TERM})
        return substituted(term, self.known)

    def window_distance(self) -> Expr:
        letters = TwoLetters(self.constraint_set, "tv_window")
        if self.m.is_Integer and self.m > MAX_POLYNOMIAL:
            raise LimitError(f"tv_window is past the limit of m = {MAX_POLYNOMIAL} for a polynomial; leave m a symbol")
        size = self.m if self.m.is_Integer else m
        return substituted(letters.distance(size), {m: self.m, epsilon: self.term("epsilon")})

    def window_projection(self, x: object) -> Expr:
        mass = TwoLetters(self.constraint_set, "window_projection").projection(self.setting.letter(x))
        return substituted(mass, {epsilon: self.term("epsilon")})

    def posterior_mean(self, x: object) -> Expr:
        mean = ExactMean(self.setting, self.setting.letter(x))
        if guarded(self.window) != 0:
            raise InputError("the posterior mean has a formula in N only under exact conditioning, with the window 0")
        return mean.formula()
