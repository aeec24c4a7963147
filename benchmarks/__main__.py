"""Time jostle beside its peers, check every result, and print the tables of docs/benchmarks.md."""

import argparse
from importlib import import_module
from pathlib import Path

SECTIONS = ("separating", "scaling", "finding", "fitting", "awkward", "mixtures", "interrupts", "live", "interfaces")

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; by default all")
parser.add_argument("--seed", type=int, default=41)
parser.add_argument(
    "--data",
    type=Path,
    default=Path(__file__).parents[1] / "examples" / "data",
    help="a folder of CSV files with columns x, y and r, and optionally optima_equal_circles.csv",
)
arguments = parser.parse_args()
if unknown := set(arguments.sections) - set(SECTIONS):
    parser.error(f"no section called {', '.join(unknown)}")
for section in arguments.sections or SECTIONS:
    main = import_module(f"benchmarks.{section}").main
    main() if section in ("live", "interfaces") else main(arguments.seed, arguments.data)
