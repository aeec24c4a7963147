"""What `separate` and `pack` write: the table, the picture and the summary."""

import sys
import warnings
from argparse import Namespace
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from jostle._atomic import check_writable
from jostle._cli.feedback import amount, sentence
from jostle._extras import require
from jostle._naming import counted
from jostle._tables.circles import Circles
from jostle._tables.files import STANDARD_STREAM, check_destination, write_table
from jostle._tables.numbers import read_numbers
from jostle._tables.table import Table
lazy from jostle.plot._saving import picture_format

_USUAL_LABELS = ("label", "name")
_FEW_NUMBERS = 10  # with no more different numbers than this, they are taken to name groups


def check_outputs(args: Namespace, table: Table) -> None:
    """Refuse at once whatever would otherwise fail after the work is done."""
    check_destination(table, args.output)
    for name in (args.label, args.color):
        if name:
            table.index(name)
    if args.plot:
        require("matplotlib", "plot")
        picture_format(args.plot)
        check_writable(args.plot)


def _colours(circles: Circles, name: str, decimal: str | None) -> Any:
    texts = np.array(circles.texts(name), object)
    try:
        numbers = read_numbers(circles.table, [circles.table.column(name)], decimal)[0][0][circles.rows]
    except ValueError:
        return texts
    is_numeric = (np.isfinite(numbers) | (texts == "")).all()
    return numbers if is_numeric and len(np.unique(numbers)) > _FEW_NUMBERS else texts


def decoration(args: Namespace, circles: Circles) -> dict[str, Any]:
    """The picture's colours and labels."""
    usual = (column.name for column in circles.table.columns if column.name.strip().lower() in _USUAL_LABELS)
    label = args.label or next(usual, None)
    return {
        "labels": np.array(circles.texts(label), object) if label else None,
        "color": _colours(circles, args.color, args.decimal) if args.color else None,
    }


def quietly() -> AbstractContextManager[object]:
    """Keep matplotlib's remarks, such as one for each letter that its font lacks, out of the summary."""
    return warnings.catch_warnings(action="ignore", category=UserWarning)


def unplaced_note(circles: Circles) -> str:
    missing = len(circles.table) - len(circles.rows)
    return f"{counted(missing, 'row')} with no position" if missing else ""


def finish(args: Namespace, circles: Circles, result: Table, scale: float, headline: str) -> None:
    """Write the table, and then the one-line summary."""
    write_table(result, args.output)
    files = [path for path in (args.output, args.plot) if path and path != STANDARD_STREAM]
    shrunk = f"radii shrunk to {amount(100 * scale)}%" if scale < 1 else ""
    wrote = f"wrote {' and '.join(files)}" if files else ""
    print(sentence([headline, shrunk, unplaced_note(circles), *circles.notes, wrote]), file=sys.stderr)
