"""The p at which a coin's tail has a given probability, which is a quantile of a Beta law."""

from gmpy2 import mpq

from exactprob.arithmetic import Value
from exactprob.search.curves import Curve
from exactprob.search.dependence import prior_family
from exactprob.special.distributions import beta_quantile
from exactprob.syntax import Node


def tail_root(curve: Curve, equation: Node) -> Value | None:
    """For `prob = level` under Bernoulli(p) and a one-sided event, the only root in 0..1. None for any other equation.

    At least k of N draws are heads if and only if the k-th least of N uniform numbers is below p.
    """
    family, arguments = prior_family(curve.scope)
    level, *others = [side for side in equation.args if side.text != "prob"] or [equation]
    if others or family != "bernoulli" or [arg.text for arg in arguments] != [curve.name]:
        return None
    if not (curve.direction and curve.draws) or curve.dependence.moves(level):
        return None
    chance, parts = curve.scope.evaluate(level).constant, curve.scope.law.parts
    if chance is None or not 0 < chance < 1 or len(parts) != 1:
        return None
    part = parts[0]
    if len((problem := part.reduction.problem).rows) != 1 or problem.rows != problem.all_rows():
        return None
    N, (_, lo, hi) = problem.N, problem.rows[0]
    if part.reduction.merged[part.component.heads] == 0:
        lo, hi = N - hi, N - lo
    if hi == N:
        return beta_quantile(chance, mpq(lo), mpq(N - lo + 1))
    return beta_quantile(1 - chance, mpq(hi + 1), mpq(N - hi)) if lo == 0 else None
