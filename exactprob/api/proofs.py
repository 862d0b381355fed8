"""The symbolic checks."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from exactprob.api.model import PAPER, Model
from exactprob.errors import InputError, quoted
from exactprob.syntax import parse, read_integer, read_toml

if TYPE_CHECKING:
    from exactprob.symbolic.proofs import Proofs

_TABLES = {"table-2": "bernoulli", "table-3": "dirichlet"}
"""The checks that take a model, and the paper's model for each."""


def _paper_block_size() -> object:
    return next(table["m"] for table in read_toml(PAPER)["tables"] if table["name"] == "table-2")


def prove(
    *names: str,
    m: object = None,
    k: object = None,
    model: Model | None = None,
    letter: object = None,
    claim: str | None = None,
) -> Proofs:
    """The named proofs, or all of them. See the result's `verdicts`, `arguments` and `status`.

    `m` is the block size, and `k` the most letters or cells. `model` and `letter` replace the paper's in a table's
    check. `claim` is a formula to put in the place of one proof's own.

    >>> prove("coupling", m=3, claim="2.99/N").verdicts
    {'coupling': <Verdict.REFUTED: 'refuted'>}
    """
    from exactprob.symbolic import proofs
    from exactprob.symbolic.expressions import from_tree

    chosen = proofs.named(names)
    for given, what, *parameters in (
        (m, "the block size m", "sizes", "size"),
        (k, "the alphabet's size k", "letters"),
        (model, "a model", "geometry", "setting"),
        (letter, "a letter", "letter"),
    ):
        if given is not None:
            proofs.taking(chosen, str(what), *map(str, parameters))
    if model is not None and not isinstance(model, Model):
        raise InputError(f'the model must be a Model, such as Model.load("bernoulli"), not {quoted(model)}')
    if model is not None and _TABLES.keys() <= set(chosen):
        raise InputError("with a model, name its check: table-2 for a baseline, or table-3 for a Dirichlet prior")
    size = None if m is None else read_integer(m, "the block size m of a proof", 1, proofs.MAX_BLOCK)
    letters = proofs.LETTERS if k is None else read_integer(k, "the size k of a proof", 2, proofs.MAX_LETTERS)
    statement = []
    if claim is not None:
        if len(chosen) > 1 or not (symbols := proofs.PROOFS[chosen[0]].symbols):
            open_to_claims = ", ".join(name for name, proof in proofs.PROOFS.items() if proof.symbols)
            raise InputError(f"a claim goes with exactly one of these proofs: {open_to_claims}")
        statement.append(from_tree(parse(str(claim)), {symbol.name: symbol for symbol in symbols}))

    def settings(name: str) -> dict[str, Any]:
        if name not in _TABLES:
            return {"sizes": [size] if size else range(1, proofs.BLOCKS + 1), "letters": letters}
        own = model or Model.load(_TABLES[name])
        place = len(own.setting.alphabet) - 1 if letter is None else own.setting.letter(letter)
        return {"setting": own.setting, "geometry": own.geometry, "letter": place, "size": size or _paper_block_size()}

    arguments = {}
    for name in chosen:
        proof, known = proofs.PROOFS[name], settings(name)
        arguments[name] = proof.run(*statement, **{key: known[key] for key in proof.parameters})
    return proofs.Proofs(arguments, detailed=bool(names))
