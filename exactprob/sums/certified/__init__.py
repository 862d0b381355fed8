"""Engines that enclose window masses, at a cost that hardly grows with N."""

from exactprob.sums.certified import fourier

ENGINES = fourier.ENGINES
