"""A first pass over many nodes in short integers, thousands of cells at a time.

At the centre of a cell, φ = Σ_x q_x·e(corner·x)·e(offset·x), where the corner is that of a larger cell. For each
letter, the values e(offset·x) of all offsets lie side by side in the 32-bit lanes of one integer.
"""

from collections.abc import Sequence
from functools import cache
from itertools import product
from operator import add
from typing import NamedTuple

from flint import arb
from gmpy2 import mpz, pack

from exactprob.arithmetic import midpoint_floor, precision
from exactprob.geometry import Vector, dot
from exactprob.inversion.accuracy import Nats
from exactprob.inversion.meter import Meter
from exactprob.inversion.torus import Cells, Torus, cosine, cutoff
from exactprob.progress import track

_TURN = 1 << 10
"""A phase is rounded to a multiple of 1/_TURN turns, and so are its cosine and its sine."""
_MASS = 1 << 19


@cache
def _roots() -> list[tuple[int, int]]:
    with precision(64):
        angles = [arb(2 * j) / _TURN for j in range(_TURN)]
        return [(midpoint_floor(_TURN * angle.cos_pi()), midpoint_floor(_TURN * angle.sin_pi())) for angle in angles]


def _packed(values: Sequence[int]) -> mpz:
    """Σ values[i]·2^(32·i), for values of either sign."""
    return pack([max(value, 0) for value in values], 32) - pack([max(-value, 0) for value in values], 32)


class Sieve(NamedTuple):
    """A search among the cells of one shape, taken a larger cell at a time."""

    shape: Vector
    outer: Vector

    def cells(self, torus: Torus, n: int, nats: Nats, meter: Meter) -> Cells | None:
        """Cells outside which |φ|^n <= exp(-nats), or None if the shapes do not divide each other and the whole.

        A rounded root of unity is off by less than (π + 1.5)/_TURN, and a product of two by less than 1/100. To that
        come the mass lost in rounding the law down, and less than 1.5/_MASS for rounding each letter's coefficient.
        A cell goes if its value lies in a regular octagon within the circle that the swing and this error allow.
        """
        sides = zip(self.shape, self.outer, torus.whole.shape, strict=True)
        if not all(0 < side <= big and big % side == whole % big == 0 for side, big, whole in sides):
            return None
        shape, rule, roots, turn = self.shape, torus.rule, _roots(), 2 * torus.rule.size
        masses = [max(midpoint_floor((q * _MASS).lower()), 0) for q in torus.law.values()]
        error = arb(1) / 100 + arb(_MASS - sum(masses) + 2 * len(masses)) / _MASS
        radius = (cosine((cutoff(nats, n) + torus.swing(shape)).min(1)) - error) * _MASS * _TURN
        apothem = radius * (arb(1) / 8).cos_pi()
        straight, slanted = midpoint_floor(apothem.lower()), midpoint_floor((apothem * arb(2).sqrt()).lower())

        def root(phase: int) -> tuple[int, int]:
            return roots[(phase * _TURN + turn // 2) // turn % _TURN]

        rates = [[a * turn // (2 * M) for a, M in zip(x, rule.periods)] for x in torus.law]
        steps = [range(0, big, side) for big, side in zip(self.outer, shape)]
        offsets = list(product(*steps))
        lanes = []
        for rate in rates:
            phases = [0]
            for a, step, side in zip(rate, steps, shape):
                phases = [phase + a * (2 * j + side) for phase in phases for j in step]
            lanes.append([_packed(part) for part in zip(*map(root, phases))])
        ones = _packed([1] * len(offsets))
        # With this added, a lane's top bit is set just where its value is past the limit. Every value is under 2^30.
        biases = [ones * ((1 << 31) - 1 - limit) for limit in (straight, straight, slanted, slanted)]
        top_bits = ones << 31
        outer = torus.whole.split(self.outer, rule).corners
        corners = []
        for corner in track(outer, len(outer), "finding the peaks"):
            real = imaginary = outside = mpz(0)
            for mass, rate, (cosines, sines) in zip(masses, rates, lanes):
                c, s = root(2 * dot(rate, corner))
                c, s = mass * c // _TURN, mass * s // _TURN
                real, imaginary = real + (c * cosines - s * sines), imaginary + (c * sines + s * cosines)
            for value, bias in zip((real, imaginary, real + imaginary, real - imaginary), biases):
                outside |= (bias + value) | (bias - value)
            outside &= top_bits
            bit = 0
            while bit := outside.bit_scan1(bit + 1) or 0:
                corners.append(tuple(map(add, corner, offsets[bit // 32])))
            meter.expect(len(corners) * torus.products)
        return Cells(corners, shape).split(shape, rule)


class SieveWithout(NamedTuple):
    """If one letter has nearly all the mass, |φ| is within a sieve's rounding of 1. So the others are sieved."""

    letter: Vector
    sieve: Sieve

    def cells(self, torus: Torus, n: int, nats: Nats, meter: Meter) -> Cells | None:
        others = torus.without(self.letter, n, nats)
        return others and self.sieve.cells(*others, nats, meter)
