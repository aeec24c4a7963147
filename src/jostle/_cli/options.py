"""The commands and their options."""

import math
from argparse import ArgumentParser, ArgumentTypeError, RawDescriptionHelpFormatter
from typing import Any, NoReturn

from jostle import __version__
from jostle._cli import play

_FILES = "a .csv, .tsv, .xlsx, .parquet or .geojson table, or - for CSV on standard input"
_WITHIN = (
    "box:XMIN,YMIN,XMAX,YMAX, disk:X,Y,RADIUS, periodic:WIDTH,HEIGHT, polygon:X,Y,X,Y,... or a GeoJSON file of polygons"
)
_EXAMPLES = """examples:
  jostle separate circles.csv -o apart.csv --plot apart.png
  jostle separate cities.xlsx --size population -o apart.geojson
  jostle separate --points "300,420 320,450" --radius 50
  jostle check apart.csv
  jostle pack --radius 1 1.4 --n 200 --within periodic:35,35 --plot packing.png"""


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"jostle: {message} (see {self.prog} --help)\n")


def _length(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise ArgumentTypeError(f"{text!r} is not a number, 0 or more")
    return value


def _positive(text: str) -> float:
    if not _length(text):
        raise ArgumentTypeError("it must be more than 0")
    return float(text)


def _add_text_options(group: Any) -> None:
    group.add_argument("--decimal", choices=[".", ","], metavar="MARK", help=". or , for numbers such as 1,234")
    group.add_argument("--encoding", metavar="NAME", help="of a text file in neither Unicode nor Windows-1252")


def _add_radius_options(group: Any, **radius_option: str) -> None:
    radius = group.add_mutually_exclusive_group()
    radius.add_argument("--r", metavar="COLUMN")
    radius.add_argument("--radius", type=_length, metavar="NUMBER", **radius_option)
    radius.add_argument("--size", metavar="COLUMN", help="make area proportional to this value")
    group.add_argument("--max-radius", type=_positive, metavar="NUMBER", help="the radius of the largest --size")


def _add_table_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help=_FILES)
    parser.add_argument("--points", metavar='"X,Y X,Y"', help="positions instead of a file; X,Y,R gives a radius too")

    group = parser.add_argument_group("position", "x and y, or lon and lat, are found by name in any letter case")
    for plane, globe, meaning in (("x", "lon", "longitude"), ("y", "lat", "latitude")):
        axis = group.add_mutually_exclusive_group()
        axis.add_argument(f"--{plane}", metavar="COLUMN")
        axis.add_argument(f"--{globe}", metavar="COLUMN", help=f"{meaning}, in degrees")
    group.add_argument("--latlon", metavar="COLUMN", help='one column that holds "latitude, longitude"')
    group.add_argument("--crs", help="the projection for degrees (default: Web Mercator), or none for plain numbers")

    group = parser.add_argument_group("radius", "r or radius is found by name; with degrees, lengths are in metres")
    _add_radius_options(group, help="one radius for all")

    group = parser.add_argument_group("other columns")
    group.add_argument("--pinned", metavar="COLUMN", help="1 or true where a circle must stay")
    group.add_argument("--by", metavar="COLUMN", help="one layout for each group")
    _add_text_options(group)


def _add_space_options(parser: ArgumentParser, *, needs_container: bool = False) -> Any:
    group = parser.add_argument_group("layout")
    group.add_argument("--gap", type=_length, default=0.0, metavar="NUMBER", help="clear space between circles")
    group.add_argument("--within", required=needs_container, metavar="SHAPE", help=_WITHIN)
    return group


def _add_result_options(parser: ArgumentParser, layout: Any) -> None:
    layout.add_argument("--shrink", action="store_true", help="scale all radii down if the circles do not fit")
    layout.add_argument("--effort", choices=["fast", "best"], default="fast", help="best is slower and tighter")
    group = parser.add_argument_group("output")
    group.add_argument("-o", "--output", default="-", metavar="OUT", help="replaced if it exists (default: print CSV)")
    group.add_argument("--plot", metavar="PICTURE", help="a .png, .svg or .pdf picture")
    group.add_argument("--label", metavar="COLUMN", help="text in the picture's circles (default: name or label)")
    group.add_argument("--color", metavar="COLUMN", help="colour the picture by groups or numbers")


def _add_separate(parser: ArgumentParser) -> None:
    _add_table_options(parser)
    layout = _add_space_options(parser)
    layout.add_argument("--mass", metavar="COLUMN", help="heavier circles move less (default: area)")
    layout.add_argument("--along", choices=["x", "y"], help="move on this axis only")
    _add_result_options(parser, layout)


def _add_check(parser: ArgumentParser) -> None:
    _add_table_options(parser)
    _add_space_options(parser)


def _add_pack(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help=f"radii in {_FILES}")
    group = parser.add_argument_group("radii", "r or radius is found by name")
    _add_radius_options(group, nargs="+", help="radii, used in turn")
    group.add_argument("-n", "--n", type=int, metavar="COUNT", help="how many circles, when there is no file")
    _add_text_options(group)
    layout = _add_space_options(parser, needs_container=True)
    layout.add_argument("--seed", type=int, default=0, help="another seed gives another packing (default: 0)")
    _add_result_options(parser, layout)


def build_parser() -> ArgumentParser:
    parser = _Parser(
        prog="jostle",
        description="Find overlapping circles, and push them apart.",
        epilog=_EXAMPLES,
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"jostle {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, module, summary, add_arguments in (
        ("separate", "separating", "move circles as little as possible until none overlap", _add_separate),
        ("check", "checking", "count overlaps; the exit code is 1 if there are any", _add_check),
        ("pack", "packing", "place circles at random in a container", _add_pack),
        ("play", "play", "push circles about in a live sandbox", play.add_arguments),
    ):
        command = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        command.set_defaults(module=module)
        add_arguments(command)
    return parser
