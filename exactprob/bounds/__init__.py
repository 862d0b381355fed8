"""The master inequality at one horizon: its terms, its constants, and a check of each step of its proof."""

from exactprob.bounds.report import BRIEF, DIGITS, Check, Summary
from exactprob.bounds.terms import Choices, Terms
from exactprob.bounds.witness import Witness, witness

__all__ = ["BRIEF", "DIGITS", "Check", "Choices", "Summary", "Terms", "Witness", "witness"]
