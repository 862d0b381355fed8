"""What exactprob is measured against: general libraries, and one hand derivation for each problem.

None of this uses exactprob. Each function returns a list of exact rationals, or of decimals where it says so.
"""

from fractions import Fraction
from itertools import pairwise
from math import comb, isqrt, lcm, perm

import gmpy2
from flint import acb, arb, ctx, fmpq, fmpz_mat, fmpz_poly
from gmpy2 import mpq, mpz

FACES = range(1, 7)


def window(level, N):
    """The least and the greatest sum within sqrt(N) of level·N."""
    p, q = Fraction(level).as_integer_ratio()
    reach = isqrt(N * q * q)
    return -((reach - N * p) // q), (N * p + reach) // q


def dice_law(ways, N):
    """The window's probability and the first throw's law, from the ways in which each face leads into the window."""
    return [mpq(sum(ways), mpz(6) ** N)] + [mpq(count, sum(ways)) for count in ways]


def dice_by_dyce(N):
    from dyce import H

    (lo, hi), die = window("9/2", N), H(6)
    rest = sum([die] * (N - 2), die)
    return dice_law([sum(rest.get(s - x, 0) for s in range(lo, hi + 1)) for x in FACES], N)


def dice_by_icepool(N):
    import sys

    import icepool

    sys.setrecursionlimit(10 * N + 1000)
    (lo, hi), rest = window("9/2", N), (N - 1) @ icepool.d6
    return dice_law([sum(rest.quantity(s - x) for s in range(lo, hi + 1)) for x in FACES], N)


def dice_digits(N):
    """30 digits by an exponential tilt and the trapezoid rule, with Hoeffding's bound on the aliasing."""
    with ctx.workprec(256):
        (lo, hi), n, points = window("9/2", N), N - 1, 48 * isqrt(N) + 1
        roots = fmpz_poly([x * N - lo for x in FACES]).complex_roots()
        rho = next(root.real.mid() for root, _ in roots if root.imag.is_zero() and root.real > 1)
        partition = sum(rho**x for x in FACES)
        tilted, sums, kept = [rho**x / partition for x in FACES], [arb(0)] * 6, min(points // 2, 360)
        for j in range(kept + 1):
            turn = acb(fmpq(2 * j, points)).exp_pi_i()
            terms = [p * turn**x for x, p in zip(FACES, tilted)]
            ratio = 1 / (rho * turn)
            geometric = (1 - ratio ** (hi - lo + 1)) / (1 - ratio) * acb(fmpq(-2 * j * lo, points)).exp_pi_i()
            common = (sum(terms).log() * n).exp() * geometric * (2 if j else 1) / points
            sums = [total + (common * term).real for total, term in zip(sums, terms)]
        margin = points - (hi - lo) - 8 - abs(n * sum(x * p for x, p in zip(FACES, tilted)) - lo)
        error = 2 * (-2 * margin * margin / (25 * n)).exp()
        neighbours = sum(p * q for p, q in pairwise(tilted))
        error += (n * neighbours * (arb(fmpq(2 * kept + 2, points)).cos_pi() - 1)).exp()
        sums = [total + arb(0, (error * rho / (rho - 1)).upper()) for total in sums]
        prob = sum(sums) * ((partition / 6).log() * N - rho.log() * lo).exp()
        return [ball.str(30, radius=False) for ball in (prob, *(total / sum(sums) for total in sums))]


def dice_exact(N):
    """The ways in which n dice fall at most t short of 6n are Σ (-1)^j C(n, j) C(t - 6j + n, n): binary splitting."""
    (lo, hi), n = window("9/2", N), N - 1

    def at_most(t):
        def split(first, last):
            if last - first == 1:
                up = mpz((first - n) * perm(t - 6 * first, 6))
                return up, mpz((first + 1) * perm(t - 6 * first + n, 6)), up
            middle = (first + last) // 2
            (up, down, part), (later_up, later_down, later) = split(first, middle), split(middle, last)
            return up * later_up, down * later_down, part * later_down + up * later

        _, down, part = split(0, t // 6)
        return gmpy2.comb(t + n, n) * (down + part) // down

    return dice_law([at_most(6 * n + x - lo) - at_most(6 * n + x - hi - 1) for x in FACES], N)


def coin_exact(N):
    """The law of the ones in 5 draws. The first binomial term cancels, and the rest is binary splitting."""

    def split(first, last):
        if last - first == 1:
            down = mpz(4 * first + 4)
            return mpz(N - first), down, [down * (comb(first, j) * comb(N - first, 5 - j)) for j in range(6)]
        middle = (first + last) // 2
        (up, down, parts), (later_up, later_down, later) = split(first, middle), split(middle, last)
        return up * later_up, down * later_down, [a * later_down + up * b for a, b in zip(parts, later)]

    lo, hi = window("4/5", N)
    parts = split(lo, hi + 1)[2]
    return [mpq(part, sum(parts)) for part in parts]


def guessed_recurrence(terms):
    """The smallest recurrence with polynomial coefficients that fits the terms, as each lag's polynomial."""
    for order, degree in sorted(
        ((r, d) for r in range(1, 8) for d in range(1, 9)), key=lambda s: (s[0] + 1) * (s[1] + 1)
    ):
        equations = []
        for t in range(order, order + (order + 1) * (degree + 1) + 8):
            ratios = [mpq(terms[t - lag], terms[t]) for lag in range(order + 1)]
            unit = lcm(*(int(ratio.denominator) for ratio in ratios))
            equations.append([int(ratio * unit) * t**power for ratio in ratios for power in range(degree + 1)])
        kernel, dimension = fmpz_mat(equations).nullspace()
        if dimension:
            vector = fmpz_poly([kernel[i, 0] for i in range(kernel.nrows())])
            vector //= vector.content()
            return [fmpz_poly([vector[lag * (degree + 1) + e] for e in range(degree + 1)]) for lag in range(order + 1)]
    raise ArithmeticError("no recurrence fits")


def jeffreys_exact(N):
    """E[μ(3)] under Dirichlet(½, ½, ½), by a recurrence in t = 3N - sum that is guessed, and checked at its end."""

    def by_types(t):
        weight, mass, moment = gmpy2.comb(2 * t, t) * gmpy2.comb(2 * (N - t), N - t), 0, 0
        for ones in range(t // 2 + 1):
            twos, threes = t - 2 * ones, N - t + ones
            mass, moment = mass + weight, moment + weight * (2 * threes + 1)
            weight *= (2 * ones + 1) * (2 * threes + 1) * twos * (twos - 1)
            weight //= (ones + 1) * (threes + 1) * (2 * twos - 1) * (2 * twos - 3)
        return mass, moment

    (lo, hi), totals = window("11/5", N), []
    for terms, check in zip(zip(*map(by_types, range(90))), by_types(3 * N - lo)):
        lead, *lags = guessed_recurrence(terms)
        recent, total = list(terms[: -len(lags) - 1 : -1]), 0
        for t in range(len(terms), 3 * N - lo + 1):
            recent = [sum(term * int(lag(t)) for lag, term in zip(lags, recent)) // -int(lead(t)), *recent[:-1]]
            if t >= 3 * N - hi:
                total += recent[0]
        assert recent[0] == check
        totals.append(total)
    return [mpq(totals[1], totals[0] * (2 * N + 3))]


def two_moments_exact(N):
    """With v = (x-3)(x-4)/2, the die is (z² + z³) + (z + z⁴)·y + (1 + z⁵)·y³: a power series in y, to the N."""
    (lo, hi), (square_lo, square_hi) = window(4, N), window(18, N)
    series, ways = [fmpz_poly(0), fmpz_poly(0), fmpz_poly([1, 1]) ** N], 0
    series[-1] = series[-1].left_shift(2 * N)
    for v in range((square_hi - 7 * lo + 12 * N) // 2 + 1):
        if v:
            near, far = series[2] * (N + 1 - v), series[0] * (3 * N + 3 - v)
            right = near.left_shift(1) + near.left_shift(4) + far + far.left_shift(5)
            series = [*series[1:], right.right_shift(2) // fmpz_poly([v, v])]
        ways += sum(series[2][s - N] for s in range(lo, hi + 1) if square_lo <= 2 * v + 7 * s - 12 * N <= square_hi)
    return [mpq(int(ways), mpz(6) ** N)]


def max_count_exact(N, cells=64, most=30):
    """The power of a truncated exponential series, by its first-order differential equation."""
    ways = [mpz(1)]
    for n in range(1, N + 1):
        terms = ((j * cells + j - n) * gmpy2.comb(n, j) * ways[n - j] for j in range(1, min(n, most) + 1))
        ways.append(sum(terms) // n)
    return [mpq(ways[N], mpz(cells) ** N)]
