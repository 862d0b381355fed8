"""The ways in which a question goes unanswered. Each carries its exit status."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_FEW = 3
_STEM = 4
"""Names that share so many first letters are taken for forms of one word."""
_SHORT_LIST = 16


class ExactprobError(Exception):
    """A refusal, with its reason as the message."""

    status = 2


class InputError(ExactprobError, ValueError):
    """The input is wrong, or the question has no meaning for this model."""


class EmptyWindow(InputError):
    """The window has probability 0, so nothing can be conditioned on it."""


class NoSolution(InputError):
    """A search is proved to find nothing. The question is sound, and may have an answer at another point of a sweep."""


class NotExact(InputError):
    """The value has no exact form of the kind that was asked for."""


class LimitError(ExactprobError):
    """The work is past a stated limit of size or cost."""

    status = 3


class OutOfReach(LimitError):
    """Fewer digits may fit, but not so many. Unless an exact form settles them, this is the reason to give."""


class Overrun(LimitError):
    """A run has stopped, since the work that it counts would take the request past its limit."""

    seconds = 0
    """How far it would have taken the request, at least."""


class Undecided(ExactprobError, ArithmeticError):
    """Neither the highest precision nor the exact form settles a digit or a comparison."""

    status = 3


def quoted(text: object) -> str:
    """User text as a message shows it: in quotes, on one line, and cut short when long."""
    try:
        shown = str(text)
    except ValueError:  # Python prints no int past its limit of digits
        return "a number of thousands of digits"
    return repr(shown if len(shown) <= 70 else f"{shown[:50]}…{shown[-15:]}")


def nearest(name: str, known: Iterable[str]) -> list[str]:
    """Up to three of `known` that start as the name does, or else the one for which it may be a slip.

    >>> nearest("probability", ["prob", "predict"]), nearest("p", ["prob", "predict"])
    (['prob'], [])
    """
    from difflib import get_close_matches

    word = name.lower()[:100]
    spellings = {each.lower(): each for each in known}
    same_stem = [each for each in spellings if len(word) >= _STEM and each[:_STEM] == word[:_STEM]]
    matches = get_close_matches(word, same_stem, n=_FEW, cutoff=0) or get_close_matches(word, spellings, n=1)
    return [spellings[match] for match in matches]


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest few, or with all of a short list.

    >>> print(unknown("query", "tv_totl", ["prob", "tv_total"]))
    unknown query 'tv_totl'; did you mean tv_total?
    """
    from difflib import get_close_matches

    choices = list(dict.fromkeys(known))
    fault = f"unknown {kind} {quoted(name)}"
    if guesses := nearest(name, choices):
        return InputError(f"{fault}; did you mean {' or '.join(guesses)}?")
    if len(choices) > _SHORT_LIST:
        closest = get_close_matches(name[:100], choices, n=_FEW, cutoff=0)
        return InputError(f"{fault}; of the {len(choices)} that are known, the nearest are {', '.join(closest)}")
    return InputError(f"{fault}; choose from {', '.join(choices)}" if choices else fault)


def missing_extra(extra: str, what: str) -> InputError:
    """The error for a feature whose optional libraries are not installed."""
    return InputError(f'{what} needs the extra "{extra}"; in a clone of exactprob, run: pip install ".[{extra}]"')


@contextmanager
def within(place: str) -> Iterator[None]:
    """Put the place before the message of any refusal."""
    try:
        yield
    except ExactprobError as refusal:
        if not place:
            raise
        kind = next(kind for kind in (InputError, LimitError, Undecided, ExactprobError) if isinstance(refusal, kind))
        raise kind(f"{place}: {refusal}") from None
