import random
from itertools import product

import pytest
from gmpy2 import mpq
from problems import random_rows

from exactprob.geometry import dot
from exactprob.geometry.cones import cones
from exactprob.inversion.trapezoid import commensurate, off_the_poles


@pytest.mark.parametrize("choice", [off_the_poles, commensurate])
def test_no_node_is_a_pole(choice):
    rng = random.Random(0)
    for _ in range(20):
        terms, least = cones(random_rows(rng, 2)), [rng.randint(1, 12), rng.randint(1, 12)]
        periods = choice(least, {d for term in terms for d in term.rays})
        assert all(floor <= M and M % 2 == 0 for M, floor in zip(periods, least))
        nodes = list(product(*([mpq(2 * j + 1, 2 * M) for j in range(M)] for M in periods)))
        assert all(dot(d, t).denominator > 1 for term in terms for d in term.rays for t in nodes)
