"""The `jostle` command. Nothing heavy is imported until a subcommand runs, so that `--help` is quick."""

import gc
import os
import re
import signal
import sys
from argparse import Namespace
from collections.abc import Sequence
from importlib import import_module

from jostle._cli.options import build_parser
from jostle._cli.signals import SIGNALLED, STOPPED, end_on_signals, remove_polars_hook
from jostle._memory import spare_address_space

_BAD_INPUT = 2
_SIGPIPE = 13


def _one_line(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return "there is not enough memory for this many circles"
    message = " ".join(str(error).splitlines()).replace("shrink=True", "--shrink")
    return re.sub(r"""\beffort=["']best["']""", "--effort best", message)


def _run(args: Namespace) -> int:
    try:
        command = import_module(f"jostle._cli.{args.module}")
        remove_polars_hook()
        return command.run(args)
    except KeyboardInterrupt:
        print(STOPPED, file=sys.stderr)
        return SIGNALLED + signal.SIGINT
    except BrokenPipeError:  # as under `| head`, which is no error to report
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again as it exits
        return SIGNALLED + _SIGPIPE
    except (ValueError, ImportError, OSError, MemoryError) as error:
        print(f"jostle: {_one_line(error)}", file=sys.stderr)
        return _BAD_INPUT


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit code. With no `arguments`, it takes the process for its own."""
    args = build_parser().parse_args(arguments)
    if arguments is not None:
        return _run(args)
    end_on_signals()
    spare_address_space()
    if args.module != "play":  # the others are short, and their millions of cells hold no cycle to collect
        gc.disable()
    code = _run(args)
    gc.freeze()  # or Python walks every object once more as it exits
    return code
