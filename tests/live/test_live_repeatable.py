import copy
import multiprocessing
import pickle
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from live_oracle import DT, pit, run

from jostle import Polygon


def busy_world(count=3000):
    """One that uses every stage of a step, and is large enough for threads to share."""
    world = pit(count, 200, friction=0.3, restitution=0.3)
    world.within = Polygon([(0, 0), (100, -9), (200, 0), (200, 999), (0, 999)])
    world.pinned[::97] = True
    world.drag(5, (50, 9))
    return world


def fate(world):
    for step in range(30):
        world.remove(world.ids[10 + step])
        world.add((100 + step, 120), 1)
        run(world, 1 + step % 2)
    return world.xy.tobytes(), world.velocity.tobytes(), world.contacts.began.tobytes(), world.ids.tobytes()


def read_only_copy(world):
    buffers = []
    data = pickle.dumps(world, 5, buffer_callback=buffers.append)
    return pickle.loads(data, buffers=[bytes(buffer) for buffer in buffers])


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda w: pickle.loads(pickle.dumps(w)), read_only_copy]
)
@pytest.mark.parametrize("just_removed", [False, True])
def test_a_copy_continues_bit_for_bit(duplicate, just_removed):
    world = run(busy_world(500), 30)
    world.remove([77] * just_removed)
    twin = duplicate(world)
    assert twin.contacts.began.tolist() == world.contacts.began.tolist()
    assert fate(twin) == fate(world)


@pytest.mark.parametrize("count", [3000, 33_000])
def test_the_thread_count_changes_no_bit(monkeypatch, count):
    fates = set()
    for threads in "1", "2", "5":
        monkeypatch.setenv("JOSTLE_THREADS", threads)
        world = pit(count, count / 10, friction=0.3, restitution=0.2)
        world.pinned[::501], world.mass[::300] = True, 500
        fates.add(run(world, 30).xy.tobytes())
        assert len(world.contacts) > count / 2
    assert len(fates) == 1


def test_worlds_step_on_several_threads_at_once():
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(fate, [busy_world() for _ in range(3)]))) == 1


def test_threads_may_share_one_world():
    world = pit(300, 40)

    def play(_):
        for _ in range(100):
            id = world.add((20, 60), 1)
            world.step(DT)
            assert id in world.near((20, 60), 50)
            world.remove(id)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(play, range(3)))
    assert world.ids.tolist() == list(range(300))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods())))
def test_a_world_continues_in_a_child_process(method):
    world = run(busy_world(), 30)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(fate, [world]).get(timeout=120) == fate(world)


class Interrupter:
    """Raises KeyboardInterrupt at one of the places where Ctrl-C could: as a function begins, or as C code returns."""

    def __init__(self, place):
        self.left = place

    def __call__(self, frame, event, _):
        self.left -= event in ("call", "c_return") and "jostle._live" in frame.f_globals.get("__name__", "")
        if self.left < 0:
            raise KeyboardInterrupt


def state_of(world):
    arrays = world.ids, world.xy, world.velocity, world.contacts.began, world.contacts.impulse
    return [array.tobytes() for array in arrays]


@pytest.mark.parametrize(
    ("call", "stride"),
    [(lambda w: w.step(DT), 7), (lambda w: w.add((9, 50), 1), 2), (lambda w: w.remove([5, 6]), 1)],
    ids=["step", "add", "remove"],
)
def test_ctrl_c_leaves_a_call_done_or_not_begun(call, stride):
    start = run(busy_world(100), 20)
    start.drag(5, start.xy[5] + 0.3)
    call(finished := copy.copy(start))
    outcomes, world = [state_of(start), state_of(finished)], copy.copy(start)
    sys.setprofile(counter := Interrupter(10**6))
    call(world)
    sys.setprofile(None)
    places, seen = 10**6 - counter.left, set()
    for place in {*range(0, places - 12, stride), *range(places - 12, places)}:
        world = copy.copy(start)
        with pytest.raises(KeyboardInterrupt):
            sys.setprofile(Interrupter(place))
            call(world)
        seen.add(outcomes.index(state_of(world)))
        assert np.abs(run(world, 1).xy[:4] - finished.xy[:4]).max() < 0.5
    assert 0 in seen


def test_memory_is_small_and_flat_under_adds_and_removes():
    run(pit(10, 40), 60)
    tracemalloc.start()
    world, held = pit(3000, 200), []
    for step in range(400):
        world.remove(world.ids[:2])
        world.add([(50 + step % 50 * 2, 70), (20 + step % 5 * 3, 70)], 1)
        world.step(DT)
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert np.median(held[-100:]) < min(1000 * 3000, 1.1 * np.median(held[100:200]))
