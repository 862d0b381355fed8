"""Every step of the proof of the master inequality at one N, and the paper's hypotheses."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from gmpy2 import mpq

from exactprob.arithmetic import (
    Number,
    Range,
    Value,
    Verdict,
    first_greatest,
    judge,
    judge_bound,
    maximum,
    minimum,
    unless_vacuous,
)
from exactprob.caching import cached_property
from exactprob.errors import LimitError, Undecided
from exactprob.model import Linear
from exactprob.paper.inequality.step import Step
from exactprob.paper.inequality.terms import Terms, separation
from exactprob.paper.inequality.type_steps import TypeSteps
from exactprob.paper.inequality.window import WHAT
from exactprob.projection import project

_TYPES_SHARE = 1 / 20
"""The part of the limit of cost for one sum that the steps over types may take."""

TESTED_BY = {"C": ("Lemma 2", "Lemma 3"), "C0": ("Lemma 1", "Lemma 1 inner", "transfer")}


class Hypothesis(NamedTuple):
    name: str
    statement: str
    met: bool
    remark: str = ""

    @staticmethod
    def checked(name: str, statement: str, met: bool, otherwise: str) -> "Hypothesis":
        return Hypothesis(name, statement, met, "" if met else otherwise)


class Proof:
    """Unless it is `thorough`, it has no steps over types, and β_N is summed only if its bounds leave doubt."""

    def __init__(self, terms: Terms, *, thorough: bool = True) -> None:
        self.terms, self.conditioned, self.window = terms, terms.conditioned, terms.window
        self.star = self.conditioned.constraint_set.projection(WHAT)
        self.types = TypeSteps(terms, self.conditioned.planning.left() * _TYPES_SHARE) if thorough else None
        # The block law comes first, since its sums give the window's probability too.
        conclusions = list(self._conclusions())
        over_types = self.types.steps() if self.types else []
        self.steps = {step.name: step for step in (*over_types, *self._lemmas(), *conclusions)}
        """By name, in the order of the proof."""

    @cached_property
    def deficit(self) -> Range:
        """Δ. The window's probability is at least the witness's."""
        terms, window = self.terms, self.window
        return Range.reached(
            lambda: terms.deficit, lambda: (0, window.excess(terms.witness) - window.own_chance(terms.witness).log())
        )

    @cached_property
    def tv_split(self) -> Range:
        return Range.reached(lambda: self.terms.tv_split, lambda: (0, minimum(self.csiszar_split.most, 1)))

    @cached_property
    def tv_window(self) -> Range:
        drift = self.terms.drift
        return Range.reached(lambda: self.terms.tv_window, lambda: (drift, 1 - (1 - drift) ** self.terms.m))

    @cached_property
    def tv_total(self) -> Range:
        split, window = self.tv_split, self.tv_window
        if split.most.constant == 0 or window.most.constant == 0:
            return window if split.most.constant == 0 else split
        return Range.reached(
            lambda: self.terms.distances.total,
            lambda: (maximum(window.least - split.most, 0), minimum(window.most + split.most, 1)),
        )

    @cached_property
    def csiszar_split(self) -> Range:
        return self.deficit.through(self.terms.csiszar_split)

    @cached_property
    def csiszar_bound(self) -> Range:
        return self.tv_window + self.csiszar_split

    def _bad_masses(self) -> Iterator[Range]:
        """What is known of β_N, at rising cost."""
        terms, deficit = self.terms, self.deficit.most
        if not self.types:
            yield Range(Value.of(0), terms.bad_mass_at_most(deficit))
        found = Range.reached(
            terms.bad_set.mass, lambda: (terms.bad_mass_at_least(deficit), terms.bad_mass_at_most(deficit))
        )
        yield found
        with suppress(LimitError, Undecided):
            for part in () if found.known else terms.bad_set.parts():
                part.ball(128)
                found = Range(maximum(found.least, part), found.most)
                yield found

    def _bad_mass_steps(self) -> list[Step]:
        terms, split = self.terms, self.tv_split
        for beta in self._bad_masses():
            bound = beta.through(terms.good_set_term.__add__)
            lemma = Step.judged("Lemma 3", "bad_mass", beta, "≤", terms.bad_set_term, probability=True)
            average = Step.judged("(18)", "tv_split", split, "≤", bound, probability=True)
            if Verdict.UNDECIDED not in (lemma.verdict, average.verdict):
                break
        if average.verdict is Verdict.UNDECIDED and not (split.known and beta.known):
            # (18) has no constant to test, and (19) is judged without it. Only its own proof could settle it here.
            average = average._replace(verdict=None)
        return [lemma, average]

    @cached_property
    def rounding(self) -> Number:
        """c_rnd = k·max|g|."""
        statistics = (slab.statistic for slab in self.conditioned.constraint_set.slabs)
        sizes = (max(map(abs, each.g)) if isinstance(each, Linear) else mpq(1) for each in statistics)
        return self.terms.k * max(sizes, default=mpq(0))

    @cached_property
    def roomy(self) -> bool:
        """Whether it is proved that Nε > c_rnd."""
        return judge(self.conditioned.epsilon * self.terms.N, ">", self.rounding).holds

    def _lemmas(self) -> Iterator[Step]:
        terms, conditioned = self.terms, self.conditioned
        yield Step.judged("Lemma 1", "TV(P•, P★)", terms.drift, "≤", terms.drift_bound, probability=True)
        if terms.choices.C0 is not None and self.roomy:
            # The proof's own C₀ is the least for the first half of the lemma, which is all that (19) uses.
            margin = self.rounding / terms.N
            slabs = [slab.widened(conditioned.epsilon - margin) for slab in conditioned.constraint_set.slabs]
            inner = separation(project(conditioned.setting.baseline(WHAT), slabs), self.window.projection)
            yield Step.judged("Lemma 1 inner", "TV(P••, P•)", inner, "≤", terms.C0 * margin, probability=True)
        yield Step.judged("transfer", "tv_window", self.tv_window, "≤", terms.transfer_term, probability=True)
        share = -self.deficit
        yield Step.judged("Lemma 2", "prob·exp(N·D•)", share.through(Value.exp), "≥", terms.least_chance / terms.C)

    def _conclusions(self) -> Iterator[Step]:
        terms = self.terms
        yield from self._bad_mass_steps()
        yield Step.judged("(19)", "tv_total", self.tv_total, "≤", terms.master_bound, probability=True)
        step = Step("Csiszár", "tv_total", self.tv_total, "≤", self.csiszar_bound, None)
        # The two sides share tv_window, which may be far larger than their difference. By the triangle inequality it
        # is enough to compare the rest. A distance that is out of reach was bounded by this very inequality.
        if self.tv_split.known:
            rest = judge_bound(self.tv_split, self.csiszar_split)
            verdict = rest if rest.holds else judge_bound(self.tv_total, step.bound)
            step = step._replace(verdict=unless_vacuous(verdict, step.bound))
        yield step

    def named(self, verdict: Verdict | None) -> list[str]:
        """The steps with this verdict or, for None, those that are not checked."""
        return [name for name, step in self.steps.items() if step.verdict is verdict]

    @property
    def verdict(self) -> Verdict:
        """Refuted or undecided if any step is, and otherwise that of (19)."""
        failures = (verdict for verdict in (Verdict.REFUTED, Verdict.UNDECIDED) if self.named(verdict))
        return next(failures, self.steps["(19)"].verdict or Verdict.UNDECIDED)

    @property
    def failed_constants(self) -> list[str]:
        """The user's own constants that stand in a refuted lemma."""
        refuted = set(self.named(Verdict.REFUTED))
        given = self.terms.choices._asdict()
        return [name for name, steps in TESTED_BY.items() if given[name] is not None and refuted.intersection(steps)]

    @cached_property
    def dominant(self) -> str:
        """The query for the largest term of (19), or the first of those that tie."""
        return first_greatest(("good_set_term", "bad_set_term", "transfer_term"), partial(getattr, self.terms))

    @cached_property
    def hypotheses(self) -> list[Hypothesis]:
        """No step depends on them: at one N, the proof needs only a law in E and a type in the window."""
        setting, slabs = self.conditioned.setting, self.conditioned.constraint_set.slabs
        positive = all(setting.baseline(WHAT))
        interior = len(self.star.support) == self.terms.k
        closed = not any(slab.open_lower or slab.open_upper for slab in slabs)
        width = (self.conditioned.epsilon * self.terms.N).rounded(4, round="down", outer=True)
        return [
            Hypothesis.checked("(A2)", "μ is positive", positive, "a letter has probability 0"),
            Hypothesis.checked("(A3)", "E is closed and not empty", closed, "projections are onto its closure"),
            Hypothesis.checked("(A4)", "P★ is positive", interior, "a letter has mass 0"),
            Hypothesis("(A5)", "the projection is Lipschitz in ε", True, "as it is for every polyhedron"),
            Hypothesis("rounding", "Nε > c_rnd", self.roomy, f"Nε = {width}, c_rnd = {self.rounding}"),
        ]
