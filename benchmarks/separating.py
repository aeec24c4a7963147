"""`separate` beside pymunk: time and movement, at both efforts."""

from functools import partial

import jostle
from benchmarks.peers import pymunk_separate
from benchmarks.report import check_apart, geometric_mean, movement, print_table, shown, timed, times
from benchmarks.scenes import STILL, real_files, still


def _ours(xy, r, effort, mass=None):
    work = partial(jostle.separate, xy, r, effort=effort, mass=mass)
    layout, seconds = timed(work, budget=0.5, fewest=2)  # one may compile
    check_apart(layout.xy, r)
    return seconds, movement(xy, layout.xy, r, mass)


def _theirs(xy, r, fast, mass=None):
    runs = [pymunk_separate(xy, r, fast, mass) for _ in range(5 if len(r) < 400 else 1)]
    return min(seconds for _, seconds in runs), movement(xy, runs[0][0], r, mass)


def _table(title, rows):
    """Each row is a name, a count, and (seconds, movement) for jostle and for the peer."""
    cells = [
        (name, f"{n:,}", shown(ours), shown(theirs), times(theirs / ours), f"{moved:.3f}", f"{moved / peer_moved:.3f}")
        for name, n, (ours, moved), (theirs, peer_moved) in rows
    ]
    speed = geometric_mean([theirs[0] / ours[0] for *_, ours, theirs in rows])
    ratio = geometric_mean([ours[1] / theirs[1] for *_, ours, theirs in rows])
    heads = "input", "circles", "jostle", "pymunk", "faster by", "movement", "of pymunk's"
    print_table(title, heads, [*cells, ("geometric mean", "", "", "", times(speed), "", f"{ratio:.3f}")])


def main(seed, data):
    inputs = [file for file in real_files(data) if len(file[2]) <= 5000]
    inputs += [(kind, *still(kind, n, seed)) for n in (1000, 10_000) for kind in STILL]
    jostle.separate(*still("heavytail", 1000), effort="best")
    fast, best = [], []
    for name, xy, r in inputs:
        peer = _theirs(xy, r, fast=True)
        fast.append((name, len(r), _ours(xy, r, "fast"), peer))
        if len(r) < 10_000 or name == "sparse":  # the others take it minutes
            peer = min(peer, _theirs(xy, r, fast=False), key=lambda run: run[1])
        best.append((name, len(r), _ours(xy, r, "best"), peer))
    _table("`separate` against pymunk at its fastest", fast)
    _table('`effort="best"` against whichever pymunk setting moves less', best)
    smaller = [each for each in inputs if len(each[2]) <= 5000]
    equal = [(name, len(r), _ours(xy, r, "fast", 1), _theirs(xy, r, True, 1)) for name, xy, r in smaller]
    _table("`mass=1` against pymunk at its fastest", equal)
