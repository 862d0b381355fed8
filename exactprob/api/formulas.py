"""Queries as sympy expressions."""

from exactprob.api.register import Queries


class Formulas(Queries):
    pass
