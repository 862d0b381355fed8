"""An expression as a function of one real name: its values at points, and its enclosures over intervals.

Let P be the probability of a fixed event in n independent draws with the weights w, and L the likelihood of the draws.
Then P'' is the covariance of the event with L''/L, whose variance is n·Σ w''²/w + 2n(n-1)·(Σ w'²/w)². In the same way,
P differs from its value P₀ under the weights w₀ by a covariance with L/L₀, of variance (1 + Σ (w - w₀)²/w₀)^n - 1.
Cauchy and Schwarz bound both, so P at three points encloses P and P' between them. See docs/methods/searches.md.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache, partial, reduce
from typing import TypeAlias

from flint import arb
from gmpy2 import mpq

from exactprob.arithmetic import Value, precision, to_arb, working_bits
from exactprob.caching import cached_property
from exactprob.errors import EmptyWindow, InputError, Undecided
from exactprob.queries import Scope
from exactprob.queries.record import Draws
from exactprob.search.dependence import Dependence, is_random, prior_family
from exactprob.search.jets import Jet, Jets, rough, unenclosed
from exactprob.search.statements import links_of
from exactprob.search.trends import direction_of
from exactprob.syntax import FUNCTIONS, Node, fold, parse
from exactprob.syntax.names import names_in

Chance: TypeAlias = Callable[[mpq], Value]

_PROB = parse("prob")
_UNIT = arb(0).union(arb(1)).nonnegative_part()


def _span(lo: mpq, hi: mpq) -> arb:
    return to_arb(lo).union(to_arb(hi))


def _around(radius: arb) -> arb:
    return arb(0, radius.abs_upper()) if radius.is_finite() else arb.nan()


def _common(*balls: arb) -> arb:
    """What several enclosures of one set have in common. Rounding never takes it across 0."""
    finite = [ball for ball in balls if ball.is_finite()] or [arb.nan()]
    common = reduce(arb.intersection, finite)
    if any(ball >= 0 for ball in finite):
        return common.nonnegative_part()
    return -(-common).nonnegative_part() if any(ball <= 0 for ball in finite) else common


def _least(*bounds: arb) -> arb:
    return min((bound.upper() for bound in bounds if bound.is_finite()), default=arb.nan())


def _sum(terms: Iterable[arb]) -> arb:
    return sum(terms, arb(0))


def _relative_bend(jets: Sequence[Jet], chance: arb, n: int, width: arb) -> arb:
    """A bound on P'' in proportion to the chance of the event, or of its complement, at the middle.

    Each sequence's probability is a product of n positive weights, so its logarithm has a slope of at most n·max|w'/w|.
    """
    steepness = n * max((jet.slope / jet.value.lower()).abs_upper() for jet in jets)
    curvature = n * max((jet.bend / jet.value.lower()).abs_upper() for jet in jets)
    if not all(jet.slope.is_finite() and jet.bend.is_finite() for jet in jets):
        return arb.nan()
    return chance * (steepness * width / 2).exp() * (curvature + steepness * steepness)


def probability_jet(chance: Chance, weights: Callable[[mpq, mpq], Sequence[Jet]], n: int, lo: mpq, hi: mpq) -> Jet:
    """That of a fixed event's chance in n independent draws, given the jets of weights that add up to 1."""
    middle, width, bits = (lo + hi) / 2, to_arb(hi - lo), working_bits()
    centre, rest = chance(middle).ball(bits), (1 - chance(middle)).ball(bits)
    jets, central = weights(lo, hi), [jet.value for jet in weights(middle, middle)]
    divergence = _sum((jet.slope * width / 2).abs_upper() ** 2 / w for jet, w in zip(jets, central))
    reach = ((centre * rest).abs_upper() * (n * divergence.log1p()).expm1().abs_upper()).sqrt()
    variance = _least(centre + reach, rest + reach, arb(1) / 4)
    information = _sum(jet.slope.abs_upper() ** 2 / jet.value.lower() for jet in jets)
    curvature = _sum(jet.bend.abs_upper() ** 2 / jet.value.lower() for jet in jets)
    positive = all(jet.value > 0 for jet in jets)
    sharp = (variance * (n * curvature + 2 * n * n * information**2)).sqrt() if positive else arb.nan()
    # Where a weight may vanish, P is still a polynomial in the weights, and is differentiated term by term.
    size = 1 + 2 * _sum((-jet.value.lower()).max(arb(0)) for jet in jets)
    speed = _sum(jet.slope.abs_upper() for jet in jets)
    crude = size**n * (n * _sum(jet.bend.abs_upper() for jet in jets) + n * n * speed * speed)
    relative = _relative_bend(jets, _least(centre, rest), n, width) if positive else arb.nan()
    bend = _around(_least(sharp, crude, relative))
    return _chord_jet(chance, lo, hi, bend, centre + _around(reach))


