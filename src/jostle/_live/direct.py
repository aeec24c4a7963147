"""Kernels that are called many times a frame."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

import numba

from jostle._jit import kernel
from jostle._threads import run_ranges

FEW = 24_000  # circles or pairs; with fewer, one light pass is over before a thread wakes


def direct_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that is only ever given the types of its first call, and that only Python calls.

    Numba works out the arguments' types on each call, which for a Scene takes longer than a small world's whole step.
    This goes straight to the compiled code.
    """
    dispatcher: Any = kernel(function)
    compiled = None

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal compiled
        if compiled is None:
            compiled = dispatcher.compile(tuple(map(numba.typeof, arguments)))
        return compiled(*arguments)

    return call  # type: ignore[return-value]


def in_ranges(count: int, ranged: Callable[..., Any], *arguments: Any) -> list[Any]:
    """`run_ranges` for a kernel whose last arguments are a start and a stop."""
    return [ranged(*arguments, 0, count)] if count < FEW else run_ranges(partial(ranged, *arguments), count)
