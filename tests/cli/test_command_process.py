"""The command as a process: what it loads, and how it ends when the disk fills or a signal comes."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

EXTRAS = [
    "geopandas",
    "matplotlib",
    "openpyxl",
    "pandas",
    "PIL",
    "pyarrow",
    "pygame",
    "pyproj",
    "scipy",
    "shapely",
    "xlsxwriter",
]
CROWD = "x,y,r\n" + "".join(f"{n % 70},{n // 70},0.6\n" for n in range(5000))
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


@pytest.fixture
def process(jostle):
    """Run the command in a new interpreter, after a `prelude` of Python. The kernels are compiled already."""
    jostle("separate", "in.csv", table=CROWD)

    def run(prelude, *arguments):
        program = f"import os, signal, sys\n{prelude}\nfrom jostle._cli import main\nsys.exit(main())"
        return subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True, timeout=300)

    return run


def without(modules):
    return f"sys.modules.update(dict.fromkeys({modules}))"


def test_the_package_runs_as_a_module():
    run = subprocess.run([sys.executable, "-m", "jostle", "--version"], capture_output=True, text=True)
    assert run.stdout.startswith("jostle ")


def test_help_loads_nothing_heavy(process):
    run = process(without([*EXTRAS, "numba", "numpy", "polars"]), "--help")
    assert run.returncode == 0 and "separate" in run.stdout


def test_a_csv_needs_no_extra_and_a_warm_run_prints_only_the_summary(process):
    run = process(without(EXTRAS), "separate", "in.csv")
    assert run.stdout.count("\n") == 5001 and run.stderr.startswith("5,000 circles") and run.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("options", "extra"), [("--plot a.png", "plot"), ("-o a.xlsx", "excel"), ("--crs 3857", "geo")]
)
def test_a_missing_extra_gives_its_pip_line(process, options, extra):
    run = process(without(EXTRAS), "separate", "in.csv", *options.split())
    assert run.returncode == 2 and f'pip install "jostle[{extra}]"' in run.stderr


def test_a_first_run_says_that_it_is_compiling(process):
    run = process("os.environ['NUMBA_CACHE_DIR'] = 'empty'", "check", "--points", "0,0,1 5,0,1")
    assert run.returncode == 0 and run.stderr.count("compiling") == 1


@posix_only
@pytest.mark.parametrize("name", ["old.csv", "old.xlsx", "old.parquet", "old.geojson", "old.png"])
def test_a_full_disk_leaves_the_old_file_whole(process, name):
    Path(name).write_text("old")
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))"
    run = process(full, "separate", "in.csv", "--plot" if name.endswith("png") else "-o", name)
    assert run.returncode == 2 and run.stderr.startswith(f"jostle: {name}: not written") and run.stderr.count("\n") == 1
    assert Path(name).read_text() == "old" and sorted(os.listdir()) == ["in.csv", name]


@posix_only
@pytest.mark.parametrize(("name", "code"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_a_signal_during_the_write_leaves_the_old_file_whole(process, name, code):
    Path("old.csv").write_text("old")
    hear = "signal.signal(signal.SIGINT, signal.default_int_handler)"  # a background job starts with it ignored
    run = process(
        f"{hear}; os.fsync = lambda _: signal.raise_signal(signal.{name})", "separate", "in.csv", "-o", "old.csv"
    )
    assert run.returncode == code and "Traceback" not in run.stderr
    assert Path("old.csv").read_text() == "old"
    assert name == "SIGKILL" or sorted(os.listdir()) == ["in.csv", "old.csv"]


@posix_only
def test_a_replaced_file_keeps_its_link_and_its_permissions(jostle):
    Path("private.csv").touch(0o600)
    Path("link.csv").symlink_to("private.csv")
    jostle("separate", "--points", "0,0,1", "-o", "link.csv")
    assert Path("link.csv").is_symlink() and Path("private.csv").read_text().startswith("x,y,r")
    assert Path("private.csv").stat().st_mode & 0o777 == 0o600


@posix_only
def test_a_closed_pipe_is_no_error_message(process):
    line = [sys.executable, "-m", "jostle", "separate", "in.csv"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdout.readline()
        run.stdout.close()
        assert (run.stderr.read(), run.wait()) == (b"", 128 + signal.SIGPIPE)


def test_long_work_shows_a_bar_on_a_terminal(process):
    prelude = "sys.stderr.isatty = lambda: True; from jostle._cli import feedback; feedback._PATIENCE = 0"
    assert "separating:   0%|" in process(prelude, "separate", "in.csv").stderr
