"""The Dirichlet histogram posterior of a sample, and the inequalities behind its Bernstein–von Mises theorem."""

from exactprob.histogram.cells import MAX_LEVEL, cutoff
from exactprob.histogram.checks import Check, Checks
from exactprob.histogram.histogram import TABLES, Histogram
from exactprob.histogram.inequalities import PARAMETERS, Inequalities

__all__ = ["MAX_LEVEL", "PARAMETERS", "TABLES", "Check", "Checks", "Histogram", "Inequalities", "cutoff"]
