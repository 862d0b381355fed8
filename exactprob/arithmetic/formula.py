"""Formulas: graphs of operations that are evaluated on demand, in balls or in exact forms."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import count, takewhile
from typing import Any, Literal, TypeAlias

from flint import arb
from gmpy2 import mpq

from exactprob.arithmetic.balls import Ball
from exactprob.arithmetic.convert import Rational, precision
from exactprob.arithmetic.forms import Atom, Form
from exactprob.errors import LimitError, NotExact, OutOfReach, Undecided

Enclosed: TypeAlias = Ball | arb | Rational
Leaves: TypeAlias = Literal["opaque", "either", "exact"]

MAX_BITS = 4096
"""Refinement stops on reaching this precision, or at four times what the digits asked for need if that is more."""

FIRST_BITS = 80
"""The precision of a first look at a value, such as for its sign."""

EAGER_BITS = 1 << 14
"""Rationals up to this size are worked out at once, and need no ball."""

LEAST_BITS = 48
"""No first precision is lower, so a ball of so many bits needs no new run of a sum that has had one."""

_EXACT = 1 << 62
"""The precision of an exact ball, which no request exceeds."""


class Formula:
    """An operation on other formulas. The operation is written once, and takes either Balls or Forms.

    Each formula remembers its best ball and its forms, which changes no result.
    """

    __slots__ = ("_ball", "_bits", "_forms", "operands", "operation")

    def __init__(self, operation: Callable[..., Any], operands: tuple[Formula, ...] = ()) -> None:
        self.operation, self.operands = operation, operands
        self._bits = 0
        self._ball: Ball
        self._forms: dict[Leaves, Form] = {}

    def _pending(self, done: Callable[[Formula], object]) -> Iterator[Formula]:
        """The formulas below this one that are not done, operands first. There is no limit of depth."""
        stack = [self]
        while stack:
            if done(stack[-1]):
                stack.pop()
            elif waiting := [operand for operand in stack[-1].operands if not done(operand)]:
                stack += waiting
            else:
                yield stack.pop()

    def ball(self, bits: int) -> Ball:
        """An enclosure computed with at least `bits` bits. Cancellation may leave fewer, or none."""
        if self._bits < bits:
            with precision(bits):
                # The walk of `_pending`, without its calls: they cost as much as the arithmetic.
                stack = [self]
                while stack:
                    formula = stack[-1]
                    for operand in formula.operands:
                        if operand._bits < bits:
                            stack.append(operand)
                    if stack[-1] is not formula:
                        continue
                    stack.pop()
                    if formula._bits < bits:
                        formula._ball = formula._enclose(bits)
                        formula._bits = _EXACT if formula._ball.is_exact else bits
        return self._ball

    def known_rational(self) -> mpq | None:
        """Its value, if a ball or a form has already shown that exactly."""
        return self._ball.centre if self._bits == _EXACT else None

    def _enclose(self, bits: int) -> Ball:
        return self.operation(*[operand._ball for operand in self.operands])

    def form(self, leaves: Leaves) -> Form:
        """The exact form, with leaves that are all opaque, exact where they can be, or all exact."""

        def done(formula: Formula) -> bool:
            if (q := formula.known_rational()) is not None:
                formula._forms[leaves] = Form.of(q)
            return leaves in formula._forms

        for formula in self._pending(done):
            formula._forms[leaves] = formula._derive(leaves)
        form = self._forms[leaves]
        if (q := form.rational()) is not None:
            self._ball, self._bits = Ball(q), _EXACT
        return form

    def _derive(self, leaves: Leaves) -> Form:
        return self.operation(*[operand._forms[leaves] for operand in self.operands])

    def closed_form(self) -> Form:
        """A form without opaque atoms. A leaf that has no exact form raises its reason, unless it cancels."""
        try:
            return self.form("exact")
        except (LimitError, NotExact):
            with suppress(LimitError, Undecided):
                form = self.form("either")
                if all(atom.kind != "opaque" for atom in form.atoms()):
                    return form
            raise

    def adopt_closed_form(self) -> Form:
        """The closed form, which from now on also serves where leaves would be left opaque."""
        form = self.closed_form()
        self._forms = {"opaque": form, "either": form, "exact": form}
        return form

    def refinements(self, bits: int) -> Iterator[tuple[Ball, int]]:
        """Ever better enclosures, each with its precision, from the cheapest to the dearest, up to the cap.

        After two precisions, terms that cancel are removed from the formula. After the last, its leaves are
        computed exactly, where they can be.
        """
        try:
            yield self.ball(bits), bits
        except OutOfReach:
            yield self.ball(LEAST_BITS), bits
            raise
        refusal = yield from self._balls([2 * bits])
        with suppress(LimitError, Undecided):
            yield self.form("opaque").ball(2 * bits), 2 * bits
        doublings = (bits << times for times in count(2))
        refusal = refusal or (yield from self._balls(takewhile(lambda b: b < 2 * max(MAX_BITS, 4 * bits), doublings)))
        with suppress(LimitError, Undecided):
            for ball in self.form("either").balls(bits):
                yield ball, 2 * bits
        if refusal:
            raise refusal

    def _balls(self, precisions: Iterable[int]) -> Generator[tuple[Ball, int], None, OutOfReach | None]:
        """Enclosures, until one is refused. It returns the refusal if that says how many digits do fit."""
        try:
            for bits in precisions:
                yield self.ball(bits), bits
        except LimitError as refusal:
            return refusal if isinstance(refusal, OutOfReach) else None
        return None


class Constant(Formula):
    """A rational."""

    __slots__ = ()

    def __init__(self, number: mpq) -> None:
        self.operation, self.operands, self._forms = Form.of, (), {}
        self._ball, self._bits = Ball(number), _EXACT


class NearOne(Formula):
    """A probability which, where its plain ball is very near 1, is enclosed as exactly 1 minus its complement."""

    __slots__ = ("_complement",)

    def __init__(self, probability: Formula, complement: Callable[[], Formula]) -> None:
        super().__init__(lambda number: number, (probability,))
        self._complement = cache(complement)

    def _enclose(self, bits: int) -> Ball:
        ball = self.operands[0]._ball
        if not ball.centre and 1 - ball.offset < 2**-32:
            with suppress(LimitError):
                return Ball.of(1) - self._complement().ball(bits)
        return ball


class Leaf(Formula):
    """A real given by a function that encloses it and, if it has one, a function that finds its exact form."""

    __slots__ = ("_exact",)

    def __init__(self, enclose: Callable[[int], Enclosed], exact: Callable[[], Form] | None) -> None:
        super().__init__(enclose)
        self._exact = exact

    def _enclose(self, bits: int) -> Ball:
        return Ball.of(self.operation(bits))

    def _derive(self, leaves: Leaves) -> Form:
        if leaves == "exact":
            if self._exact is None:
                raise NotExact("this value has no closed form that exactprob knows; ask for digits instead")
            return self._exact()
        if leaves == "either":
            with suppress(LimitError, NotExact):
                return self.form("exact")
        return Form.of(Atom("opaque", self, self.ball))


class Shortcut(Formula):
    """A formula that is built only if a quicker enclosure gives None, or for its exact form."""

    __slots__ = ("definition",)

    def __init__(self, enclose: Callable[[int], arb | None], definition: Callable[[], Formula]) -> None:
        super().__init__(enclose)
        self.definition = cache(definition)

    def _enclose(self, bits: int) -> Ball:
        ball = self.operation(bits)
        return self.definition().ball(bits) if ball is None else Ball.of(ball)

    def _derive(self, leaves: Leaves) -> Form:
        if leaves == "exact":
            return self.definition().closed_form()
        if leaves == "either":
            with suppress(LimitError, Undecided):
                return self.definition().form(leaves)
        return Form.of(Atom("opaque", self, self.ball))
