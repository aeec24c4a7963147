"""Wording for users: counts, and the core's errors in the caller's own terms."""

import re
from collections.abc import Mapping, Sequence
from typing import Any


def with_row_names(error: ValueError, noun: str, names: Sequence[Any], arguments: Mapping[str, str]) -> ValueError:
    """The same error, with rows and a leading argument called what the caller calls them."""

    def named(match: re.Match[str]) -> str:
        return f"{noun}{match[1]} " + " and ".join(repr(names[int(row)]) for row in match[2].split(" and "))

    first, space, rest = re.sub(r"\brow(s?) (\d+(?: and \d+)?)", named, str(error), count=1).partition(" ")
    error.args = (arguments.get(first, first) + space + rest, *error.args[1:])
    return error


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
