"""The one reader of user text. It builds a tree from a whitelist, and nothing is ever run as code."""

from exactprob.syntax.evaluate import (
    FUNCTIONS,
    bounded,
    evaluate,
    read_integer,
    read_items,
    read_rational,
    read_real,
    read_tree,
    whole,
)
from exactprob.syntax.files import check_keys, read_text, read_toml
from exactprob.syntax.horizons import read_horizon, read_horizons
from exactprob.syntax.parser import Node, parse, parse_list

__all__ = [
    "FUNCTIONS",
    "Node",
    "bounded",
    "check_keys",
    "evaluate",
    "parse",
    "parse_list",
    "read_horizon",
    "read_horizons",
    "read_integer",
    "read_items",
    "read_rational",
    "read_real",
    "read_text",
    "read_toml",
    "read_tree",
    "whole",
]
