"""The command as a process: what it loads, and how it ends when the disk or the memory fills, or a signal comes."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE

import numba
import polars as pl
import pytest
import xlsxwriter

from jostle._cli.feedback import working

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
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs nameless files and a limit on address space")
HEAR = "signal.signal(signal.SIGINT, signal.default_int_handler)"  # a background job starts with it ignored
NAMED_FILES = "vars(os).pop('O_TMPFILE', None)"  # as on other systems
ROOM_FOR_SMALL_WORK = """
os.environ.update(POLARS_MAX_THREADS="2", OPENBLAS_NUM_THREADS="1")
import resource, jostle._cli.checking
loaded = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (loaded + 700_000_000,) * 2)
"""


def command_line(prelude, *arguments):
    program = f"import os, signal, sys\n{prelude}\nfrom jostle._cli import main\nsys.exit(main())"
    return [sys.executable, "-c", program, *arguments]


@pytest.fixture
def process(jostle):
    """Run the command in a new interpreter, after a `prelude` of Python. The kernels are compiled already."""
    jostle("separate", "in.csv", table=CROWD)

    def run(prelude, *arguments):
        return subprocess.run(command_line(prelude, *arguments), capture_output=True, text=True, timeout=300)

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


def test_a_run_that_compiles_says_so_once(capsys):
    with working("testing"):
        for value in (1, 1.5):
            numba.njit(lambda number: number)(value)
    assert capsys.readouterr().err.count("compiling") == 1


@posix_only
@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet", "geojson", "png", "svg", "pdf"])
def test_a_full_disk_leaves_the_old_file_whole(jostle, kind):
    import resource

    line = ["separate", "in.csv", "--plot" if kind in ("png", "svg", "pdf") else "-o", name := f"old.{kind}"]
    jostle(*line, table="".join(CROWD.splitlines(True)[:200]))  # so that nothing but the output is left to write
    Path(name).write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        run = jostle(*line)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert run.code == 2 and run.error.startswith(f"jostle: {name}: not written") and run.error.count("\n") == 1
    assert Path(name).read_text() == "old" and sorted(os.listdir()) == ["in.csv", name]


@posix_only
@pytest.mark.parametrize(
    ("name", "code", "prelude"),
    [("SIGINT", 130, NAMED_FILES), ("SIGTERM", 143, NAMED_FILES), pytest.param("SIGKILL", -9, "", marks=linux_only)],
)
def test_a_signal_during_the_write_leaves_the_old_file_whole_and_no_other(process, name, code, prelude):
    Path("old.csv").write_text("old")
    stop = f"os.fsync = lambda _: signal.raise_signal(signal.{name})"
    run = process(f"{HEAR}; {stop}; {prelude}", "separate", "in.csv", "-o", "old.csv")
    assert (run.returncode, run.stderr) == (code, "jostle: stopped\n" if name == "SIGINT" else "")
    assert Path("old.csv").read_text() == "old" and sorted(os.listdir()) == ["in.csv", "old.csv"]


@posix_only
def test_ctrl_c_after_a_progress_bar_says_one_line(process):
    stop = "os.fsync = lambda _: signal.raise_signal(signal.SIGINT)"
    Path("in.csv").write_text(CROWD)
    prelude = f"{HEAR}; {stop}; import jostle._cli.feedback as feedback; feedback._PATIENCE = 0"
    assert process(prelude, "separate", "in.csv", "-o", "out.csv").stderr == "jostle: stopped\n"


@posix_only
def test_ctrl_c_does_not_wait_for_a_library_call_to_return(jostle):
    endless = "print(flush=True) or hashlib.pbkdf2_hmac('sha512', b'', b'', 2**31 - 1, 6400)"
    prelude = f"import hashlib, polars; {HEAR}; polars.read_csv = lambda *_, **__: {endless}"
    Path("in.csv").write_text(CROWD)
    with subprocess.Popen(command_line(prelude, "check", "in.csv"), stdout=PIPE, stderr=PIPE) as run:
        run.stdout.readline()
        run.send_signal(signal.SIGINT)
        try:
            assert (run.communicate(timeout=60)[1], run.returncode) == (b"jostle: stopped\n", 130)
        finally:
            run.kill()


@posix_only
def test_ctrl_c_unwinds_the_sandbox_so_that_it_can_save(process):
    show = "lambda *_: atexit.register(print, 'unwound') and signal.raise_signal(signal.SIGINT)"
    run = process(f"{HEAR}; import atexit, jostle._sandbox.window as w; w.show = {show}", "play", "pair")
    assert run.returncode == 130 and run.stdout.endswith("unwound\n")


@linux_only
@pytest.mark.parametrize("line", ["pack --radius 1 --n 100000000 --within box:0,0,1e6,1e6", "check huge.parquet"])
def test_more_than_memory_holds_is_refused_in_one_line(process, line):
    pl.DataFrame({name: pl.zeros(10**7, pl.Int8, eager=True) for name in "xyr"}).write_parquet("huge.parquet")
    run = process(ROOM_FOR_SMALL_WORK, *line.split())
    assert (run.returncode, run.stderr) == (2, "jostle: there is not enough memory for this many circles\n")


@linux_only
def test_a_workbook_with_a_huge_empty_range_needs_little_memory(process):
    with xlsxwriter.Workbook("in.xlsx") as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.write_row(0, 0, "xyr")
        for row in range(1, 100):
            sheet.write_row(row, 0, (3 * row, 0, 1))
            sheet.write_blank(row, 16_383, None, bold)
        sheet.write_blank(1_048_575, 16_383, None, bold)
    assert process(ROOM_FOR_SMALL_WORK, "check", "in.xlsx").stdout == "no overlaps among 99 circles\n"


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
    with subprocess.Popen(line, stdout=PIPE, stderr=PIPE) as run:
        run.stdout.readline()
        run.stdout.close()
        assert (run.stderr.read(), run.wait()) == (b"", 128 + signal.SIGPIPE)


def test_long_work_shows_a_bar_on_a_terminal(process):
    prelude = "sys.stderr.isatty = lambda: True; from jostle._cli import feedback; feedback._PATIENCE = 0"
    assert "separating:   0%|" in process(prelude, "separate", "in.csv").stderr
