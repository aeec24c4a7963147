"""Dealings with the system's allocator."""

import ctypes
import mmap
import sys
from functools import cache
lazy import resource

lazy import numpy as np

_SPARE = 100_000_000  # bytes, for the stacks and heaps of new threads
_M_ARENA_MAX = -8  # from glibc's malloc.h
_LARGEST_REUSED = 31 * 2**20  # bytes; glibc learns nothing from a block of 32 MiB or more


def keep_for_reuse(size: int) -> None:
    """Let about `size` bytes of freed arrays serve again. Fresh pages can take as long as the search that fills them.

    glibc returns freed memory to the system once that is over twice the largest block yet freed: see M_MMAP_THRESHOLD
    in mallopt(3). So one such block is freed, untouched, as any large array would be. No setting is changed.
    """
    _free_block(min(1 << size.bit_length(), _LARGEST_REUSED))


@cache
def _free_block(size: int) -> None:
    np.empty(size, np.uint8)


def check_room(size: int) -> None:
    """Raise MemoryError unless the system would grant `size` more bytes. polars would abort the process instead."""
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
