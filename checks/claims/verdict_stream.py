"""Prints verdicts while a run is in progress."""

import sys
import threading
from pathlib import Path
from typing import Self

from checks.claims.interactive import ClaimResult
from checks.claims.text import format_claim
from checks.support.terminal import escape_control_characters

MAX_DELAY_SECONDS = 5


class VerdictStream:
    """Keeps the files' order, except that no verdict waits long behind a slower claim.

    On leaving the context, also by an interrupt, every verdict received has been printed.
    """

    def __init__(self, has_several_files: bool, explain: bool):
        self._has_several_files, self._explain = has_several_files, explain
        self._received: set[int] = set()
        self._pending: dict[int, tuple[Path, str]] = {}
        self._next_index = 0
        self._current_path: Path | None = None
        self._lock = threading.RLock()
        self._timer: threading.Timer | None = None

    def add_result(self, index: int, result: ClaimResult) -> None:
        text = format_claim(result, result.explain() if self._explain else "")
        with self._lock:
            self._received.add(index)
            self._pending[index] = result.file.path, text
            while self._next_index in self._received:
                self._print_verdict(self._next_index)
                self._next_index += 1
            if self._timer and not self._pending:
                self._flush_pending()
            elif self._pending and not self._timer:
                self._timer = threading.Timer(MAX_DELAY_SECONDS, self._flush_from_timer)
                self._timer.start()

    def _flush_from_timer(self) -> None:
        try:
            self._flush_pending()
        except OSError:  # the main thread meets the same error at its next write, and reports it
            return

    def _flush_pending(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
                self._timer = None
            for index in sorted(self._pending):
                self._print_verdict(index)

    def _print_verdict(self, index: int) -> None:
        if index not in self._pending:
            return
        path, text = self._pending.pop(index)
        if self._has_several_files and path != self._current_path:
            self._current_path, text = path, f"{path}:\n{text}"
        sys.stdout.write(escape_control_characters(text) + "\n")
        sys.stdout.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._flush_pending()
