"""How far each contact may close, when moving and when placing, and how strained the contacts are."""

from jostle._jit import inline, subroutine, uint64
from jostle._live.choosing import hemmed_in
from jostle._live.solver import (
    CLOSING,
    CONTACT_ROWS,
    FAR,
    FIRST,
    FRICTION,
    FRICTION_ROWS,
    GAP,
    GRIP,
    LINK_ROWS,
    PUSH,
    SECOND,
    SLACK,
    SLIP,
    Batches,
)
from jostle._live.state import STILL, Scene
from jostle._types import Floats, Ints
from jostle._vectors import (
    Block,
    Lanes,
    gather_quads,
    larger,
    load_row,
    singles,
    smaller,
    store_row,
    transposed,
    unpacked,
    where,
)

# In radii of the smaller circle. A contact that bears a load is left alone while it is between _SLOP deep and
# _BAND open: correcting it would shift the load, and the pile would never come to rest.
_SLOP = 0.04
_BAND = 0.1
_STIR = 0.2  # circles in motion have no rest to lose, so the slop shrinks by this share of their travel
_BITE = 0.25  # in a crowd, the most overlap removed in a step, in radii of the larger circle; more would scramble it
_CLEAR = 0.001  # circles that stand still are placed this far apart, so that rounding leaves no overlap

# Hard, smooth discs are only just stable, and a pile of them goes on slipping here and there for minutes. A wide
# one also sways on a smooth floor. A trace of friction on circles that are all but at rest ends both.
_TACK = 0.01  # its coefficient
_CREEP = 0.3  # slops a step: the fastest slip that it resists

# Sums over the contacts that bear a load, then maxima. SUNK and WORST are depths beyond the slop, in radii, and
# PUSHES and SQUARES are in radii too. EXCESS and DEEPEST are the largest errors of the two problems, in the unit.
LOADED, GRIPS, SUNK, PUSHES, SQUARES, EXCESS, DEEPEST, WORST, STRAINS = range(9)


@subroutine
def list_allowances(scene: Scene, start: int, stop: int, unit: float, taken: Ints, batches: Batches) -> None:
    """Write each slot's radius, slop, clearance and bite into `motion`, which is free until the solver starts."""
    (kick_x, kick_y), dt, table, scale = scene.rules.kick, scene.rules.dt, batches.motion, 1 / unit
    for slot in range(uint64(start), uint64(stop)):
        body = scene.bodies[slot]
        travel = (abs(body.vx - kick_x) + abs(body.vy - kick_y)) * dt
        still = (abs(body.vx) + abs(body.vy)) * dt < STILL * body.r
        table[slot, 0], table[slot, 1] = body.r * scale, max(_SLOP * body.r - _STIR * travel, 0.0) * scale
        table[slot, 2] = still * _CLEAR * body.r * scale
        table[slot, 3] = -_BITE * body.r * scale if hemmed_in(taken, slot) else -FAR
        if body.weight == 0:  # nothing may sink into a wall or a pin
            table[slot, 0], table[slot, 1], table[slot, 2], table[slot, 3] = FAR, 0.0, FAR, -FAR


@inline
def _allowances(batches: Batches, batch: int) -> tuple[Block, Lanes]:
    """For each contact: the smaller of its circles' values, and the fastest slip that is tacky."""
    a = gather_quads(batches.motion, batches.links, batch * LINK_ROWS + FIRST)
    b = gather_quads(batches.motion, batches.links, batch * LINK_ROWS + SECOND)
    least = transposed((smaller(a[0], b[0]), smaller(a[1], b[1]), smaller(a[2], b[2]), smaller(a[3], b[3])))
    r, slop, _, bite = transposed((larger(a[0], b[0]), larger(a[1], b[1]), larger(a[2], b[2]), larger(a[3], b[3])))
    on_fixed = where(singles(-FAR) < bite, slop, singles(0))  # a lone ball slides freely
    return least, singles(_CREEP) * where(r < singles(FAR), least[1], on_fixed)


@inline
def _prepare_friction(frictions: Floats, row: int, push: Lanes, creep: Lanes, rough: bool) -> Lanes:
    """Returns the most grip that each contact's push allows."""
    zero, slip = singles(0), load_row(frictions, row + SLIP)
    friction = where(slip * slip < creep * creep, singles(_TACK), zero)
    if rough:
        friction = larger(friction, load_row(frictions, row + FRICTION))
    store_row(frictions, row + FRICTION, friction)
    store_row(frictions, row + GRIP, where(zero < friction * push, load_row(frictions, row + GRIP), zero))
    store_row(frictions, row + GRIP + 1, zero)
    return friction * push


@subroutine
def prepare(batches: Batches, start: int, stop: int, rough: bool, strains: Floats) -> None:
    """Turn each contact's gap into the slack of both problems, and fill `strains`."""
    contacts, one = batches.contacts, singles(1)
    zero = loaded = grips = sunk = pushes = squares = excess = deepest = worst = singles(0)
    for batch in range(start, stop):
        row, ((r, slop, clear, bite), creep) = batch * CONTACT_ROWS, _allowances(batches, batch)
        gap, closing = smaller(load_row(contacts, row + GAP), singles(FAR)), load_row(contacts, row + CLOSING)
        push = where(gap < singles(_BAND) * r, load_row(contacts, row + PUSH), zero)
        push = where(push < singles(FAR), push, zero)
        moving = where(zero < push, zero, larger(gap, zero))
        placing = where(gap < zero, gap - clear, larger(gap - clear, zero))
        placing = where(zero < push, smaller(gap + slop, zero), placing)
        placing = larger(placing, bite)
        store_row(contacts, row + SLACK, moving - closing)
        store_row(contacts, row + SLACK + 1, placing - closing)
        for problem in range(2):
            store_row(contacts, row + PUSH + 2 * problem, push)
            store_row(contacts, row + PUSH + 2 * problem + 1, zero)
        grips = larger(grips, _prepare_friction(batches.frictions, batch * FRICTION_ROWS, push, creep, rough))

        bearing = where(zero < push, one, zero)
        depth, burden = (zero - placing) * (bearing / r), smaller(push * (bearing / r), singles(1e6))
        loaded, sunk, pushes, squares = loaded + bearing, sunk + depth, pushes + burden, squares + burden * burden
        excess, deepest, worst = larger(excess, closing - moving), larger(deepest, zero - placing), larger(worst, depth)
    for k, lanes in enumerate((loaded, grips, sunk, pushes, squares, excess, deepest, worst)):
        strains[k] = 0.0
        for value in unpacked(lanes):
            strains[k] = strains[k] + value if k < EXCESS else max(strains[k], value)
