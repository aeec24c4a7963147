"""jostle among threads, processes, signals and read-only folders."""

import gc
import multiprocessing
import os
import pickle
import runpy
import signal
import subprocess
import sys
import textwrap
import threading
import weakref
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numba
import numpy as np
import pytest

import jostle
from jostle._threads import run_all

XY = np.random.default_rng(0).uniform(0, 400, (30_000, 2))  # enough to use the pool


def python(code, **environment):
    command = [sys.executable, "-c", textwrap.dedent(code)]
    return subprocess.check_output(command, env={**os.environ, **environment}, text=True, timeout=300)


def test_threads_can_call_at_once():
    with ThreadPoolExecutor(4) as pool:
        layouts = list(pool.map(jostle.separate, [XY] * 4, [1] * 4))
    assert all(np.array_equal(layout.xy, jostle.separate(XY, 1).xy) for layout in layouts)


def test_threads_can_be_the_first_to_use_each_name():
    code = """
        from concurrent.futures import ThreadPoolExecutor
        import jostle
        xy = [(0, 0), (1, 0)]
        calls = [
            lambda: jostle.separate(xy, 1).xy,
            lambda: jostle.separate(xy, 1, along="x").xy,
            lambda: jostle.pack(1, n=2, within=jostle.Box(0, 0, 3, 3), shrink=True).xy,
            lambda: jostle.push(xy, 1),
            lambda: jostle.graph.separate(dict(enumerate(xy)), 1),
            lambda: jostle.World().add(xy, 1),
        ]
        with ThreadPoolExecutor(2 * len(calls)) as pool:
            print(*pool.map(lambda call: len(call()), 2 * calls))
    """
    assert python(code).split() == ["2"] * 12


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_child_process_gets_the_same_bits(method):
    expected = jostle.separate(XY, 1)
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        assert np.array_equal(pool.submit(jostle.separate, XY, 1).result(timeout=120).xy, expected.xy)


def test_containers_pickle():
    polygon = jostle.Polygon([(0, 0), (9, 0), (9, 9), (0, 9)], [[(4, 4), (5, 4), (5, 5)]])
    for within in (polygon, jostle.Box(0, 0, 9, 9), jostle.Disk((0, 0), 5), jostle.Periodic(9, 9)):
        copy = pickle.loads(pickle.dumps(within))
        assert np.array_equal(jostle.pack(1, n=8, within=copy).xy, jostle.pack(1, n=8, within=within).xy)


