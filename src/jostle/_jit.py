"""Compiler options and the disk cache, set once for every kernel."""

import re
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.runtime import rtsys
from numba.core.types import unliteral
from numba.extending import register_jitable

from jostle._aside import aside, stop_if_abandoned

# Casts for kernels, where they make plain numbers. An unsigned index spares Numba the test for a negative one.
float64: Any = np.float64
int64: Any = np.int64
uint32: Any = np.uint32
uint64: Any = np.uint64

_IMPORT = re.compile(rb"^from (jostle[\w.]*) import", re.MULTILINE)


@cache
def _fingerprint(module: str) -> bytes:
    """A hash of a module's source and of every jostle module that it imports, however indirectly."""
    path = Path(__file__).parents[1].joinpath(*module.split("."))
    source = (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes()
    imported = (name.decode() for name in _IMPORT.findall(source))
    return sha256(source + b"".join(_fingerprint(name) for name in imported if name != module)).digest()


class _Index(IndexDataCacheFile):
    def _load_index(self) -> Any:
        try:
            return super()._load_index()
        except AttributeError, ImportError:  # another release wrote it, and names a type that is gone
            return {}


class _Cache(FunctionCache):
    """Numba's own cache misses edits to a callee in another file, and a change of bounds checking."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = _fingerprint(function.__module__), numba.config.BOUNDSCHECK
        self._cache_file = _Index(self._cache_path, self._impl.filename_base, stamp)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)  # all that cached code needs; Numba would load its whole compiler as well
        return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk costs the next process its head start, and nothing else
            super().save_overload(sig, data)


class _Part(JITCodeLibrary):
    """The code of a function that only kernels call, each of which takes a copy, optimises it and makes machine code.

    Numba would also do both for the function alone, which is a fifth of all compiling.
    """

    codegen = SimpleNamespace(set_env=lambda name, env: None)  # there is no machine code to write that address in

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class _PartCompiler(Compiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _Part(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


_AS_PART: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "pipeline_class": _PartCompiler}


def _undisturbed(compile_or_load: Callable[[Any], Any], signature: Any) -> Any:
    """Signals reach only the main thread. Inside llvmlite, Ctrl-C would be lost, or would free memory twice."""
    stop_if_abandoned()
    return aside(lambda _: compile_or_load(signature), threading.current_thread() is threading.main_thread())


def _compile[Function: Callable[..., Any]](function: Function, *, cached: bool, **options: Any) -> Function:
    compiled: Any = numba.njit(nogil=True, fastmath=False, error_model="numpy", no_cfunc_wrapper=True, **options)(
        function
    )
    if not numba.config.DISABLE_JIT:
        compiled.compile = partial(_undisturbed, compiled.compile)
        # Numba would compile a second copy for each caller that passes a constant, such as a count that starts at 0.
        resolve = compiled.get_call_template
        compiled.get_call_template = lambda args, keywords: resolve([unliteral(arg) for arg in args], keywords)
    if cached:
        with suppress(RuntimeError, OSError):  # no writable folder, or no source file: compile in each process
            compiled._cache = _Cache(function)
    return compiled


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. It creates no arrays, which spares it all reference counting."""
    return _compile(function, cached=True, _nrt=False)


def allocating_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that creates arrays. If Python calls it, it returns none, and no named tuple.

    Numba runs Python code to hand those over, which would turn Ctrl-C into a SystemError.
    """
    return _compile(function, cached=True, _nrt=True)


def shared[Function: Callable[..., Any]](function: Function) -> Function:
    """Leave a function as it is for Python, and let allocating kernels call it too."""
    return register_jitable(_nrt=True, error_model="numpy")(function)


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a small function into the kernels that call it. Python must not call it."""
    return _compile(function, cached=False, forceinline=True, **_AS_PART)


def subroutine[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a larger function that only kernels call. Python must not call it."""
    return _compile(function, cached=False, **_AS_PART)
