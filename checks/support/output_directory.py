"""Output directories, and the one rule for which files evocert may replace or remove in them.

A manifest records the digest of each file that evocert wrote. A file is replaceable only if its
digest is the recorded one. A file with no entry must be recognisable as evocert's output.
"""

import fcntl
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from hashlib import sha256
from pathlib import Path

from checks.support.files import NO_SPACE_ERRORS, describe_write_error, read_path
from checks.support.signatures import has_evocert_signature
from proofs.checker.errors import InputError

MANIFEST = ".evocert-files.json"
_STAGING = ".evocert-staging"


class OutputDirectory:
    """A locked directory. Write files below `staging`: they all move into `path` on success."""

    def __init__(self, path: Path):
        self.path, self.staging = path, path / _STAGING
        self._digests = _read_manifest(path / MANIFEST)
        self._stale: set[str] = set()

    def is_replaceable(self, name: str | Path) -> bool:
        """Whether nothing of the user's is lost if the file `name` is overwritten or removed."""
        target, staged = self.path / name, self.staging / name
        if not target.is_file():
            return not target.exists()
        digest = _compute_digest(target)
        if not target.stat().st_size or (staged.is_file() and _compute_digest(staged) == digest):
            return True
        recorded = self._digests.get(Path(name).as_posix())
        return has_evocert_signature(target) if recorded is None else digest in recorded

    def require_replaceable(self, name: str | Path) -> None:
        if not self.is_replaceable(name):
            is_edited = Path(name).as_posix() in self._digests
            cause = (
                "was edited after evocert wrote it" if is_edited else "was not written by evocert"
            )
            raise InputError(
                f"{self.path / name} {cause}, and would be overwritten. Move it, or name another "
                "output directory."
            )

    def back_up(self, name: str | Path) -> None:
        """Keep a copy of the file as NAME.DIGEST.bak, so that it becomes replaceable."""
        digest = _compute_digest(self.path / name)
        backup = self.staging / f"{name}.{digest[:12]}.bak"
        backup.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(self.path / name, backup)
        self._digests[Path(name).as_posix()] = [digest]

    def mark_stale(self, name: str | Path) -> None:
        """On success, remove this file of an earlier run if it is replaceable."""
        self._stale.add(Path(name).as_posix())

    def prepare_commit(self) -> list[tuple[Path, Path | None]]:
        """Check every staged file, and return the (source, target) renames. No target: remove."""
        entries = sorted(self.staging.rglob("*"))
        staged = {x.relative_to(self.staging).as_posix(): x for x in entries if x.is_file()}
        for name in staged:
            self.require_replaceable(name)
        for directory in filter(Path.is_dir, entries):
            (self.path / directory.relative_to(self.staging)).mkdir(exist_ok=True)
        stale = {name for name in self._stale - staged.keys() if self.is_replaceable(name)}
        written = {name: [_compute_digest(path)] for name, path in staged.items()}
        final = {name: x for name, x in self._digests.items() if name not in stale} | written
        # A process killed between two renames leaves old and new files: this manifest has both.
        interim = self._digests | {
            name: digests + [_compute_digest(x) for x in [self.path / name] if x.is_file()]
            for name, digests in written.items()
        }
        return [
            (self._stage_manifest("interim", interim), self.path / MANIFEST),
            *((path, self.path / name) for name, path in staged.items()),
            *((self.path / name, None) for name in stale),
            (self._stage_manifest("final", final), self.path / MANIFEST),
        ]

    def _stage_manifest(self, version: str, digests: dict[str, list[str]]) -> Path:
        path = self.staging / f"{MANIFEST}.{version}"
        path.write_text(json.dumps({"sha256": digests}, indent=1, sort_keys=True) + "\n")
        return path


@contextmanager
def open_output_directory(
    path: str | Path, expected: Iterable[str | Path] = ()
) -> Iterator[OutputDirectory]:
    """Lock `path` for a whole run. Its files change together on success, and never otherwise.

    Every staged file is checked at the end. Those named in `expected` are also checked at once,
    so that a refusal costs no work.
    """
    directory = read_path(path, "the output directory")
    with ExitStack() as stack:
        try:
            directory.mkdir(parents=True, exist_ok=True)
            lock = os.open(directory, os.O_RDONLY)
            stack.callback(os.close, lock)
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            output = OutputDirectory(directory)
            shutil.rmtree(output.staging, ignore_errors=True)  # left by a run that was killed
            output.staging.mkdir()
        except OSError as error:
            raise describe_write_error(directory, error) from None
        stack.callback(shutil.rmtree, output.staging, ignore_errors=True)
        for name in expected:
            output.require_replaceable(name)
        try:
            yield output
        except OSError as error:
            if error.errno in NO_SPACE_ERRORS and error.filename:
                raise describe_write_error(directory, error) from None
            raise
        _commit_files(output)


def _commit_files(output: OutputDirectory) -> None:
    try:
        renames = output.prepare_commit()
        try:
            _apply_renames(renames)
        except KeyboardInterrupt:
            _apply_renames(renames)  # too late to stop: old and new files must not mix
            raise
    except OSError as error:
        path = error.filename2 or error.filename or output.path
        raise describe_write_error(path, error) from None


def _apply_renames(renames: Iterable[tuple[Path, Path | None]]) -> None:
    for source, target in renames:
        if target is None:
            source.unlink(missing_ok=True)
        elif source.exists():
            source.replace(target)


def _read_manifest(path: Path) -> dict[str, list[str]]:
    if not path.exists():
        return {}
    try:
        return {name: list(x) for name, x in json.loads(path.read_bytes())["sha256"].items()}
    except ValueError, LookupError, TypeError, AttributeError:
        raise InputError(f"{path}: this manifest is damaged. Restore it, or remove it.") from None


def _compute_digest(path: Path) -> str:
    """Line endings do not count, since git may convert them."""
    return sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
