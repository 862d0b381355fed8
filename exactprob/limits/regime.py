"""Proposition 2 for one model: a row of the paper's Table 1."""

from dataclasses import dataclass

from exactprob.arithmetic import Value, Verdict
from exactprob.display import Cell, Number, Report, Table
from exactprob.limits.expansion import Unidentified
from exactprob.limits.law import LimitLaw, same_point

_RESULTS = {
    "tilt": "the draws follow the I-projection of each component of least rate (Theorem 4)",
    "truncation": "the prior, restricted to the constraint set (Corollary 4)",
    "co-area": "the prior's conditional law on the fibre, by the co-area formula (Corollary 5)",
    "reweighting": "the prior on the constraint set, reweighted by the limiting acceptances (§4.2)",
}
_MEANINGS = {
    "reachable": "I★ = 0: the prior's support meets the constraint set",
    "unreachable": "I★ > 0: the posterior concentrates on the components of least rate",
    "identity": "each surviving μ is its own projection",
    "acts": "each surviving μ differs from its projection",
    "random": "the directing measure takes more than one value, so draws stay informative",
    "degenerate": "the directing measure is one fixed law, so the draws are independent",
    "unknown": "",
    **_RESULTS,
}

REGIME_WORDS = (*_MEANINGS, "unidentified")


@dataclass(frozen=True, repr=False, eq=False)
class Regime(Report):
    """I★, and four words about the limit."""

    rate: Value
    reachability: str
    """"reachable" or "unreachable"."""
    projection: str
    """"identity" or "acts"."""
    randomness: str
    """"random", "degenerate" or "unknown"."""
    result: str
    """"tilt", "truncation", "co-area", "reweighting" or "unidentified"."""
    reason: str = ""
    """Why the limit is unidentified, if it is."""

    @property
    def words(self) -> tuple[str, str, str, str]:
        return self.reachability, self.projection, self.randomness, self.result

    def tables(self) -> list[Table]:
        names = ("constraint", "projection", "directing measure", "limit")
        rows: list[list[Cell]] = [[name, word, _MEANINGS.get(word)] for name, word in zip(names, self.words)]
        rate: list[Cell] = [
            "I★",
            Number(self.rate.decimal(6) if self.rate else "0"),
            "the least rate over the prior's support",
        ]
        return [Table(["Proposition 2", "finding", "meaning"], [rate, *rows], notes=[self.reason] * bool(self.reason))]


def regime(law: LimitLaw) -> Regime:
    words = ("reachable", "identity") if next(iter(law.contenders.values())).reachable else ("unreachable", "acts")
    try:
        fates = [fate for _, fate in law.directing]
        results = {fate.result for fate in fates}
    except Unidentified as doubt:
        return Regime(law.rate, *words, "unknown", "unidentified", str(doubt))
    randomness = {Verdict.HOLDS: "degenerate", Verdict.REFUTED: "random"}.get(same_point(fates), "unknown")
    return Regime(law.rate, *words, randomness, results.pop() if len(results) == 1 else "reweighting")
