"""The one reader of user text. It builds a tree from a whitelist, and nothing is ever run as code."""

from exactprob.syntax.commas import refuse_decimal_commas
from exactprob.syntax.evaluate import (
    bounded,
    evaluate,
    read_integer,
    read_items,
    read_number,
    read_rational,
    read_real,
    read_tree,
    text_of,
    whole,
)
from exactprob.syntax.files import check_keys, read_text, read_toml
from exactprob.syntax.fold import FUNCTIONS, Algebra, Resolver, fold
from exactprob.syntax.grid import read_horizons
from exactprob.syntax.parser import Node, parse, parse_list
from exactprob.syntax.ranges import read_horizon

__all__ = [
    "FUNCTIONS",
    "Algebra",
    "Node",
    "Resolver",
    "bounded",
    "check_keys",
    "evaluate",
    "fold",
    "parse",
    "parse_list",
    "read_horizon",
    "read_horizons",
    "read_integer",
    "read_items",
    "read_number",
    "read_rational",
    "read_real",
    "read_text",
    "read_toml",
    "read_tree",
    "refuse_decimal_commas",
    "text_of",
    "whole",
]
