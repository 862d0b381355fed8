"""Engines that give window masses as integers over one scale."""

from exactprob.sums.exact import types

ENGINES = (types.ENGINE,)
