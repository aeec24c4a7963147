"""The core's errors, in the caller's own terms."""

import re
from collections.abc import Mapping, Sequence
from typing import Any


def with_row_names(error: ValueError, noun: str, names: Sequence[Any], arguments: Mapping[str, str]) -> ValueError:
    """The same error, with "row 3" as that row's name, and a leading argument's name as the caller knows it."""
    first, space, rest = str(error).partition(" ")
    rest = re.sub(r"\brow (\d+)", lambda match: f"{noun} {names[int(match[1])]!r}", rest, count=1)
    error.args = (arguments.get(first, first) + space + rest, *error.args[1:])
    return error
