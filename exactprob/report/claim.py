"""One claim: what it is about, what it asserts, and how its value is shown."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Container, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from exactprob.api import OPTIONS, Model
from exactprob.api.answers import Style
from exactprob.api.grids import grid_of, refuse_unused
from exactprob.arithmetic import check_rounding
from exactprob.engines import Planning
from exactprob.errors import InputError, quoted, unknown, within
from exactprob.report.keys import FLAG, NUMBER, NUMBERS, TEXT, TEXTS, WHOLE, Kind, checked, listed
from exactprob.report.printed import Printed
from exactprob.report.regimes import is_regime, read_words
from exactprob.search.endless import TRIED_HORIZONS
from exactprob.search.statements import read_statement
from exactprob.syntax import Node, parse, read_real
from exactprob.syntax.grid import Grid, read_lets, texts_of

LET = Kind('a table of names and their values, as in { p = "1/3" }', (dict, str), (str,))
PARTS = {"prior": TEXT, "where": TEXTS, "window": NUMBER, "alphabet": NUMBERS, "observed": NUMBERS}
MODEL = {**PARTS, "let": LET}
QUESTION = {
    "model": TEXT,
    "against": Kind("a prior, a model's name, keys that replace the model's, or a list", (str, dict), (str, dict)),
    "N": NUMBERS,
    **{option: NUMBER for option in OPTIONS if option != "against"},
    "m": NUMBERS,
    "let": LET,
    "query": TEXT,
}
ASSERTION = {"printed": NUMBERS, "holds": TEXTS, "trend": TEXT, "expect": TEXT, "section": NUMBER, "note": TEXT}
STYLE = {"digits": WHOLE, "places": WHOLE, "round": TEXT}
CLAIM = {"name": TEXT, **QUESTION, **MODEL, **ASSERTION, **STYLE, "exact": FLAG, "engine": TEXT, "max_cost": NUMBER}

TRENDS = {"increasing": "<", "decreasing": ">", "nondecreasing": "<=", "nonincreasing": ">="}
"""How the value at one N stands to the value at the next."""

_EXPECTATIONS = ("holds", "refuted")


class Claim(NamedTuple):
    """A value at one point, which can be cited; or a statement about any number of points."""

    name: str
    models: tuple[Model, ...]
    """The claim's own model, and then those that it is set against."""
    grid: Grid
    options: Mapping[str, Any]
    """Those that are not in the grid."""
    query: Node | None
    printed: Printed | frozenset[str] | None
    """What the paper prints: a number or, for a regime, words."""
    holds: tuple[Node, ...]
    trend: str | None
    style: Style
    planning: Planning
    keys: Mapping[str, Any]
    """The keys that ask and assert the same again, with every model by its resolved name."""
    swept: bool = False
    """Whether it is one of many values, where an empty window is marked and not refused."""

    @property
    def model_names(self) -> list[str]:
        """Those of `models`. A prior that stands in `against` is its own text, and has none."""
        rivals = self.options.get("against", [])
        return [self.keys["model"], *(name for name in self.keys.get("against", ()) if name not in rivals)]

    @property
    def cited(self) -> bool:
        return self.query is not None and self.trend is None

    @property
    def in_words(self) -> bool:
        return is_regime(self.query)

    @property
    def expressions(self) -> list[Node]:
        return [*self.holds, *filter(None, [self.query])]

    @property
    def expects_refutation(self) -> bool:
        return self.keys.get("expect") == "refuted"


class Models:
    """The models in use, each read once. One whose keys a claim replaces gets a name of its own."""

    def __init__(self, source: Callable[[str], Mapping[str, Any]]) -> None:
        self.source = source
        self.named: dict[str, Model] = {}
        self._names: dict[str, str] = {}
        self._variants: Counter[str | None] = Counter()

    def resolve(self, keys: Mapping[str, Any]) -> str:
        """The name in `named` of the model that these keys give."""
        base, replaced = keys.get("model"), {key: keys[key] for key in PARTS if key in keys}
        if (identity := json.dumps([base, replaced])) not in self._names:
            if base is None and "prior" not in replaced:
                raise InputError('it has no model: name one, as in model = "coin", or give a prior')
            stated = {} if base is None else self.source(base)
            with within("its model" if base is None else f"model {quoted(base)}"):
                model = Model.load(checked(stated, MODEL), **replaced)
            if replaced:
                self._variants[base] += 1
            name = f"{base or 'model'} #{self._variants[base]}" if replaced else str(base)
            while name in self.named:
                name += "'"
            self._names[identity], self.named[name] = name, model
        return self._names[identity]


def _rivals(keys: Mapping[str, Any], models: Models) -> list[str]:
    """The name of each model of `against`, or the text of a prior.

    A table of keys replaces those of the claim's own model, unless it names another.
    """
    own = {key: keys[key] for key in ("model", *PARTS) if key in keys}
    names = []
    with within("against"):
        for rival in listed(keys.get("against", [])):
            stated = checked(rival, {"model": TEXT, **PARTS}) if isinstance(rival, dict) else {"model": rival}
            try:
                names.append(models.resolve(stated if "model" in stated else {**own, **stated}))
            except InputError:
                if not (isinstance(rival, str) and "(" in rival):
                    raise
                names.append(rival)
    return names


