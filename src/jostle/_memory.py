"""Running out of memory with an exception. polars aborts the process instead, so ask before giving it work."""

import ctypes
import mmap
import sys
lazy import resource

_SPARE = 100_000_000  # bytes, for the stacks and heaps of new threads
_M_ARENA_MAX = -8  # from glibc's malloc.h


def check_room(size: int) -> None:
    """Raise MemoryError unless the system would grant `size` more bytes. None of them is touched."""
    try:
        mmap.mmap(-1, size + _SPARE).close()
    except OSError as error:
        raise MemoryError from error


def spare_address_space() -> None:
    """Under `ulimit -v`, stop glibc from reserving 64 MB for each of polars' many threads."""
    if sys.platform == "linux":
        library = ctypes.CDLL(None)
        if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY and hasattr(library, "mallopt"):
            library.mallopt(_M_ARENA_MAX, 1)
