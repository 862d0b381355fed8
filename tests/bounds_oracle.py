"""The terms and steps of the master inequality by sums over whole sequences, in mpmath.

It shares no code with the package. P• and P★ come from there, and are used only once the vertices confirm them.
"""

from fractions import Fraction
from itertools import combinations, product
from math import prod

import mpmath
from flint import fmpq, fmpq_mat

mp = mpmath.mp.clone()
mp.dps = 120

TIE = mp.mpf(10) ** -90


def real(q):
    return mp.mpf(q.numerator) / q.denominator if isinstance(q, Fraction) else mp.mpf(q)


def digits(value):
    """A Value, within 10^-110 of its size or of 1."""
    return mp.mpf(value.ball(800).mid().str(115, radius=False))


def tv(first, second):
    return mp.fsum(abs(real(a) - real(b)) for a, b in zip(first, second)) / 2


def divergence(law, mu):
    return mp.fsum(real(q) * mp.log(real(q) / real(p)) for q, p in zip(law, mu) if q)


def least_type(types, mu):
    """exp(N·D(Q‖μ)) is rational, so ties are exact. They go to the earlier letters."""
    return min(types, key=lambda counts: (prod((n / p) ** n for n, p in zip(counts, mu) if n), [-n for n in counts]))


def vertices(naive, radius):
    """Of the laws on μ's letters that meet the closed conditions, widened by a radius that is cut to 120 digits."""
    mu, radius = naive.components[0][1], Fraction(*map(int, mpmath.libmp.to_rational(radius._mpf_)))
    letters = [x for x, p in enumerate(mu) if p]
    units = [[Fraction(x == y) for x in range(len(mu))] for y in range(len(mu))]
    sides = {(*(unit[x] for x in letters), 0) for unit in units}
    for _, g, relation, level in naive.conditions:
        for row, sign in product([g] if g else units, {"=": (1, -1), ">": (1,), "<": (-1,)}[relation[0]]):
            sides.add((*(sign * row[x] for x in letters), sign * level - radius))
    sides = [[fmpq(a.numerator, a.denominator) for a in side] for side in sides]
    slack = fmpq(1, 10**100)
    for chosen in combinations(sides, len(letters) - 1):
        system = [[1] * (len(letters) + 1), *chosen]
        if (matrix := fmpq_mat([row[:-1] for row in system])).det():
            point = matrix.solve(fmpq_mat([row[-1:] for row in system])).entries()
            if all(sum(a * q for a, q in zip(side, point)) + slack >= side[-1] for side in sides):
                masses = {x: mp.mpf(int(q.p)) / int(q.q) for x, q in zip(letters, point)}
                yield [masses.get(x, 0) for x in range(len(mu))]


def is_projection(law, naive, radius):
    """Whether the law meets the conditions, and D(·‖μ) falls toward no vertex. By convexity it is then the least."""
    mu = naive.components[0][1]
    for _, g, relation, level in naive.conditions:
        for mean in [mp.fdot(map(real, g), law)] if g else law:
            gap = mean - real(level)
            if {"=": abs(gap), ">": -gap, "<": gap}[relation[0]] > radius + TIE:
                return False
    return abs(mp.fsum(law) - 1) < TIE and all(
        all(p or q < TIE for p, q in zip(law, vertex))
        and mp.fsum((q - p) * mp.log(p / real(weight)) for p, q, weight in zip(law, vertex, mu) if p) > -TIE
        for vertex in vertices(naive, radius)
    )


class NaiveBounds:
    """For a `models.Naive` with one baseline."""

    def __init__(self, naive, bullet, star, m, delta=None):
        self.epsilon = mp.sqrt(real(Fraction(naive.radius_squared)))
        assert is_projection(bullet, naive, self.epsilon)
        assert is_projection(star, naive, mp.zero)
        self.naive, self.bullet, self.star, self.m = naive, bullet, star, m
        self.mu, self.N, self.k = naive.components[0][1], naive.N, len(naive.alphabet)
        self.types, self.blocks = naive.types(), list(product(range(self.k), repeat=m))
        self.delta = mp.sqrt((self.k + 1) * mp.log(self.N + 1) / self.N) if delta is None else real(delta)
        self.witness = least_type(self.types, self.mu)
        self.rate, self.prob = divergence(bullet, self.mu), real(naive.total())

    def law(self, counts):
        return [Fraction(n, self.N) for n in counts]

    def power(self, law):
        return [prod(real(law[x]) for x in block) for block in self.blocks]

    def drawn(self, counts):
        """The law of m draws without replacement."""
        return [prod(Fraction(counts[x] - b[:i].count(x), self.N - i) for i, x in enumerate(b)) for b in self.blocks]

    def is_bad(self, counts):
        return tv(self.law(counts), self.bullet) > self.delta + TIE

    def queries(self):
        N, m, k, epsilon = self.N, self.m, self.k, self.epsilon
        C = mp.exp(N * (divergence(self.law(self.witness), self.mu) - self.rate))
        C0 = tv(self.bullet, self.star) / epsilon if epsilon else mp.mpf(0)
        terms = {
            "good_set_term": m * self.delta + real(Fraction(m * (m - 1), 2 * N)),
            "bad_set_term": C * (N + 1) ** (2 * k) * mp.exp(-2 * N * self.delta**2),
            "transfer_term": C0 * m * epsilon,
        }
        deficit = -mp.log(self.prob) - N * self.rate
        return terms | {
            "delta": self.delta,
            "bad_mass": real(sum(p for counts, p in self.types.items() if self.is_bad(counts))) / self.prob,
            "C": C,
            "C0": C0,
            "master_bound": sum(terms.values()),
            "csiszar_bound": mp.sqrt(deficit * (deficit > TIE) / (2 * (N // m)))
            + tv(self.power(self.bullet), self.power(self.star)),
        }

    def steps(self):
        """For each step, every (true value, bound) that it ranges over."""
        N, k, known, law = self.N, self.k, self.queries(), self.naive.block_law(self.m)
        block, bullet, star = [law[b] for b in self.blocks], self.power(self.bullet), self.power(self.star)
        rates = {counts: divergence(self.law(counts), self.mu) for counts in self.types}
        chances = [real(p) * mp.exp(N * rates[counts]) for counts, p in self.types.items()]
        collisions = Fraction(self.m * (self.m - 1), 2 * N)
        return {
            "(6)": [(chance, 1) for chance in chances],
            "(6) lower": [(chance, Fraction(1, (N + 1) ** k)) for chance in chances],
            "(8)": [(2 * tv(self.law(n), self.bullet) ** 2, rates[n] - self.rate) for n in self.types],
            "(10)": [(tv(self.drawn(n), self.power(self.law(n))), collisions) for n in self.types],
            "good set": [(tv(self.drawn(n), bullet), known["good_set_term"]) for n in self.types if not self.is_bad(n)],
            "Lemma 1": [(tv(self.bullet, self.star), known["transfer_term"] / self.m)],
            "transfer": [(tv(bullet, star), known["transfer_term"])],
            "Lemma 2": [(self.prob * mp.exp(N * self.rate), 1 / (known["C"] * (N + 1) ** k))],
            "Lemma 3": [(known["bad_mass"], known["bad_set_term"])],
            "(18)": [(tv(block, bullet), known["good_set_term"] + known["bad_mass"])],
            "(19)": [(tv(block, star), known["master_bound"])],
            "Csiszár": [(tv(block, star), known["csiszar_bound"])],
        }