def _as_rival(model: Model, own: Model, replaced: Container[str]) -> dict[str, Any]:
    """Its keys. It keeps its own names, unless the claim replaces them or its model has them just so."""
    shared = texts_of(own.lets).items()
    lets = {
        name: text for name, text in texts_of(model.lets).items() if name not in replaced and (name, text) not in shared
    }
    return model.keys() | {"let": lets}


def read_grid(keys: Mapping[str, Any], model: Model) -> Grid:
    """The points of a claim. Its own names replace those of its model."""
    named = model.let(**read_lets(keys["let"])) if "let" in keys else model
    statement = "holds" in keys and "query" not in keys
    return grid_of(named, keys.get("N"), keys.get("m"), horizons=TRIED_HORIZONS if statement else 0)


def _style(keys: Mapping[str, Any], printed: object) -> Style:
    """Without digits or places of its own, a value is shown as far as it was printed."""
    style = Style(**{key: keys[key] for key in Style._fields if key in keys})
    if style.digits is None and style.places is None and isinstance(printed, Printed) and printed.figure:
        style = style._replace(digits=printed.figure.digits, places=printed.figure.places)
    check_rounding(style.digits, style.places, style.round)
    return style


def _check_sense(claim: Claim) -> None:
    """Refuse a claim with a part that would be ignored, or with a check that could not fail."""
    if not claim.expressions:
        raise InputError('it needs a query, such as query = "prob", or a statement, such as holds = "prob < 0.01"')
    if claim.printed is not None and not claim.cited:
        raise InputError("printed is one value of a query, so it needs a query and cannot stand with a trend")
    if claim.trend is not None:
        if claim.trend not in TRENDS:
            raise unknown("trend", claim.trend, TRENDS)
        if claim.query is None or claim.in_words or len(claim.grid) < 2 or len(claim.grid.swept) > 1:
            raise InputError(
                'a trend needs a query that is a number, and several horizons, such as N = "25..100", or the values '
                "of one other name"
            )
        values = [read_real(point[claim.grid.swept[0]], "a value of a trend") for point in claim.grid]
        if not all(before < after for before, after in pairwise(values)):
            raise InputError("a trend needs its horizons or values in rising order, each once")
    if (expected := claim.keys.get("expect", "holds")) not in _EXPECTATIONS:
        raise unknown("expectation", expected, _EXPECTATIONS)
    if claim.expects_refutation and claim.printed is None and not (claim.holds or claim.trend):
        raise InputError("it expects to be refuted, but asserts nothing: give printed, holds or trend")


def read_claim(keys: Mapping[str, Any], models: Models, planning: Planning, grid: Grid | None = None) -> Claim:
    """One claim from keys that are checked, with the planning that applies where it has none of its own.

    `grid` is that of the keys, if it is read already.
    """
    names = [models.resolve(keys), *_rivals(keys, models)]
    grid = grid or read_grid(keys, models.named[names[0]])
    query = parse(keys["query"]) if "query" in keys else None
    if isinstance(keys.get("printed"), list):
        raise InputError("printed is a list, which needs a query at as many horizons")
    printed: Printed | frozenset[str] | None = None
    if "printed" in keys:
        text = str(keys["printed"])
        printed = read_words(text, query) if query and is_regime(query) else Printed.read(text)
    if "engine" in keys or "max_cost" in keys:
        planning = Planning.read(keys.get("engine", planning.engine), keys.get("max_cost", planning.max_cost))
    kept: dict[str, Any] = {key: str(keys[key]) for key in (*QUESTION, *ASSERTION) if key in keys}
    kept |= {"model": names[0], "against": names[1:], "holds": listed(keys.get("holds", []))}
    kept |= {key: grid.lets[key].text for key in ("N", "m") if key in keys}
    if "N" in keys and len(grid) == 1 and isinstance(grid[0]["N"], int) and not grid.lets["N"].names:
        kept["N"] = str(grid[0]["N"])
    if "let" in keys:
        kept["let"] = texts_of(read_lets(keys["let"]))
    own, replaced = models.named[names[0]], kept.get("let", ())
    rivals = [_as_rival(models.named[name], own, replaced) if name in models.named else name for name in names[1:]]
    options = {key: kept.get(key) for key in OPTIONS} | {"against": rivals}
    claim = Claim(
        keys["name"],
        tuple(models.named[name] for name in names if name in models.named),
        grid,
        {key: option for key, option in options.items() if option and key not in grid.lets},
        query,
        printed,
        tuple(read_statement(text, "holds") for text in kept["holds"]),
        keys.get("trend"),
        _style(keys, printed),
        planning,
        {key: value for key, value in kept.items() if value not in ([], {})},
    )
    _check_sense(claim)
    texts = [node.text for node in claim.expressions]
    refuse_unused(claim.models[0], grid, [*kept.get("let", ()), *grid.swept], texts, claim.options)
    return claim
