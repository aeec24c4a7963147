"""The `jostle` command. Nothing heavy is imported until a subcommand runs, so that `--help` is quick."""

import gc
import os
import re
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from jostle._cli.options import build_parser
from jostle._collector import uncollected

_BAD_INPUT = 2
_SIGNALLED = 128  # plus the signal's number, as shells report it
_SIGPIPE = 13


def _one_line(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return "there is not enough memory for this many circles"
    message = " ".join(str(error).splitlines()).replace("shrink=True", "--shrink")
    return re.sub(r"""\beffort=["']best["']""", "--effort best", message)


@contextmanager
def _signals_as_exceptions() -> Iterator[None]:
    """Make Ctrl-C and `kill` each raise once, so that a half-written file is tidied away."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    # Importing polars adds a hook that raises a second KeyboardInterrupt. Setting Python's handler again removes it.
    signal.signal(signal.SIGINT, signal.getsignal(signal.SIGINT) or signal.default_int_handler)
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(_SIGNALLED + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before or signal.SIG_DFL)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit code."""
    args = build_parser().parse_args(arguments)
    try:
        with uncollected():
            command = import_module(f"jostle._cli.{args.module}")
            if arguments is None:  # the process is ours, so it need never walk what the imports made, even to exit
                gc.freeze()
        with _signals_as_exceptions():
            return command.run(args)
    except KeyboardInterrupt:
        print("jostle: stopped", file=sys.stderr)
        return _SIGNALLED + signal.SIGINT
    except BrokenPipeError:  # as under `| head`, which is no error to report
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again as it exits
        return _SIGNALLED + _SIGPIPE
    except (ValueError, ImportError, OSError, MemoryError) as error:
        print(f"jostle: {_one_line(error)}", file=sys.stderr)
        return _BAD_INPUT
