"""Engines that enclose window masses, at a cost that hardly grows with N."""

from exactprob.sums.engine import Engine

ENGINES: tuple[Engine, ...] = ()
