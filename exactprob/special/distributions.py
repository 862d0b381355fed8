"""Distribution functions."""

from flint import arb

from exactprob.arithmetic import Enclosed, Real, Value, magnitude, total
from exactprob.errors import LimitError, NotExact
from exactprob.special.dirichlet import dirichlet_tail, positive_shape
from exactprob.special.inversion import MAX_BITS, gamma_sum_tail, guard_bits

_MAX_EXACT_SHAPE = 200


def normal_cdf(x: Real) -> Value:
    """P(Z <= x) for a standard normal Z.

    >>> normal_cdf(-40).decimal(5), (1 - normal_cdf(40)).decimal(5)
    ('3.6559e-350', '3.6559e-350')
    """
    return (1 + (x / Value.of(2).sqrt()).erf()) / 2


def beta_cdf(x: Real, a: Real, b: Real) -> Value:
    """P(X <= x) for X ~ Beta(a, b), with positive rational shapes.

    >>> beta_cdf(0.5, 2, 1).exact()  # the larger of two uniform numbers
    Fraction(1, 4)
    """
    return dirichlet_tail([a, b], [-1, 0], -Value.of(x))


def gamma_cdf(x: Real, shape: Real) -> Value:
    """P(X <= x) for X ~ Gamma(shape, 1), with a positive rational shape. For χ² with k degrees, take x/2 and k/2.

    >>> gamma_cdf(3, 1).exact_text()
    '1 - 1/exp(3)'
    """
    point, a = Value.of(x), positive_shape(shape)

    def enclose(bits: int) -> Enclosed:
        if point <= 0:
            return 0
        extra = guard_bits([a]) + min(max(magnitude(point.ball(bits)), 0), MAX_BITS)
        return gamma_sum_tail([a], [arb(-1)], point.ball(bits + extra), bits)

    def exact() -> Real:
        if point <= 0:
            return 0
        if a.denominator > 1:
            raise NotExact("a Gamma law of fractional shape has no closed form; ask for digits instead")
        if a > _MAX_EXACT_SHAPE:
            raise LimitError(f"the exact form is past the limit of shape {_MAX_EXACT_SHAPE}; ask for digits instead")
        terms = [Value.of(1)]
        for j in range(1, int(a)):
            terms.append(terms[-1] * point / j)
        return 1 - (-point).exp() * total(terms)

    return Value.certified(enclose, exact)
