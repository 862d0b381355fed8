"""P(shift + Σ c_i·Z_i > 0) for independent Z_i ~ Gamma(β_i), by Laplace inversion along a path of descent.

With M(s) = e^(shift·s)·∏ (1 - c_i·s)^(-β_i), the probability is Im ∫ M(s)/s ds / π along any path that leaves the
real axis between 0 and the least positive pole 1/c_i, stays above the axis, and ends straight upward. The path
decides only the cost, which does not grow with the shapes. docs/methods/special.md proves the three error bounds.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from flint import acb, arb
from gmpy2 import mpq

from exactprob.arithmetic import Ball, dyadic, magnitude, precision, to_arb
from exactprob.errors import LimitError

MAX_BITS = 1 << 13
"""The highest working precision of an inversion: about 2400 digits."""

MAX_SEGMENTS = 2000

_FAR = 16
"""At this multiple of the farthest pole, the series at infinity takes over."""


def binomial_product(shapes: Sequence[Any], ratios: Sequence[Any]) -> Iterator[Any]:
    """The Taylor coefficients of ∏ (1 - ratios_i·u)^(-shapes_i), in the arithmetic of the arguments.

    >>> list(islice(binomial_product([2], [mpq(3)]), 4)) == [1, 6, 27, 108]
    True
    """
    coefficient: Any = 1
    n, partial = 0, [0] * len(ratios)
    while ratios:
        yield coefficient
        n, partial = n + 1, [ratio * (coefficient + held) for ratio, held in zip(ratios, partial)]
        coefficient = sum(shape * held for shape, held in zip(shapes, partial)) / n
    yield 1


def _disc(radius: arb) -> acb:
    return acb(arb(0, radius), arb(0, radius))


class _Transform:
    """M(s)/s, for balls at the working precision."""

    def __init__(self, shapes: Sequence[arb], slopes: Sequence[arb], shift: arb) -> None:
        self.shapes, self.shift = shapes, shift
        self.poles = [1 / slope for slope in slopes]
        self.factors = list(zip(shapes, slopes))
        self.singularities = [(arb(1), arb(0)), *zip(shapes, self.poles)]
        self.total = sum(shapes, arb(0))

    def log_mgf(self, s: acb) -> acb:
        result = self.shift * s
        for shape, slope in self.factors:
            result -= shape * (1 - slope * s).log()
        return result

    def derivative(self, s: Any) -> Any:
        """Of log(M(s)/s)."""
        return sum((shape / (pole - s) for shape, pole in self.singularities), self.shift)

    def saddle(self) -> tuple[arb, arb]:
        """A point near the least of M(s)/s between 0 and the first pole, and the width of the peak across it."""
        ends = [pole.lower() for pole in self.poles if pole > 0] or [((self.total + 1) / self.shift).upper()]
        lo, hi = arb(0), min(ends)
        for _ in range(MAX_BITS):
            z = ((lo + hi) / 2).mid()
            slope = self.derivative(z)
            width = sum((shape / (pole - z) / (pole - z) for shape, pole in self.singularities), arb(0)).rsqrt()
            if not abs(slope * width) > 0.5:
                break
            lo, hi = (lo, z) if slope > 0 else (z, hi)
        return z, width.mid()

    def step(self, s: acb) -> acb:
        """The next corner of the path: twice as high, and downhill within 45° of the vertical."""
        slope = self.derivative(s).mid()
        lean = (-slope.real / slope.imag).mid()
        return (s + s.imag * acb(min(max(lean, arb(-1)), arb(1)), 1)).mid()

    def integrand(self, s: acb, analytic: bool) -> acb:
        """M(s)/s. On a wide ball, where huge terms of the logarithm cancel, by its Taylor form at the centre."""
        centre, radius = s.mid(), s.rad()
        if not analytic and radius < centre.imag * 2.0**-40:
            return self.log_mgf(s).exp() / s
        # A disc that is centred above the axis and holds no singularity admits an analytic continuation.
        rest = arb(0)
        for shape, pole in self.singularities:
            u = (radius / abs(pole - centre)).upper()
            if not (u < 1 and centre.imag > 0):
                return acb(arb.nan(), arb.nan())
            rest += shape * u * u / (2 - 2 * u)
        growth = (self.derivative(centre) * (s - centre)).real + rest
        return _disc((self.log_mgf(centre).real + growth).upper().exp() / abs(centre))

    def ray_bound(self, s: acb) -> arb:
        """A bound on the integral from s straight up, where log|M| is concave in the logarithm of the height."""
        power = sum((shape * (s.imag / abs(pole - s)) ** 2 for shape, pole in zip(self.shapes, self.poles)), arb(0))
        return self.log_mgf(s).real.exp() / power

    def ray_series(self, s: acb, bits: int) -> acb:
        """The integral from s to infinity, by the series in 1/s. Requires shift = 0 and |s| >= _FAR·|pole|."""
        ratios = [pole / s for pole in self.poles]
        count = (bits + int(dyadic(self.total))) // 3 + 1
        terms = islice(binomial_product(self.shapes, ratios), count)
        series = sum((term / (self.total + n) for n, term in enumerate(terms)), acb(0))
        series += _disc(2**self.total * (arb(2) / _FAR) ** count / (self.total + count))
        outer = sum((shape * (1 - ratio).log() for shape, ratio in zip(self.shapes, ratios)), self.log_mgf(s))
        return outer.exp() * series

    def tail(self, bits: int) -> arb:
        z, width = self.saddle()
        tolerance = (self.log_mgf(acb(z)).real.exp() * width / z * arb(2) ** -bits).mid()
        if not (tolerance.is_finite() and z > 0 and all(z < pole or pole < 0 for pole in self.poles)):
            return arb.nan()
        start, end, result = acb(z), acb(z, 2 * width), acb(0)
        for _ in range(MAX_SEGMENTS):
            result += acb.integral(self.integrand, start, end, rel_tol=arb(2) ** -bits, abs_tol=tolerance)
            if not result.is_finite():
                return arb.nan()
            if not (rest := self.ray_bound(end)) > tolerance:
                return (result + _disc(rest)).imag / arb.pi()
            if self.shift.is_zero() and all(abs(end) > _FAR * abs(pole) for pole in self.poles):
                return (result + self.ray_series(end, bits)).imag / arb.pi()
            start, end = end, self.step(end)
        raise LimitError(f"a tail probability whose scales differ by more than 2^{MAX_SEGMENTS} is past the limit")


def guard_bits(shapes: Sequence[mpq]) -> int:
    """The bits that cancel in sums of shapes times logarithms, and that tiny shapes lose."""
    return 24 + int(sum(shapes)).bit_length() + int(1 / min(shapes)).bit_length()


def gamma_sum_tail(shapes: Sequence[mpq], slopes: Sequence[arb], shift: arb, bits: int) -> Ball:
    """P(shift + Σ slopes_i·Z_i > 0) to about `bits` bits, or 1 minus its complement to as many.

    Requires terms of both signs, given to `guard_bits` more. The result is not finite if a slope may be 0.
    """
    if not all(x.is_finite() for x in (shift, *slopes)) or any(slope.contains(0) for slope in slopes):
        return Ball.of(arb.nan())
    if (needed := bits + guard_bits(shapes) + max(magnitude(shift), 0)) > MAX_BITS:
        raise LimitError(
            f"this tail probability needs {needed} bits, past the limit of {MAX_BITS}; ask for fewer digits"
        )
    with precision(needed):
        sizes = [to_arb(shape) for shape in shapes]
        goal = bits + int(1 / min(shapes)).bit_length()
        if sum((size * slope for size, slope in zip(sizes, slopes)), shift) > 0:
            return Ball.of(1) - Ball.of(_Transform(sizes, [-slope for slope in slopes], -shift).tail(goal))
        return Ball.of(_Transform(sizes, slopes, shift).tail(goal))