def _chord_jet(chance: Chance, lo: mpq, hi: mpq, bend: arb, known: arb = _UNIT) -> Jet:
    """That of a chance whose second derivative is in `bend`, and whose values are `known` to lie in a ball."""
    left, right, width = chance(lo).ball(working_bits()), chance(hi).ball(working_bits()), to_arb(hi - lo)
    value = _common(_UNIT, known, left.union(right) + bend * width * width / 8)
    return Jet(value, (right - left) / width + bend * width / 2, bend)


def polya_jet(chance: Chance, shapes: Sequence[Jet], n: int, lo: mpq, hi: mpq) -> Jet:
    """That of a fixed event's chance in n draws under a Dirichlet prior, given the jets of its shapes.

    A sequence's probability is a ratio of rising factorials of the shapes and of their total, of at most n factors.
    """
    if not all(shape.value > 0 and shape.slope.is_finite() and shape.bend.is_finite() for shape in shapes):
        return rough(_UNIT)
    steepness = curvature = arb(0)
    for shape in [*shapes, Jets().total(shapes)]:
        least = shape.value.lower().max(min(each.value.lower() for each in shapes))
        harmonic, squares = 1 / least + (n / least).log1p(), 1 / least**2 + 1 / least
        steepness += shape.slope.abs_upper() * harmonic
        curvature += shape.bend.abs_upper() * harmonic + shape.slope.abs_upper() ** 2 * squares
    central = chance((lo + hi) / 2)
    rarer = _least(central.ball(working_bits()), (1 - central).ball(working_bits()))
    greatest = _least(arb(1), rarer * (steepness * to_arb(hi - lo) / 2).exp())
    return _chord_jet(chance, lo, hi, _around(greatest * (curvature + steepness * steepness)))


def convex_jet(function: Chance, lo: mpq, hi: mpq, domain: tuple[mpq, mpq]) -> Jet:
    """That of a function which is convex on the domain. Its slopes lie between those of the chords on either side."""

    def at(point: mpq) -> arb:
        return function(point).ball(working_bits())

    top = at(lo).max(at(hi))
    value = top.union(2 * at((lo + hi) / 2) - top)
    before, after = max(2 * lo - hi, domain[0]), min(2 * hi - lo, domain[1])
    if before == lo or after == hi:
        return rough(value)
    slopes = (at(lo) - at(before)) / to_arb(lo - before), (at(after) - at(hi)) / to_arb(after - hi)
    return Jet(value, arb.union(*slopes), arb.nan())


def _term_weight(term: Node, is_fixed: Callable[[Node], bool]) -> Node | None:
    """The weight in a term of a mixture, if it multiplies one call of a prior that stays as it is."""
    factors = term.args if term.kind == "product" else ()
    priors = [factor for factor in factors if factor.kind == "call" and factor.head not in FUNCTIONS]
    if len(priors) != 1 or not is_fixed(priors[0]):
        return None
    return parse("1" + "".join(f"{sign}({each.text})" for sign, each in zip(term.head, factors) if each != priors[0]))


