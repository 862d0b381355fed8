"""The plan for a Dirichlet prior's contour integrals: which powers share an ellipse, its nodes, and the work."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

from flint import arb
from gmpy2 import mpq

from exactprob.arithmetic import dyadic, precision, size, to_arb
from exactprob.inversion.accuracy import Nats
from exactprob.inversion.count_masses import extreme_totals, total_weight
from exactprob.inversion.hankel import Band, Ellipse, Expansion, head_sizes
from exactprob.inversion.poisson import Letter
from exactprob.inversion.tails import above
from exactprob.model.lines import first
from exactprob.prices import Work, ball_work

_BAND_RATIO = 6
_MOST_POWERS = 50_000


class Powers(NamedTuple):
    """The powers that occur in the expanded product, from the greatest down, and the products that one node takes."""

    powers: list[int]
    products: int

    @staticmethod
    def of(letters: Mapping[Letter, int], spare: int) -> "Powers | None":
        """None if they are too many to be worth listing."""
        powers, products = {spare}, 0
        for (_, lo, hi), copies in letters.items():
            for _ in range(copies):
                products += 3 * len(powers)
                powers |= {power - (hi + 1 - lo) for power in powers if power > hi - lo}
                if len(powers) > _MOST_POWERS or products > 20 * _MOST_POWERS:
                    return None
        return Powers(sorted(powers, reverse=True), products + 8 * len(powers))

    def bands(self) -> list[Band]:
        bands: list[Band] = []
        for power in self.powers:
            if bands and bands[-1][1] <= _BAND_RATIO * (power + 1):
                bands[-1] = power, bands[-1][1]
            else:
                bands.append((power, power))
        return bands


def _guard_bits(letters: Mapping[Letter, int], spare: int) -> int:
    """For what log-gammas and long products lose."""
    greatest = max(math.ceil(weight) + lo for weight, lo, _ in letters) + spare
    return 20 + (int(greatest) * sum(letters.values())).bit_length()


def _saddle(letters: Mapping[Letter, int], spare: int, power: int, depth: Callable[[mpq], arb]) -> mpq:
    """An α near the least depth. That is no nearer to the cut than it is for letters with no bounds."""
    shapes, N = to_arb(total_weight(letters)), spare + extreme_totals(letters)[0]
    start, grain = (shapes / N + arb(1) / (power + 1)).sqrt(), 3 + above(shapes.sqrt())

    def alpha(j: int) -> mpq:
        return dyadic((start * (arb(j) / grain).exp()).asinh())

    return alpha(first(lambda j: not depth(alpha(j + 1)) < depth(alpha(j)) - 1, 0, grain * N.bit_length(), 0))


def _curvature(shapes: mpq, y: mpq, power: int, nats: Nats) -> mpq:
    """About the C for which the integrand grows as exp(C·δ²) when sinh α is δ past the saddle point at y."""
    return max(mpq(power + 1), shapes / (y + mpq(nats, power + 1)))


def plan_ellipse(expansion: Expansion, log_error: arb) -> Ellipse:
    """One whose errors are about exp(log_error)."""
    letters, spare, (least, most), _ = expansion
    guard = _guard_bits(letters, spare)

    def depth(alpha: mpq) -> arb:
        return (expansion.bound(alpha).abs_upper().log() - log_error).max(1).mid()

    with precision(30 + guard):
        inner = _saddle(letters, spare, most, depth)
        nats = depth(inner)
        sinh = to_arb(inner).sinh()
        step = (nats / to_arb(_curvature(total_weight(letters), dyadic(sinh * sinh), most, above(nats)))).sqrt()
        alpha, outer = (dyadic((sinh + steps * step).asinh()) for steps in (0.4, 1.4))
        quarter = above((nats / to_arb(alpha - inner)).max(depth(outer) / to_arb(outer - alpha)) / 4)
        height = depth(alpha)
        sine = (-(-height / max(least, 1)).expm1()).sqrt() * to_arb(alpha).cosh()
        nodes = min(above(2 * quarter * sine.asin() / arb.pi()), quarter) if least and sine < 1 else quarter
        return Ellipse(inner, alpha, outer, quarter, nodes, above(height / math.log(2)) + guard)


def _tail_work(a: mpq, c: int, y: mpq, bits: int) -> Work:
    """One `tail_series` at about this |y|. Its bits may be more than any memory holds."""
    if not c:
        return 100 * ball_work(bits)
    if (ratio := c * y / (a + bits)) > 1:
        falling = bits / (math.log2(min(ratio, 10**99)) + math.sqrt(bits / (a + bits)))
        return (100 + 7 * falling) * ball_work(bits)
    with precision(64 + size(a)):
        terms, cancelled = head_sizes(a, c, to_arb(y), bits)
    return (100 + terms) * ball_work(bits + cancelled)


def contour_work(letters: Mapping[Letter, int], spare: int, powers: Powers, nats: Nats) -> Work:
    """For errors that are so many nats below the greatest term."""
    guard = _guard_bits(letters, spare)
    nats += guard
    bits = 3 * nats // 2 + guard
    shapes, N = total_weight(letters), spare + extreme_totals(letters)[0]
    work = 0.0
    for least, most in powers.bands():
        stretch = mpq(most + 1, least + 1)
        y = shapes / N + nats * (1 + stretch) / 3 / (most + 1)
        starts = [(a, lo) for a, lo, _ in letters] + [(a, hi + 1) for a, lo, hi in letters if hi - lo < spare - least]
        each = powers.products * ball_work(bits) + sum(_tail_work(a, c, y, bits) for a, c in starts)
        curvature = _curvature(shapes, shapes / N, most, nats)
        nodes = 0.5 * nats * (1 + min(shapes / nats, 1)) * math.sqrt(curvature / (least + 1))
        work += (float(nodes) + 10) * each
    return work
