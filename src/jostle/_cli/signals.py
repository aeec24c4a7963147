"""What Ctrl-C and `kill` do to a command.

An exception would wait for the running library call, and can be swallowed or printed on its way out of a compiler or a
finaliser. A command has nothing to undo but a half-written file, so it deletes that and ends the process.
"""

import os
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import NoReturn

from jostle._atomic import discard_unfinished

SIGNALLED = 128  # plus the signal's number, as shells report it
STOPPED = "jostle: stopped"

_ending = threading.RLock()


def _end(number: int, _: FrameType | None = None) -> NoReturn:
    with _ending:
        discard_unfinished()
        if number == signal.SIGINT:
            with suppress(OSError):
                os.write(2, f"{STOPPED}\n".encode())
        os._exit(SIGNALLED + number)


def _unwind(number: int, _: FrameType | None) -> NoReturn:
    raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(SIGNALLED + number)


def _handle(handler: Callable[[int, FrameType | None], NoReturn]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:  # as it is in a background job
            signal.signal(number, handler)


def _watch(pair: tuple[socket.socket, socket.socket]) -> None:
    while (number := pair[0].recv(1)[0]) not in (signal.SIGINT, signal.SIGTERM):
        pass
    _end(number)


def end_on_signals() -> None:
    """End the process at once on a signal. A thread listens too, since a handler waits for the main one."""
    _handle(_end)
    pair = socket.socketpair()
    pair[1].setblocking(False)
    signal.set_wakeup_fd(pair[1].fileno())
    threading.Thread(target=_watch, args=(pair,), daemon=True).start()


def remove_polars_hook() -> None:
    """Importing polars adds a hook that raises KeyboardInterrupt. Setting Python's handler again removes it."""
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, signal.getsignal(signal.SIGINT) or signal.default_int_handler)


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """For work that has something to save when it is stopped."""
    if signal.getsignal(signal.SIGTERM) is not _end:  # the process is not ours
        yield
        return
    waking = signal.set_wakeup_fd(-1)
    _handle(_unwind)
    try:
        yield
    finally:
        _handle(_end)
        signal.set_wakeup_fd(waking)
