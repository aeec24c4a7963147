"""Seat large circles that pins have caught, before smaller ones count.

Afterwards such a circle would need a hole that is clear of those too, and would find none inside the crowd.
"""

import numpy as np

from jostle._layout.crowd import Crowd
from jostle._layout.holes import Search
from jostle._layout.scouting import house, scout
from jostle._layout.stages import Stage

_NUDGE = Search(1, 1, 1.0, False)
_BUDGET = 2  # probes for each circle of the whole crowd
_FEWEST, _MOST = 60, 400  # probes for one circle; the largest come first, and the rest are left to pushes
_STRIDE = 0.3  # radii; the holes that hold a large circle are few and tight
_REACH = 6.0  # the second half of a search widens it some e ** (_REACH / 2) times


def seat(crowd: Crowd, pins: int, stage: Stage) -> None:
    """Move those of a stage that no nudge frees from the first `pins` rows to holes among the rows so far."""
    part, own = crowd.part(slice(stage.stop)), np.arange(stage.start, stage.stop)
    caught = own[~scout(part.at(part.xy), part.board(rows=np.arange(pins)), own, _NUDGE)[0]]
    if len(caught):
        budget = _BUDGET * len(crowd.r)
        probes = min(max(budget // len(caught), _FEWEST), _MOST)
        caught = caught[np.argsort(-crowd.r[caught], kind="stable")[: budget // probes + 1]]
        board = part.board(rows=np.delete(np.arange(stage.stop), caught))
        house(part, board, board, caught, Search(probes // 2, probes, 1 + _REACH / probes, True, stride=_STRIDE))
