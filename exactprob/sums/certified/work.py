"""A meter for work whose size shows only as it goes."""

from exactprob.arithmetic import working_bits
from exactprob.errors import LimitError


def product_seconds(bits: int) -> float:
    """What one product of complex balls takes, called from Python. Work is counted in these."""
    return 4e-7 * (1 + (bits / 700) ** 1.6)


class Meter:
    """Stops a run that goes far past its estimate, before the work that would take it there."""

    def __init__(self, estimate: float) -> None:
        self._limit, self._spent = max(8 * estimate, 30), 0.0

    def affords(self, products: float) -> bool:
        return products <= (self._limit - self._spent) / product_seconds(working_bits())

    def expect(self, products: float) -> None:
        if not self.affords(products):
            raise LimitError(
                f"Fourier inversion would take over {self._limit:.0f} s, far past its estimate, since the law of the "
                "sum is far from normal here; try fewer digits, fewer constraints or values with a smaller span"
            )

    def spend(self, products: float) -> None:
        self.expect(products)
        self._spent += products * product_seconds(working_bits())
