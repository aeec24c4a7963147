"""A bubble chart in which no country hides another. Writes bubble_chart.png."""

from pathlib import Path

import matplotlib.pyplot as plt
import polars as pl

import jostle

countries = pl.read_csv(Path(__file__).parent / "data/chart_gapminder.csv")
area = countries["r"] ** 2

figure, axes = plt.subplots(1, 2, figsize=(11, 4), sharex=True, sharey=True, layout="constrained")
axes[0].scatter(countries["x"], countries["y"], s=area, c=countries["y"], linewidths=0)
jostle.plot.scatter(countries["x"], countries["y"], s=area, c=countries["y"], leaders=True, gap=0.5, ax=axes[1])
for ax, title in zip(axes, ["ax.scatter", "jostle.plot.scatter"], strict=True):
    ax.set(title=title, xlabel="income", ylabel="life expectancy", xticks=[], yticks=[])
figure.savefig("bubble_chart.png")
