"""Writing a file so that it is either whole and new, or whole and old."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_DESCRIPTORS = "/proc/self/fd"

_unfinished: set[Path] = set()


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse a path that cannot be written, so that a caller can ask before doing long work."""
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise OSError(errno.EISDIR, "this is a folder, not a file", os.fspath(path))
    if not target.parent.is_dir():
        raise OSError(errno.ENOENT, "its folder does not exist", os.fspath(path))
    if not os.access(path if os.path.exists(path) else target.parent, os.W_OK):
        raise OSError(errno.EACCES, "no permission to write here", os.fspath(path))


def discard_unfinished() -> None:
    """Delete what is being written, for a process that is about to end without unwinding."""
    for partial in list(_unfinished):
        with suppress(OSError):
            partial.unlink()


def _nameless_file(folder: Path) -> int | None:
    """A file that vanishes with its process, even after `kill -9`. Only Linux has them, and not on every disk."""
    if hasattr(os, "O_TMPFILE") and os.path.isdir(_DESCRIPTORS):
        with suppress(OSError):
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666)
    return None


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a file beside `path`, which takes its place once the block has ended without an error."""
    check_writable(path)
    if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe must stay what it is
        with open(path, "wb") as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))  # a link keeps pointing at the file
    partial = target.with_name(f".jostle-{os.urandom(6).hex()}.part")
    _unfinished.add(partial)
    try:
        nameless = _nameless_file(target.parent)
        draft = partial if nameless is None else f"{_DESCRIPTORS}/{nameless}"
        with open(partial if nameless is None else nameless, "xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)  # before any content, in case the old file is private
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
            if nameless is not None:
                os.link(draft, partial, src_dir_fd=nameless)  # with a descriptor, Python follows the link in /proc
        os.replace(partial, target)
    except OSError as error:
        raise OSError(error.errno, f"not written: {error.strerror or error}", os.fspath(path)) from error
    finally:
        partial.unlink(missing_ok=True)
        _unfinished.discard(partial)
