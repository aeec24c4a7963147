"""Imports of optional libraries."""

from importlib import import_module
from types import ModuleType


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or say which extra brings it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(
            f'this needs {module.partition(".")[0]}: run pip install "jostle[{extra}]"'
            f' (in a clone, pip install ".[{extra}]")'
        ) from error
