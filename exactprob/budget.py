"""The work that one request has done, counted at its prices. It can stop a request, and never changes a value.

>>> with request():
...     with run(estimate=2, allowance=10):
...         charge(0.5)
...     with run(estimate=1, allowance=10):
...         charge(3)
...     spent()
5
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import ParamSpec, TypeVar

from exactprob.errors import Overrun
from exactprob.prices import Work

P = ParamSpec("P")
T = TypeVar("T")


class _Account:
    spent: Work = 0
    limit: Work = math.inf
    """That of the innermost run."""
    searches = 0


_account: ContextVar[_Account | None] = ContextVar("account", default=None)


@contextmanager
def request() -> Iterator[_Account]:
    """All the work within is one request, or part of the one that is open."""
    account = _account.get() or _Account()
    token = _account.set(account)
    try:
        yield account
    finally:
        _account.reset(token)


def as_request(function: Callable[P, T]) -> Callable[P, T]:
    """Each call is within `request`. Most calls find one open, and then cost next to nothing."""

    @wraps(function)
    def requested(*args: P.args, **keywords: P.kwargs) -> T:
        if _account.get():
            return function(*args, **keywords)
        with request():
            return function(*args, **keywords)

    return requested


@contextmanager
def run(estimate: Work, allowance: Work) -> Iterator[None]:
    """Work that may cost as much as the allowance.

    If it ends, it costs the greater of its estimate and the charges within it. If it stops, it costs those charges.
    """
    with request() as account:
        start, outer_limit = account.spent, account.limit
        account.limit = min(start + allowance, outer_limit)
        try:
            yield
        finally:
            account.limit = outer_limit
        account.spent = max(account.spent, start + estimate)


@contextmanager
def search() -> Iterator[None]:
    """Sums that are chosen one after another, so that no one estimate says what they all cost."""
    with request() as account:
        account.searches += 1
        try:
            yield
        finally:
            account.searches -= 1


def is_searching() -> bool:
    return bool((account := _account.get()) and account.searches)


def charge(work: Work) -> None:
    if account := _account.get():
        account.spent += work


def expect(work: Work) -> None:
    """Stop the run under way if it has no room for so much more."""
    if work > limit() - spent():
        overrun = Overrun("the sum takes far more work than was estimated")
        overrun.seconds = int(min(spent() + work, 10**100))
        raise overrun


def spent() -> Work:
    return account.spent if (account := _account.get()) else 0


def limit() -> Work:
    """How far the run under way may take the request."""
    return account.limit if (account := _account.get()) else math.inf
