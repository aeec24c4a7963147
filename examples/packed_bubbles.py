"""Countries packed into a disk, with their names. Writes packed_bubbles.png."""

from pathlib import Path

import polars as pl

import jostle

countries = pl.read_csv(Path(__file__).parent / "data/chart_gapminder.csv")
disk = jostle.Disk((0, 0), 100)

packing = jostle.pack(countries["r"], within=disk, shrink=True, effort="best")
jostle.plot.layout(packing, "packed_bubbles.png", labels=countries["name"], within=disk)
