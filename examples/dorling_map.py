"""US airports as a Dorling cartogram that stays inside an outline. Writes dorling_map.png."""

from pathlib import Path

import geopandas as gpd
import matplotlib.pyplot as plt
import pandas as pd

import jostle

table = pd.read_csv(Path(__file__).parent / "data/map_us_airports.csv")
airports = gpd.GeoDataFrame({"traffic": table["r"] ** 2}, geometry=gpd.points_from_xy(table["x"], table["y"]))
outline = airports.dissolve().concave_hull(0.15).buffer(60)

circles = jostle.geo.dorling(airports, size="traffic", within=outline)

figure, ax = plt.subplots(figsize=(9, 5.6), layout="constrained")
outline.plot(ax=ax, color="#eef1f4")
circles.plot(color="#2f6f9f", ax=ax)
ax.set_axis_off()
figure.savefig("dorling_map.png")
