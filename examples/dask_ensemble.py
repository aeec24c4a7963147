"""Many random packings at once, on Dask. Give `Client` a scheduler's address to use a cluster."""

import numpy as np
from dask.distributed import Client

import jostle

RADII = np.repeat([1.0, 1.4], 500)
BOX = jostle.Periodic(78, 78)


def packings(client, count):
    return client.gather([client.submit(jostle.pack, RADII, within=BOX, seed=seed) for seed in range(count)])


if __name__ == "__main__":
    with Client(host="127.0.0.1", dashboard_address=None) as client:
        near = [len(jostle.overlaps(layout.xy, RADII, gap=0.05, within=BOX)) for layout in packings(client, 16)]
    print(f"near contacts per circle: {2 * np.mean(near) / len(RADII):.2f} ± {2 * np.std(near) / len(RADII):.2f}")
