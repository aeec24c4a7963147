"""The names that columns usually have, and which row of a file holds them."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from functools import lru_cache

LONGITUDES = ("lon", "lng", "longitude", "long", "longitud", "longitudine", "laengengrad", "langengrad")
LATITUDES = ("lat", "latitude", "latitud", "latitudine", "breitengrad")
PAIRS = ("latlon", "latlng", "lat_lon", "lat_lng", "lat,lon", "lat, lon")
RADII = ("radius", "r")
USUAL = ("x", "y", *LONGITUDES, *LATITUDES, *PAIRS, *RADII)

# The columns that jostle adds. `jostle check` knows a result by them.
HOME = "home_"
RADIUS_USED = "radius_used"
MOVED = "moved"
RADIUS_CRS = "radius_crs"

SEPARATORS = "\t;|,"  # in order of trust: a header with both a semicolon and a comma is separated by semicolons
HEADER_DEPTH = 100  # rows searched for the header


def fold(name: str) -> str:
    """A name without its letter case, accents and extra spaces."""
    letters = (letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    return " ".join("".join(letters).casefold().split())


def has_word(name: str, words: Collection[str]) -> bool:
    """Whether a name such as start_lat or decimalLatitude holds one of `words`."""
    return any(word in words for word in re.findall("[a-z]+", fold(re.sub("(?<=[a-z])(?=[A-Z])", " ", name))))


def names_in(line: str, wanted: Collection[str]) -> int:
    """How many of the wanted and usual column names are cells of a line."""
    cells = _cells(line)
    return sum(_cells(name) in cells for name in {*wanted, *USUAL})


@lru_cache(256)  # the same names are looked for in every line
def _cells(line: str) -> str:
    return "|" + "|".join(fold(cell.replace('"', "")) for cell in re.split(f"[{SEPARATORS}]", line)) + "|"


def is_spaced(line: str) -> bool:
    """Whether a line is a header such as "x y r", with only spaces between its names."""
    return not set(line) & set(SEPARATORS) and len(set(fold(line).split()) & set(USUAL)) > 1


def header_index(lines: Sequence[str], wanted: Collection[str]) -> int:
    """The header among a file's first lines: the first that names the most wanted columns."""
    scores = [names_in(line, wanted) or is_spaced(line) for line in lines]
    if not any(scores):  # then only a message needs it, and the first line with two cells serves best
        scores = [min(2, len([cell for cell in _cells(line).split("|") if cell])) for line in lines]
    return scores.index(max(scores))


def skipped_note(lines_above: Sequence[str]) -> tuple[str, ...]:
    """What the summary says about rows above the header."""
    count = sum(bool(line.strip(SEPARATORS + ' "\r\n')) for line in lines_above)
    return (f"left out {count} {'row' if count == 1 else 'rows'} above the header",) if count else ()
