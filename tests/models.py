"""Seeded random models: each as the text that a user would type, and as a naive sum that shares no code with it."""

import operator
from collections import Counter, defaultdict
from fractions import Fraction
from functools import cached_property
from math import prod
from typing import NamedTuple

import oracle

RELATIONS = {"=": operator.eq, "<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}


class Condition(NamedTuple):
    """`mean(g) relation level`, or for g None that relation on every letter's frequency."""

    text: str
    g: tuple | None
    relation: str
    level: Fraction

    def holds(self, counts, radius_squared=0):
        N = sum(counts)
        means = [Fraction(n, N) for n in counts] if self.g is None else [sum(map(operator.mul, self.g, counts)) / N]
        # t·|t| rises with t, so comparing it with ±ε² places t against ±ε with no square root.
        gaps = [(mean - self.level) * abs(mean - self.level) for mean in means]
        if self.relation == "=":
            return all(abs(gap) <= radius_squared for gap in gaps)
        edge = radius_squared if self.relation[0] == "<" else -radius_squared
        return all(RELATIONS[self.relation](gap, edge) for gap in gaps)


class Naive:
    """A mixture of (weight, letter weights, step), conditions, and the square of the window's radius."""

    def __init__(self, keys, alphabet, components, conditions, radius_squared, N):
        self.keys, self.alphabet, self.components, self.N = keys, alphabet, components, N
        self.conditions, self.radius_squared = conditions, radius_squared

    def __repr__(self):
        return f"Model(**{self.keys}).at({self.N})"

    def counts(self, sequence):
        return tuple(sequence.count(x) for x in range(len(self.alphabet)))

    def accepts(self, counts):
        return all(condition.holds(counts, self.radius_squared) for condition in self.conditions)

    @cached_property
    def outcomes(self):
        """(component, sequence, joint probability) for every whole sequence in the window."""
        return [
            (i, sequence, weight * chance)
            for i, (weight, weights, step) in enumerate(self.components)
            for sequence, chance in oracle.sequences(weights, step, self.N)
            if weight and self.accepts(self.counts(sequence))
        ]

    def total(self, f=lambda i, sequence: 1, given=()):
        return sum((p * f(i, s) for i, s, p in self.outcomes if s[: len(given)] == tuple(given)), Fraction(0))

    def mean(self, f, given=()):
        return self.total(f, given) / self.total(given=given)

    def moment(self, x, order, given=()):
        def f(i, sequence):
            _, weights, step = self.components[i]
            return prod(
                (weights[x] + step * (sequence.count(x) + j)) / (sum(weights) + step * (self.N + j))
                for j in range(order)
            )

        return self.mean(f, given)

    def block_law(self, m):
        law, whole = defaultdict(Fraction), self.total()
        for _, sequence, chance in self.outcomes:
            law[sequence[:m]] += chance / whole
        return law

    def types(self):
        law = Counter()
        for _, sequence, chance in self.outcomes:
            law[self.counts(sequence)] += chance
        return dict(law)


def listed(numbers):
    return ", ".join(map(str, numbers))


def random_component(rng, k, N, step):
    whole = [rng.choice([0, 1, 1, 1, 2, 2, 3, 5, 8]) for _ in range(k)]
    whole[rng.randrange(k)] += 1
    if step < 0:
        whole[rng.randrange(k)] += max(N - sum(whole), 0)
        return f"Urn({listed(whole)})", [Fraction(w) for w in whole]
    if step > 0:
        shapes = [Fraction(w, rng.choice([1, 1, 2, 3])) for w in whole]
        return f"Dirichlet({listed(shapes)})", shapes
    if rng.random() < 0.15:
        return f"Die({k})", [Fraction(1, k)] * k
    whole[rng.randrange(k)] *= rng.choice([1, 1, 1, 1, 10**9])
    return f"Proportional({listed(whole)})", [Fraction(w, sum(whole)) for w in whole]


def random_condition(rng, alphabet, N, typical, relations=("=", "=", "=", "<=", ">=", "<", ">")):
    """The level is a type's own mean, or near one, so that edges and ties are common."""
    k, relation, kind = len(alphabet), rng.choice(relations), rng.random()
    if kind < 0.1:
        relation, c = rng.choice([r for r in relations if r != "="]), rng.choice([min(typical), max(typical)])
        return Condition(f"{'max' if '<' in relation else 'min'}(count) {relation} {c}", None, relation, Fraction(c, N))
    if kind < 0.3:
        x = rng.randrange(k)
        names, argument, g = ("freq", "count"), alphabet[x], [Fraction(y == x) for y in range(k)]
    elif kind < 0.7:
        argument, f = rng.choice(
            [("x", lambda x: x)] * 3 + [("x^2", lambda x: x * x), ("abs(x - 1)", lambda x: abs(x - 1))]
        )
        names, g = ("mean", "sum"), [f(x) for x in alphabet]
    else:
        g = [Fraction(rng.randint(-3, 6), rng.choice([1, 1, 1, 2])) for _ in range(k)]
        names, argument = ("mean", "sum"), f"[{listed(g)}]"
    level = rng.choice([sum(map(operator.mul, g, typical)) / N] * 6 + [min(g), max(g)])
    level += rng.choice([0, 0, 0, 0, Fraction(1, N), Fraction(-1, 2 * N), Fraction(-1, 10**30)])
    summed = rng.random() < 0.3
    return Condition(f"{names[summed]}({argument}) {relation} {level * N**summed}", tuple(g), relation, level)


def random_model(rng, *, steps=(0, 0, 1, -1), mixtures=True, conditions=(0, 1, 1, 1, 1, 2, 2, 3), N=None, k=None):
    """Small enough, by default, to sum over its sequences."""
    k = k or rng.choice([1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5])
    N = N or rng.randint(1, {1: 4, 2: 8, 3: 5, 4: 4, 5: 3}[k])
    alphabet = rng.choice([range(1, k + 1), rng.sample(range(-3, 6), k)])
    alphabet = [Fraction(x, unit) for unit in [rng.choice([1, 1, 2])] for x in alphabet]
    shares = [rng.randint(1, 3), *(rng.randint(0, 3) for _ in range(rng.choice([0, 0, 0, 1, 2]) * mixtures))]
    texts, components = [], []
    for share in shares:
        step = rng.choice(steps)
        text, weights = random_component(rng, k, N, step)
        texts.append(f"{share}/{sum(shares)}*{text}")
        components.append((Fraction(share, sum(shares)), weights, step))
    drawn = Counter(
        rng.choices(range(k), [rng.random() ** 2 + 3 * bool(w) * rng.random() for w in components[0][1]], k=N)
    )
    chosen = [random_condition(rng, alphabet, N, [drawn[x] for x in range(k)]) for _ in range(rng.choice(conditions))]
    window, radius_squared = rng.choice(
        [("0", 0), ("0", 0), ("N^(-1/2)", Fraction(1, N)), ("1/N", Fraction(1, N * N)), ("0.25", Fraction(1, 16))]
    )
    keys = {
        "prior": " + ".join(texts),
        "where": [c.text for c in chosen],
        "window": window,
        "alphabet": listed(alphabet),
    }
    return Naive(keys, alphabet, components, chosen, radius_squared, N)