class Curve:
    """Requires lo < hi, and an expression that has a value at both."""

    def __init__(self, scope: Scope, node: Node, name: str, lo: mpq, hi: mpq) -> None:
        self.scope, self.node, self.name, self.lo, self.hi = scope.let({name: (lo + hi) / 2}), node, name, lo, hi
        self.dependence = Dependence(self.scope, name)
        self.direction = direction_of(scope, node, name, lo)
        self._value = lru_cache(maxsize=512)(self._evaluated)
        self._inner = cache(self._within_at)

    def _evaluated(self, text: str, point: mpq) -> Value:
        return self.scope.let({self.name: point}).evaluate(self.node if text == self.node.text else parse(text))

    def at(self, point: mpq) -> Value:
        return self._value(self.node.text, point)

    def over(self, lo: mpq, hi: mpq, bits: int) -> Jet:
        with precision(bits):
            jet = self._jet(self._tree, lo, hi)
            if not jet.slope.is_finite():
                return jet
            centred = self.at((lo + hi) / 2).ball(bits) + jet.slope * _around(to_arb(hi - lo) / 2)
            return jet._replace(value=_common(jet.value, centred))

    def values(self, lo: mpq, hi: mpq, bits: int) -> arb:
        """A ball that holds every value from lo to hi."""
        if self.direction is None:
            return self.over(lo, hi, bits).value
        with precision(bits):
            return self.at(lo).ball(bits).union(self.at(hi).ball(bits))

    @cached_property
    def _tree(self) -> Node:
        return self.dependence.reduced(self.node)

    def _jet(self, tree: Node, lo: mpq, hi: mpq) -> Jet:
        return fold(tree, Jets(), {self.name: Jet(_span(lo, hi), arb(1))}, lambda node: self._leaf(node, lo, hi))

    def _within_at(self, node: Node) -> Curve | None:
        inner = self.dependence.within_at(node)
        return Curve(inner.scope, node.args[0], self.name, self.lo, self.hi) if inner else None

    def _leaf(self, node: Node, lo: mpq, hi: mpq) -> Jet:
        if inner := self._inner(node):
            return inner.over(lo, hi, working_bits())
        if node.head == "rate" and self._rate_is_convex:
            return convex_jet(partial(self._value, node.text), lo, hi, (self.lo, self.hi))
        is_chance = node.head in ("prob", "conditional", "block") or (node.head == "pvalue" and node.args)
        is_posterior = node.head in ("posterior_mean", "weight") and len(node.args) == 1 and not self.draws
        if not (is_chance or is_posterior):
            raise unenclosed(node)
        if self._moves_event or any(map(self.dependence.moves, node.args)):
            raise Undecided(
                f"{unenclosed(node)}, as it may jump where {self.name} moves the event. For a critical value, "
                f"use first over separate values"
            )
        window = self._chance_jet(node, partial(self._value, _PROB.text), lo, hi)
        if node.head == "prob":
            return window

        def joint(point: mpq) -> Value:
            try:
                return self._value(node.text, point) * self._value(_PROB.text, point)
            except EmptyWindow:
                return Value.of(0)

        jet = self._chance_jet(node, joint, lo, hi)
        if not self.scope.template.where:
            return jet
        jet *= window.reciprocal()
        return jet if jet.value.is_finite() else rough(_UNIT)

    def _chance_jet(self, query: Node, chance: Chance, lo: mpq, hi: mpq) -> Jet:
        """That of a fixed event's chance. A posterior mean needs one draw more than N."""
        if self.draws:
            return probability_jet(chance, self._weights, self.draws, lo, hi)
        if prior_family(self.scope)[0] in ("beta", "dirichlet") and self.scope.N:
            return polya_jet(chance, [self._jet(tree, lo, hi) for tree in self._weight_trees], self.scope.N + 1, lo, hi)
        if not self._mixture_trees:
            raise unenclosed(query)
        bends = [self._jet(tree, lo, hi).bend for tree in self._mixture_trees]
        return _chord_jet(chance, lo, hi, _sum(map(_around, bends)))

    @cached_property
    def _mixture_trees(self) -> list[Node]:
        """The weights of a mixture, if the name changes none of its components."""
        text = self.scope.template.prior
        if not isinstance(text, str) or self.scope.draws is not Draws.LETTERS or (prior := parse(text)).kind != "sum":
            return []
        weights = [
            _term_weight(term, lambda call: not self.dependence.reaches(names_in(call.text))) for term in prior.args
        ]
        return [self.dependence.reduced(weight) for weight in weights if weight] if all(weights) else []

    @cached_property
    def _rate_is_convex(self) -> bool:
        """It is jointly convex in one baseline and the levels of plain constraints, so these must be affine."""
        dependence, (family, _) = self.dependence, prior_family(self.scope)
        if not family or dependence.moves_observed or dependence.moves_N or self.scope.draws is not Draws.LETTERS:
            return False
        if dependence.moves_prior and family not in ("bernoulli", "categorical"):
            return False
        if not all(constraint.plain for constraint in self.scope.constraint_set().setting.constraints):
            return False
        sides = [side for text in self.scope.template.where for link in links_of(parse(text)) for side in link.args]
        if any(is_random(side) and dependence.moves(side) for side in sides):
            return False
        try:
            trees = [dependence.reduced(side) for side in sides if dependence.moves(side)]
        except InputError:
            return False
        trees += self._weight_trees if dependence.moves_prior else []
        return all(self._jet(tree, self.lo, self.hi).bend.is_zero() for tree in trees)

    @cached_property
    def _moves_event(self) -> bool:
        dependence, template = self.dependence, self.scope.template
        if dependence.moves_observed or dependence.reaches({"N", *names_in(str(template.window))}):
            return True
        return any(dependence.moves(parse(text)) for text in template.where)

    @cached_property
    def draws(self) -> int | None:
        """The number of independent draws, if the name changes their weights and nothing else."""
        dependence, (family, arguments) = self.dependence, prior_family(self.scope)
        if family not in ("bernoulli", "binomial", "categorical", "proportional") or not self.scope.N:
            return None
        if self._moves_event:
            return None
        if family != "binomial":
            return self.scope.N
        return None if dependence.moves(arguments[0]) else self.scope.N * int(self.scope.rational(arguments[0], "n"))

    @cached_property
    def _weight_trees(self) -> list[Node]:
        """A weight that is always 0 is left out."""
        family, arguments = prior_family(self.scope)
        if family in ("bernoulli", "binomial"):
            arguments = arguments[-1], parse(f"1 - ({arguments[-1].text})")
        trees = map(self.dependence.reduced, arguments)
        return [tree for tree in trees if tree.kind != "number" or tree.head]

    def _weights(self, lo: mpq, hi: mpq) -> Sequence[Jet]:
        jets = [self._jet(tree, lo, hi) for tree in self._weight_trees]
        if prior_family(self.scope)[0] in ("bernoulli", "binomial"):
            return jets
        scale = Jets().total(jets).reciprocal()
        return [jet * scale for jet in jets]
