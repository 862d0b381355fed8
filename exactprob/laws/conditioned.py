"""The law of N exchangeable draws, given that their type lies in the window. Numbers in brackets are the paper's.

    (1)  E_N is the event that the type lies in the window (15).
    (3)  Π(dμ | E_N) = P_μ(E_N)·Π(dμ) / P(E_N), the constraint posterior.
    (2)  P(block | E_N) = ∫ P_μ(block | E_N)·Π(dμ | E_N).

By Bayes' rule P_μ(block | E_N) = P_μ(block)·P_μ(E_N | block)/P_μ(E_N), and the engines give that last ratio.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from math import comb
from typing import TYPE_CHECKING, NamedTuple, TypeVar, TypeVarTuple, cast

from gmpy2 import mpq

from exactprob.arithmetic import Value, is_rational, near_one, total
from exactprob.caching import cached_property
from exactprob.engines import Cost, Plan, Planning, WindowSums
from exactprob.engines.emptiness import holds_a_type
from exactprob.engines.planner import plans
from exactprob.engines.real_weights import Nearby
from exactprob.errors import EmptyWindow, ExactprobError, InputError, quoted
from exactprob.laws.constraint_set import ConstraintSet
from exactprob.laws.law import Law, extended
from exactprob.laws.shortcuts import Sums, block_ratios, ends_in_the_middle, mirrored, window_sums
from exactprob.model import (
    Block,
    Component,
    Event,
    Extreme,
    Linear,
    Piece,
    Problem,
    Reduction,
    Sampling,
    Slab,
    Statistic,
    block_size,
    integer_row,
    pieces,
)
from exactprob.model.events import EVERYTHING, All, Unknown
from exactprob.model.pieces import MAX_PIECES
from exactprob.series.products import rising

if TYPE_CHECKING:
    from exactprob.laws.listing import Listed, Weights
    from exactprob.laws.slices import Sliced
    from exactprob.projection import Projection

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_HALF = Value.of(mpq(1, 2))
_KEPT = 256
_LONG_LISTING = 5
"""In estimated seconds."""
_FEW_PIECES = 12
_TYPES_PER_PIECE = 100
"""Testing so many types costs about what one small sum does."""


class Part(NamedTuple):
    """One component of the prior and one piece of an event, which is not plainly empty under it."""

    place: int
    """That of the component in the prior."""
    weight: mpq
    component: Component
    piece: Piece
    reduction: Reduction
    sums: Sums | Listed | Sliced
    listed: bool = False

    def ratios(self, blocks: Sequence[Block]) -> list[Value]:
        """How much each block of positive prior probability changes the window's probability."""
        if self.listed:
            return self.sums.ratios(blocks)
        return block_ratios(cast(WindowSums, self.sums), [self.reduction.block(block) for block in blocks])

    def blocks(self, blocks: Sequence[Block]) -> list[Value]:
        """The block probabilities given the window, under this component alone."""
        priors = {block: chance for block in blocks if (chance := self.component.probability(block))}
        ratios = dict(zip(priors, self.ratios(list(priors))))
        return [ratios[block] * priors[block] if block in priors else Value.of(0) for block in blocks]


def _mass(parts: Sequence[Part]) -> Value:
    """The prior probability of these parts together."""
    return total(part.sums.prob if part.weight == 1 else part.sums.prob * part.weight for part in parts)


def _problems_of(parts: Sequence[Part]) -> list[tuple[mpq, Problem]]:
    """The weight and the problem of each part that is no more than its problem."""
    return [(part.weight, part.reduction.problem) for part in parts if part.reduction.problem and not part.piece.test]


