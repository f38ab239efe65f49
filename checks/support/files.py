"""Atomic writes: a file is replaced by a complete one, or not at all."""

import csv
import errno
import fcntl
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from checks.support.serialization import dump_json
from proofs.checker.errors import InputError

NO_SPACE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_PLOT_SUFFIXES = (".svg", ".png", ".pdf")


def read_path(value: object, name: str) -> Path:
    """Return `value` as a path, or raise an InputError that names the parameter."""
    if not isinstance(value, str | os.PathLike) or "\0" in os.fspath(value):
        raise InputError(f"{name} must be a path, not {value!r}.")
    if not os.fspath(value).strip():
        raise InputError(f"{name} is an empty path. Give a name, or leave the option out.")
    return Path(value)


@contextmanager
def write_atomically(path: str | Path) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which replaces `path` on success."""
    if read_path(path, "the output file").exists() and not (
        Path(path).is_file() or Path(path).is_dir()
    ):
        yield Path(path)  # a device or a pipe, such as /dev/stdout, must not be replaced
        return
    target = Path(path).resolve()
    temporary = target.with_name(f".evocert-{os.urandom(6).hex()}{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield temporary
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise describe_write_error(path, error) from None


@contextmanager
def lock_file(path: Path) -> Iterator[None]:
    """Wait for an exclusive lock on `path`, which is created empty if it does not exist."""
    while True:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            file = path.open("ab")
        except OSError as error:
            raise describe_write_error(path, error) from None
        with file:
            fcntl.flock(file, fcntl.LOCK_EX)
            # The previous holder may have replaced the file that was opened.
            if os.path.samestat(os.fstat(file.fileno()), path.stat()):
                yield
                return


def describe_write_error(path: str | Path, error: OSError) -> OSError:
    if isinstance(error, BlockingIOError):
        message = "another evocert is writing there. Wait for it, or name another path."
    elif isinstance(error, FileExistsError):
        message = "a file exists where a directory is needed. Name another path."
    else:
        advice = "Free disk space, or name" if error.errno in NO_SPACE_ERRORS else "Name"
        cause = os.strerror(error.errno) if error.errno else error
        message = f"cannot write there ({cause}). {advice} another path."
    return OSError(error.errno, message, str(path))


def get_plot_suffix(path: str | Path) -> str:
    """Return the suffix of `path`, which selects the image format."""
    if (suffix := read_path(path, "--plot").suffix.lower()) not in _PLOT_SUFFIXES:
        raise InputError(f"{path}: a plot's name must end in one of: {', '.join(_PLOT_SUFFIXES)}.")
    return suffix


def write_text(path: str | Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_bytes(path: str | Path, data: bytes) -> None:
    with write_atomically(path) as temporary:
        temporary.write_bytes(data)


def write_json(path: str | Path, value: Any) -> None:
    write_text(path, dump_json(value))


def write_csv(path: str | Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with (
        write_atomically(path) as temporary,
        temporary.open("w", newline="", encoding="utf-8") as file,
    ):
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)
