"""Formulas and proofs in symbols. It imports sympy, so it is itself imported only where it is used."""

from exactprob.symbolic.expressions import C0, C, N, delta, epsilon, m

__all__ = ["C0", "C", "N", "delta", "epsilon", "m"]