class ConditionedLaw(Law):
    """A model at one horizon, given its `event`. It holds the cache of everything that is computed there.

    With `open_window`, every end of the window is strict.
    """

    def __init__(self, constraint_set: ConstraintSet, N: int, planning: Planning, *, open_window: bool = False) -> None:
        self.setting, self.constraint_set = constraint_set.setting, constraint_set.at(N)
        self.N, self.planning, self.open_window = N, planning, open_window
        for component in self.setting.prior.components:
            if component.sampling == Sampling.URN and (balls := sum(component.weights)) < N:
                raise InputError(f"the urn {quoted(component.text)} holds {balls} balls, too few for N = {N} draws")
        self.epsilon = self.setting.epsilon(N)
        self.plans: list[Plan] = []
        """The engines that have run."""
        self._derived: dict[Hashable, object] = {}
        self._problems: set[Problem] = set()

    def derived(self, build: Callable[[ConditionedLaw, *Arguments], T], *arguments: *Arguments) -> T:
        """`build(self, *arguments)`, made once for as long as it is among the most recently used."""
        key = (build, *arguments)
        result = cast(T, self._derived.pop(key)) if key in self._derived else build(self, *arguments)
        self._derived[key] = result
        if len(self._derived) > _KEPT:
            del self._derived[next(iter(self._derived))]
        return result

    def _sums(self, problem: Problem) -> Sums:
        return window_sums(problem, self.planning, self.plans)

    def listed(self, piece: Piece, component: Component, also: Statistic | None = None) -> Listed:
        """The types of a piece, one at a time. `also` is a statistic to be read off them."""
        from exactprob.laws.listing import Listed

        return Listed(piece, component, self.planning, self.plans, also)

    def listing_cost(self, statistic: Statistic) -> Cost:
        return Cost.total([self.listed(part.piece, part.component, statistic).cost for part in self._occupied])

    def listed_values(self, statistic: Statistic, within: Event = EVERYTHING) -> list[tuple[Value, Weights]]:
        """For each part, the statistic's values with their weights, and the probability of a unit weight given E_N."""
        found = []
        for part in self._parts(self.event & within):
            scale, values = self.listed(part.piece, part.component, statistic).values(statistic)
            found.append((scale * part.weight / self.prob, values))
        return found

    def run_cost(self, part: Part, bits: int | None) -> Cost:
        """About what one sum like this part's costs."""
        problem = part.reduction.problem
        if not problem or problem.is_unconstrained:
            return Cost(0)
        if not is_rational(problem.weights):
            problem = Nearby.of(problem, bits or 64).problem
        return next((plan.cost for plan in plans(problem, [()], bits, self.planning)), Cost(0))

    def _widened(self, slab: Slab) -> Slab:
        slab = slab.widened(self.epsilon)
        return slab._replace(open_lower=True, open_upper=True) if self.open_window else slab

    @cached_property
    def event(self) -> Event:
        """E_N of (1), a set of types. Its plain constraints are widened, as in (15)."""
        plain = (self._widened(slab).event() for slab in self.constraint_set.plain_slabs.values())
        return All.of([*plain, self.constraint_set.further_event(self.N)])

    def _possible(self, polyhedron: Piece) -> bool:
        """False only if it is proved that the prior draws none of its types."""
        problems = (polyhedron.reduced(component).problem for component in self.setting.prior.possible)
        return any(problem and holds_a_type(problem) is not False for problem in problems)

    def _engine_beats(self, listing: Cost, problem: Problem) -> bool:
        """Whether to leave several conditions to the few engines that take them. A listing that fits is also exact."""
        if problem.is_unconstrained:
            return True  # every condition holds on the component's letters, so there is nothing to sum
        if not is_rational(problem.weights):
            return False
        found = plans(problem, [()], None if self.planning.fits(listing) else 128, self.planning)
        return any(plan.cost.seconds < listing.seconds for plan in found)

    def _or_sliced(self, place: int, piece: Piece, listed: Listed) -> Listed | Sliced:
        """The slices of a piece, where they cost less than a long listing."""
        if self.planning.engine or (listed.cost.seconds < _LONG_LISTING and self.planning.fits(listed.cost)):
            return listed
        from exactprob.laws.slices import slicings

        options: list[Listed | Sliced] = [listed, *slicings(self, partial(self._part, place), piece, listed)]
        return min(options, key=lambda each: (not self.planning.fits(each.cost), each.cost.seconds))

    def _part(self, place: int, piece: Piece) -> Part | None:
        """Parts that are the same problem, or mirror images, share their sums, so that their ratio is exact."""
        weight, component = self.setting.prior.weights[place], self.setting.prior.components[place]
        if isinstance(piece.test, Unknown):
            if (part := self._part(place, piece._replace(test=None))) and not part.sums.empty:
                raise piece.test.fault
            return None
        reduction = piece.reduced(component)
        if self._problems and (mirror := mirrored(reduction)).problem in self._problems:
            reduction = mirror
        if not reduction.problem:
            return None
        if piece.test or not (piece.planned or component.copies):
            listed = self.listed(piece, component)
            if piece.test or not self._engine_beats(listed.cost, reduction.problem):
                return Part(place, weight, component, piece, reduction, self._or_sliced(place, piece, listed), True)
        if len(self._problems) < _KEPT:
            self._problems.add(reduction.problem)
        return Part(place, weight, component, piece, reduction, self.derived(ConditionedLaw._sums, reduction.problem))

    @cached_property
    def _most_pieces(self) -> int:
        """Past so many pieces, it is quicker to test each type. A die with too many faces to list has no such test."""
        first = self.setting.prior.components[0]
        types = comb(self.N + len(first.sorts) - 1, min(self.N, len(first.sorts) - 1, 30))
        return MAX_PIECES if first.copies else min(_FEW_PIECES + types // _TYPES_PER_PIECE, MAX_PIECES)

    def _admitted(self, parts: list[Part]) -> list[Part]:
        """Many pieces are refused together, though the planner might admit each of them. So are a few, in a trial."""
        few = 1 if self.planning.trial else _FEW_PIECES * len(self.setting.prior.components)
        if len(parts) > few:
            costs = [self.run_cost(part, 80) for part in parts if part.piece == part.piece.polyhedron()]
            work = f"the sum over {len(parts)} pieces of the event at N = {self.N}"
            self.planning.check(Cost(sum(cost.seconds for cost in costs)), work, "try a smaller N")
        return parts

    def _parts(self, event: Event) -> list[Part]:
        places = [place for place, weight in enumerate(self.setting.prior.weights) if weight]
        found = pieces(event, self.N, self._possible, self._most_pieces)
        return [part for place in places for piece in found if (part := self._part(place, piece))]

    @cached_property
    def parts(self) -> list[Part]:
        return self._parts(self.event)

    def _is_half(self, parts: Sequence[Part], event: Event, whole: Event) -> bool:
        """Whether a symmetry takes these parts, which are the event's share of the whole, to the rest of it."""
        problems = _problems_of(parts)
        halved = any(ends_in_the_middle(problem) for _, problem in problems)
        if len(problems) < len(parts) or not (halved or 0 < 2 * len(parts) == len(self.parts)):
            return False
        from exactprob.laws.isomorphism import equally_likely

        try:
            rest = self._parts(whole & event.complement())
        except ExactprobError:
            return False  # the rest may be undefined, or in too many pieces, where the event is not
        return len(rest) == len(parts) and equally_likely(problems, _problems_of(rest))

    @cached_property
    def prob(self) -> Value:
        """P(E_N). An engine keeps one piece's probability apart from 1, and the complement does so for several."""
        if self._is_half(self.parts, self.event, EVERYTHING):
            return _HALF
        if len({part.place for part in self.parts}) == len(self.parts):
            return _mass(self.parts)
        return near_one(_mass(self._admitted(self.parts)), lambda: self._prior_mass(self.event.complement()))

    def polyhedron(self, what: str) -> Piece:
        """A window that is not empty as rows and bounds. Any other kind of event is refused for `what`."""
        self.refuse_if_empty()
        piece, *others = (part.piece for part in self._occupied)
        if len(self.constraint_set.polyhedra) > 1 or others or piece != piece.polyhedron():
            raise InputError(f"{what} needs constraints that give one polyhedron, with rational functions")
        return piece

    def acceptance(self, place: int) -> Value:
        """The probability of E_N under the component at this place alone."""
        return total(part.sums.prob for part in self.parts if part.place == place)

    @cached_property
    def empty(self) -> bool:
        """Whether the window has probability 0."""
        return all(part.sums.empty for part in self.parts)

    @cached_property
    def _occupied(self) -> list[Part]:
        return [part for part in self.parts if not part.sums.empty]

    def refuse_if_empty(self) -> None:
        if not self._occupied:
            ranges = "; ".join(self.integer_window())
            raise EmptyWindow(
                f"the window is empty at N = {self.N}: no possible type has {ranges}. Its probability is 0, so nothing "
                "is conditional on it; widen the window or choose another N"
            )

    @cached_property
    def posterior(self) -> list[tuple[Value, Part]]:
        """The constraint posterior (3): the parts that hold a type, each with its share of P(E_N)."""
        self.refuse_if_empty()
        parts = self._occupied
        if len(parts) == 1:
            return [(Value.of(1), parts[0])]
        whole = _mass(self._admitted(parts))

        def share(i: int) -> Value:
            return near_one(_mass([parts[i]]) / whole, lambda: _mass(parts[:i] + parts[i + 1 :]) / whole)

        return [(share(i), part) for i, part in enumerate(parts)]

    def integer_window(self) -> list[str]:
        """Each constraint. A plain one is given as the range that the window leaves to its sum."""
        ranges = [constraint.text for constraint in self.setting.constraints]
        for place, slab in self.constraint_set.plain_slabs.items():
            plain = self.setting.constraints[place].plain
            if not plain or (isinstance(slab.statistic, Linear) and not is_rational(slab.statistic.g)):
                continue
            (_, lo, hi), unit = integer_row(self._widened(slab), self.N)
            name = "sum" if plain.call.head in ("mean", "sum") else "count"
            statistic = "every count" if isinstance(slab.statistic, Extreme) else f"{name}({plain.call.args[0].text})"
            extent = f"= {mpq(lo, unit)}" if lo == hi else f"from {mpq(lo, unit)} to {mpq(hi, unit)}"
            ranges[place] = f"{statistic} {extent if lo <= hi else f'within {slab.text}'}"
        return ranges

    def _prior_mass(self, event: Event) -> Value:
        return _mass(self._admitted(self._parts(event)))

    def mass(self, event: Event) -> Value:
        """P(event and E_N)."""
        parts = self._parts(self.event & event)
        return self.prob * _HALF if self._is_half(parts, event, self.event) else _mass(self._admitted(parts))

    def given(self, event: Event) -> ConditionedLaw:
        """The law given both E_N and a further event."""
        law = ConditionedLaw(self.constraint_set, self.N, self.planning)
        law.event, law.plans = self.event & event, self.plans
        return law

    def excludes(self, event: Event) -> bool:
        """Whether the event has probability 0 given E_N."""
        return all(part.sums.empty for part in self._parts(self.event & event))

    def conditional(self, event: Event) -> Value:
        """P(event | E_N). Near 1 it is taken from the complement."""
        self.refuse_if_empty()
        parts = self._parts(self.event & event)
        if self._is_half(parts, event, self.event):
            return _HALF
        return near_one(_mass(self._admitted(parts)) / self.prob, lambda: self.mass(event.complement()) / self.prob)

    def check_block_size(self, m: int) -> None:
        if m > self.N:
            raise InputError(f"a block of {m} draws does not fit in the horizon N = {self.N}")

    def _averaged(self, values: Callable[[Part], list[Value]]) -> list[Value]:
        """The mean of each value over the constraint posterior, as in (2)."""
        if len(self.posterior) == 1:
            return values(self._occupied[0])
        terms = [[share * value for value in values(part)] for share, part in self.posterior]
        return [total(column) for column in zip(*terms)]

    def blocks(self, blocks: Sequence[Block]) -> list[Value]:
        self.check_block_size(max(map(block_size, blocks)))
        return self._averaged(lambda part: part.blocks(blocks))

    def densities(self, blocks: Sequence[Block]) -> list[Value]:
        """P(block | E_N)/μ^m(block). Requires one fixed baseline μ, and blocks that it can draw."""
        return self._averaged(lambda part: part.ratios(blocks))

    def shares(self, block: Block) -> list[Value]:
        self.check_block_size(block_size(block))
        terms: list[list[Value]] = [[] for _ in self.setting.prior.components]
        for share, part in self.posterior:
            terms[part.place].append(share * part.blocks([block])[0])
        return [total(each) for each in terms]

    def moment(self, letter: int, order: int, block: Block) -> Value:
        """Given all the counts n, a Dirichlet posterior has E μ(x)^r = (a_x + n_x)_r / (A + N)_r, in rising factorials.

        With b = a_x + the block's count, and n the count in the other draws, (b + n)_r is the sum over j of
        C(r, j)·(b + j)_{r-j}·n(n-1)…(n-j+1), and the mean of that falling factorial is a block probability.
        """
        if self.setting.prior.has_urn:
            raise InputError(
                f"an urn has no μ, so the prior {quoted(self.setting.prior)} has no posterior for it; "
                "predict(x, given=[…]) is the law of a draw"
            )
        self.check_block_size(block_size(block))
        others, terms = self.N - block_size(block), []
        for weight, part in self.posterior:
            shapes = part.component.weights
            if part.component.sampling == Sampling.FIXED:
                terms.append(weight * part.blocks([block])[0] * shapes[letter] ** order)
                continue
            b, whole = shapes[letter] + dict(block).get(letter, 0), rising(sum(shapes) + self.N, order)
            chances = part.blocks([extended(block, letter, j) for j in range(min(order, others) + 1)])
            for j, chance in enumerate(chances):
                factor = comb(order, j) * rising(b + j, order - j) * rising(others, j, -1) / whole
                terms.append(weight * chance * factor)
        return total(terms)

    def window_projection(self, what: str) -> Projection:
        """P•, the I-projection onto the window, of the one fixed baseline. Under any other prior, `what` is refused."""
        self.setting.baseline(what)
        return self._window_projection

    @cached_property
    def _window_projection(self) -> Projection:
        from exactprob.projection import project

        mu = self.setting.baseline("P•")
        if not self.epsilon:
            return self.constraint_set.project(mu)
        return project(mu, [self._widened(slab) for slab in self.constraint_set.slabs])
