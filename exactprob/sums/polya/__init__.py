"""Engines for Dirichlet priors and urns, under which a draw changes its letter's weight."""

from exactprob.sums.engine import Engine

ENGINES: tuple[Engine, ...] = ()
