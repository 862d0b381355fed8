"""Users' TOML files."""

import os
from collections.abc import Collection, Mapping
from typing import Any

from exactprob.errors import InputError, LimitError, unknown

MAX_FILE_CHARACTERS = 20_000_000


def read_text(path: str | os.PathLike[str]) -> str:
    """A UTF-8 file, with or without a byte order mark."""
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read(MAX_FILE_CHARACTERS + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it with the encoding UTF-8") from None
    if len(text) > MAX_FILE_CHARACTERS:
        raise LimitError(f"{path} is past the limit of {MAX_FILE_CHARACTERS} characters for a file")
    return text


def read_toml(path: str | os.PathLike[str]) -> dict[str, Any]:
    """A TOML file. Each float stays the text that was typed, so that it is read exactly and keeps its digits."""
    import tomllib

    text = read_text(path)
    try:
        return tomllib.loads(text, parse_float=str)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f'{path} is not valid TOML: {error}; text and fractions go in quotes, as in "1/5"') from None
    except (ValueError, RecursionError):
        raise LimitError(f"{path} is past a limit: put a very long number in quotes, and nest less deeply") from None


def check_keys(table: Mapping[str, object], known: Collection[str], what: str) -> None:
    """Refuse a key that would otherwise be ignored."""
    for key in table:
        if key not in known:
            raise InputError(f"{what}: {unknown('key', key, known)}")
