"""Loading the kernels that keep a list of candidates, so that a game does not freeze when it first needs one."""

from functools import cache

import numpy as np

from jostle._containers.shapes import Box
from jostle._geometry import OPEN
from jostle._live.amending import amended
from jostle._live.candidates import no_candidates
from jostle._live.carrying import carry_forces
from jostle._live.kinds import kinds_among, kinds_by_slot, still_fit
from jostle._live.renumbering import renumbered
from jostle._live.state import Layers, Rules
from jostle._live.sweeps import Room
from jostle._live.workspace import new_loaded
from jostle._neighbours.grid import build_grid, joined


@cache
def rehearse() -> None:
    """With a world of one circle."""
    listed = renumbered(no_candidates(), np.arange(0), np.arange(1))[0]
    carry_forces(listed.pairs, listed.zoning, listed.slot_of, listed.pairs)

    layers = Layers(*np.ones((2, 1), np.uint32))
    kinds_by_slot(kinds_among(layers).repeat(2, axis=0), layers, listed.pairs.order)
    still_fit(listed.kinds, layers, listed.pairs.order, listed.berths)

    grid = joined([build_grid(np.ones((1, 2)), np.ones(1))], [np.arange(1)])
    loaded, listed = new_loaded(1), listed._replace(grid=grid)
    loaded.bodies[0], loaded.sweeps[0] = 1, 1
    rules, room = Rules(1.0, OPEN, 1.0, 0.0, OPEN, 1.0), Room(0.0, 0.0, 0.0)
    amended(listed, loaded, np.ones(1, np.bool_), Box(0, 0, 2, 2).walls, rules, room, 1)
