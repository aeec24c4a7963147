"""The pictures of docs/how-it-works.md.

Writes rule.png
Writes two_scales.png
"""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.collections import EllipseCollection

import jostle


def draw(ax, xy, r, title, **style):
    width = np.broadcast_to(2 * np.asarray(r), len(xy))
    ax.add_collection(
        EllipseCollection(width, width, 0, units="xy", offsets=xy, offset_transform=ax.transData, **style)
    )
    ax.set(aspect="equal", title=title)
    ax.axis("off")


def rule():
    figure, axes = plt.subplots(1, 2, figsize=(8, 2.9), layout="constrained")
    home, r = np.array([(0, 0), (1.2, 0.4)]), [1.2, 0.7]
    for ax, mass, title in zip(axes, (1, None), ("equal mass", "mass by area"), strict=True):
        parted = jostle.push(home, r, mass=mass)
        draw(ax, home, r, title, facecolor="none", edgecolor="grey", linestyle="--")
        draw(ax, parted, r, title, facecolor="#2a9d8f55", edgecolor="#2a9d8f")
        ax.quiver(*home.T, *(parted - home).T, angles="xy", scale_units="xy", scale=1, width=0.006)
        ax.set(xlim=(-1.7, 2.6), ylim=(-1.4, 1.4))
    figure.savefig("rule.png", dpi=90)


def two_scales():
    home = np.random.default_rng(0).normal(0, (9, 5), (700, 2))
    figure, axes = plt.subplots(1, 3, figsize=(10, 3.2), layout="constrained")
    steps = {"at home": home, "after 10 passes of the rule": jostle.push(home, 1, passes=10)}
    steps["separated"] = jostle.separate(home, 1).xy
    for ax, (title, xy) in zip(axes, steps.items(), strict=True):
        colours = np.full(len(xy), "#2a9d8f")
        colours[jostle.overlaps(xy, 1).pairs] = "#e76f51"
        draw(ax, xy, 1, title, facecolor=colours, alpha=0.6)
        ax.set(xlim=(-36, 36), ylim=(-29, 29))
    figure.savefig("two_scales.png", dpi=90)


rule()
two_scales()