def test_layouts_run_on_a_dask_cluster():
    from dask.distributed import Client

    ensemble = runpy.run_path(Path(__file__).parents[1] / "examples" / "dask_ensemble.py")
    with Client(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as client:
        for seed, layout in enumerate(ensemble["packings"](client, 3)):
            assert np.array_equal(layout.xy, jostle.pack(ensemble["RADII"], within=ensemble["BOX"], seed=seed).xy)
        assert np.array_equal(client.submit(jostle.separate, XY, 1).result().xy, jostle.separate(XY, 1).xy)
        with pytest.raises(jostle.DoesNotFit) as caught:
            client.submit(jostle.pack, 1, n=50, within=jostle.Box(0, 0, 5, 5)).result()
        assert len(caught.value.layout) == 50


def test_it_works_with_nowhere_to_cache():
    code = """
        import tempfile
        def refuse(*args, **keywords): raise PermissionError
        tempfile.TemporaryFile = refuse  # how Numba tests each folder
        import jostle
        from jostle._neighbours.pairs import scan
        print(len(jostle.overlaps([(0, 0), (1, 0)], 1)), scan.stats.cache_path)
    """
    assert python(code).split() == ["1", "None"]


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs POSIX timers")
def test_an_interrupt_stops_a_call_and_spoils_nothing():
    code = """
        import signal, numpy as np, jostle
        xy = np.random.default_rng(0).uniform(0, 400, (30_000, 2))
        before = jostle.separate(xy, 1).xy
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        try:
            jostle.separate(np.zeros((500_000, 2)), 1, progress=lambda _: signal.setitimer(signal.ITIMER_REAL, 0.001))
        except KeyboardInterrupt:
            print(np.array_equal(jostle.separate(xy, 1).xy, before))
    """
    assert python(code).split() == ["True"]


def test_a_long_call_reports_on_the_callers_thread_and_ends_if_that_raises():
    heard = []

    def progress(done):
        heard.append(threading.current_thread())
        if len(heard) == 3:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        jostle.separate(np.zeros((200_000, 2)), 1, progress=progress)
    assert heard == [threading.current_thread()] * 3
    for worker in [thread for thread in threading.enumerate() if thread.name == "jostle"]:
        worker.join(60)
        assert not worker.is_alive()


def test_a_cache_that_names_a_type_which_is_gone_is_replaced(tmp_path):
    code = "from jostle._circles import points; print(len(points('xy', [(0, 0)])))"
    python(code, NUMBA_CACHE_DIR=str(tmp_path))
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(pickle.dumps(numba.__version__) + b"cjostle._circles\nGone\n.")
    assert python(code, NUMBA_CACHE_DIR=str(tmp_path)).split() == ["1"]
    assert b"Gone" not in index.read_bytes()


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs POSIX timers")
@pytest.mark.parametrize("count", [400, 25_000])
def test_an_interrupt_at_any_moment_arrives_as_itself(count):
    code = f"""
        import gc, signal, time, numpy as np, jostle
        random, side = np.random.default_rng(0), 2.5 * {count}**0.5
        xy, box = random.uniform(0, side, ({count}, 2)), jostle.Box(0, 0, side, side)
        world = jostle.World(box)
        world.add(xy, 1)
        calls = [
            lambda: jostle.overlaps(xy, 1),
            lambda: jostle.push(xy, 1, within=box),
            lambda: jostle.separate(xy, 1, within=box),
            lambda: (world.remove(world.add((9, 9), 1)), world.step(0.01), world.contacts.began),
        ]
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        for call in calls:
            call(), call(), gc.collect()  # Python drops an exception that is raised in a finaliser
            for delay in random.uniform(1e-5, 2e-3, 200):
                try:
                    signal.setitimer(signal.ITIMER_REAL, delay)
                    while signal.getitimer(signal.ITIMER_REAL)[0]:
                        call()
                    time.sleep(1)  # the signal may still be on its way
                except KeyboardInterrupt:
                    print("heard")
    """
    assert python(code).split() == ["heard"] * 800


def test_an_error_on_another_thread_does_not_hide_an_interrupt(monkeypatch):
    monkeypatch.setenv("JOSTLE_THREADS", "2")
    both = threading.Barrier(2, timeout=60)

    def fail(_):
        both.wait()
        raise KeyboardInterrupt if threading.current_thread() is threading.main_thread() else MemoryError

    with pytest.raises(KeyboardInterrupt):
        run_all(fail, range(2))


def test_errors_on_two_threads_leave_no_arrays_for_the_garbage_collector(monkeypatch):
    monkeypatch.setenv("JOSTLE_THREADS", "2")
    both, arrays = threading.Barrier(2, timeout=60), []

    def fail(_):
        arrays.append(weakref.ref(array := np.empty(1)))
        both.wait()
        raise ValueError(len(array))

    gc.disable()
    try:
        with suppress(ValueError):
            run_all(fail, range(2))
        assert [array() for array in arrays] == [None, None]
    finally:
        gc.enable()


def test_help_works_without_the_extras():
    code = """
        import inspect, pydoc, sys
        sys.modules.update(dict.fromkeys(["geopandas", "matplotlib", "pygame", "pyproj", "shapely"]))
        import jostle
        print(*map(pydoc.render_doc, [jostle, jostle.geo, jostle.graph]), inspect.signature(jostle.geo.dorling))
    """
    text = python(code)
    assert all(name in text for name in ("separate", "World", "dorling"))
