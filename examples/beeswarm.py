"""Penguins' body mass as a beeswarm. Writes beeswarm.png."""

from pathlib import Path

import matplotlib.pyplot as plt
import polars as pl

import jostle

penguins = pl.read_csv(Path(__file__).parent / "data/beeswarm_penguins.csv")

figure, ax = plt.subplots(figsize=(9, 4), layout="constrained")
jostle.plot.swarm(penguins, x="value", y="group", hue="group", size=7, ax=ax)
ax.set(xlabel="body mass (g)", ylabel="")
figure.savefig("beeswarm.png")
