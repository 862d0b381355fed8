"""Auditing a claims file or a certificate."""

import os
from collections.abc import Callable
from itertools import islice

from exactprob.engines import DEFAULT_MAX_COST, Planning
from exactprob.progress import track
from exactprob.report.claim import Claim
from exactprob.report.claims_file import ClaimsFile, read_claims
from exactprob.report.derivation import Horizons, shared_horizons
from exactprob.report.judging import Outcome, outcome_of
from exactprob.report.outcomes import Audit, Part


def audit_claims(file: ClaimsFile, judge: Callable[[Claim, Horizons], Outcome] = outcome_of) -> Audit:
    horizons, claims = shared_horizons(), file.every_claim
    outcomes = iter([judge(claim, horizons) for claim in track(claims, len(claims), "claims")])
    parts = []
    for sheet in file.sheets:
        title = f"{sheet.name}: {sheet.caption}" if sheet.caption else sheet.name
        parts.append(Part(title, "printed", [*islice(outcomes, len(sheet.cells))], sheet))
    return Audit(file.title, [*parts, Part("Claims" if parts else "", "stated", [*outcomes])], file.unchecked)


def audit(path: str | os.PathLike[str], *, engine: str | None = None, max_cost: object = DEFAULT_MAX_COST) -> Audit:
    """Judge each claim of a claims file or, for a file that ends in .json, derive each value of a certificate again.

    The result prints as a report, and is true if nothing is refuted or undecided. Wrong input raises InputError.
    `engine` and `max_cost` apply to each claim that has none of its own.
    """
    planning = Planning.read(engine, max_cost)
    if os.fspath(path).lower().endswith(".json"):
        from exactprob.report.certificate_audit import audit_certificate

        return audit_certificate(path, planning)
    return audit_claims(read_claims(path, planning))
