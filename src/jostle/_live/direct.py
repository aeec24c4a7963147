"""Kernels that are called many times a frame."""

from functools import wraps
from typing import Any

import numba

from jostle._jit import Function, kernel


def direct_kernel(function: Function) -> Function:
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

    call.dispatcher = dispatcher  # type: ignore[attr-defined]
    return call  # type: ignore[return-value]
