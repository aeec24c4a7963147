"""How random a packing is, at cover 0.6. Writes pair_correlation.png"""

import matplotlib.pyplot as plt
import numpy as np

import jostle

COUNT, COVER, REACH, PIXELS = 50_000, 0.6, 16, 2048

side = np.sqrt(np.pi * COUNT / COVER)
box = jostle.Periodic(side, side)
xy = jostle.pack(1, n=COUNT, within=box).xy

distances = REACH - jostle.overlaps(xy, REACH / 2, within=box).depth
pairs, edges = np.histogram(distances, bins=160, range=(0, REACH))
correlation = pairs / (COUNT**2 / 2 * np.pi * np.diff(edges**2) / side**2)

counts = np.histogram2d(*xy.T, bins=PIXELS, range=[(0, side)] * 2)[0]
structure = np.fft.fftshift(np.abs(np.fft.fft2(counts - counts.mean())) ** 2 / COUNT)
middle = slice(PIXELS // 4, 3 * PIXELS // 4)  # farther out, the pixels themselves would show
smoothed, highest = structure[middle, middle].reshape(128, 8, 128, 8).mean(axis=(1, 3)), np.pi * PIXELS / 2 / side

figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.6), width_ratios=(3, 2), layout="constrained")
left.stairs(correlation, edges)
left.axhline(1, color="grey", linewidth=0.5)
left.set(xlabel="distance, in radii", ylabel="g(r)", ylim=(0, 3), xlim=(0, REACH), title="Pair correlation")
left.annotate(f"{correlation.max():.0f} at contact", (2.3, 2.8))
figure.colorbar(right.imshow(smoothed, extent=(-highest, highest) * 2, cmap="magma"), shrink=0.8)
right.set(xlabel="wave number, per radius", title="Structure factor")
figure.savefig("pair_correlation.png", dpi=90)
