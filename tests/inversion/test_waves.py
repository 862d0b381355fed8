"""Sums of waves on a grid, by every route, against plain sums."""

import cmath
import math
import random
from itertools import product

import pytest
from flint import acb, arb

from exactprob.arithmetic import precision
from exactprob.geometry import dot
from exactprob.inversion.trapezoid import Rule
from exactprob.inversion.waves import power

GRIDS = [((46,), (1,)), ((30, 14), (1, 1)), ((30, 14), (4, 2)), ((8, 16, 16), (1, 1, 1)), ((6, 12, 12), (2, 1, 3))]
GRIDS += [((10, 14, 18), (1, 1, 1))]


def waves_on(periods, shape):
    """Those of a ball of nodes, with the plain value of a wave at each."""
    box = product(*(range(-M // 2, M // 2) for M in periods))
    nodes = [node for node in box if sum((j / M) ** 2 for j, M in zip(node, periods)) < 0.15]
    waves = Rule(periods, arb(0)).waves(nodes, shape)
    assert sorted(waves.nodes) == nodes
    places = [[(j + side / 2) / M for j, side, M in zip(node, shape, periods)] for node in waves.nodes]
    return waves, lambda v: [cmath.exp(2j * math.pi * dot(t, v)) for t in places]


def plain_sum(wave, terms):
    return [dot(list(map(complex, terms.values())), each) for each in zip(*map(wave, terms))]


def close(balls, numbers):
    return list(map(complex, balls)) == pytest.approx(numbers, rel=1e-8, abs=1e-10)


@pytest.mark.parametrize(("periods", "shape"), GRIDS)
@pytest.mark.parametrize("count", [1, 5, 90])
def test_values_and_transforms(periods, shape, count):
    rng = random.Random(count)
    terms = {tuple(rng.randint(-99, 99) for _ in periods): acb(rng.random(), rng.random()) for _ in range(count)}
    with precision(120):
        waves, wave = waves_on(periods, shape)
        assert close(waves.values(terms), plain_sum(wave, terms))
        weights = [rng.random() for _ in waves.nodes]
        assert close(waves.transform(list(map(acb, weights)), terms), [dot(weights, wave(v)) for v in terms])


@pytest.mark.parametrize(("periods", "shape"), GRIDS)
@pytest.mark.parametrize("exponents", [[7], [5000], [3, 6000, 0]])
def test_powers_of_single_waves(periods, shape, exponents):
    rng, origin = random.Random(0), (0,) * len(periods)
    draws = [
        {tuple(rng.randint(1, 5) for _ in periods): acb(0.5 / (n + 1)), origin: acb(1 - 0.4 / (n + 1))}
        for n in exponents
    ]
    with precision(120):
        waves, wave = waves_on(periods, shape)
        bases = zip(*(plain_sum(wave, terms) for terms in draws))
        assert close(waves.powers(list(zip(draws, exponents))), [math.prod(map(pow, z, exponents)) for z in bases])


def test_commensurate_periods_give_a_wave_few_values():
    sizes = []
    with precision(120):
        waves, _ = waves_on((8, 16, 16), (1, 1, 1))
        waves.mapped({(1, 2, 5): acb(1)}, lambda values: sizes.append(len(values)) or values)
    assert 5 * sizes[0] < len(waves.nodes)


def test_bases_at_zero_and_on_the_cut_of_the_logarithm():
    with precision(200):
        value = power(acb(-1, arb(0, 1e-55)), 10**30 + 1)
        waves = Rule([2], arb(0)).waves([(0,)])
        (zero,), (negative,) = (waves.powers([({(0,): acb(a), (2,): acb(1)}, 10**6 + 1)]) for a in (1, 0))
    assert value.contains(-1) and value.rel_accuracy_bits() > 60
    assert abs(zero) < 1e-50 and negative.contains(-1) and negative.rad() < 1e-30
