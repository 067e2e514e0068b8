"""Show how far a run is, and how long is left."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from datetime import timedelta

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    TaskID,
    TaskProgressColumn,
    TextColumn,
    TimeRemainingColumn,
)
from rich.table import Column

from offline_eval.render.layout import harmless

Report = Callable[[str, float, float], None]

_SECONDS_BETWEEN_LINES = 10
# A large model reports a few times a minute, which is too seldom for Rich's own window.
_SPEED_WINDOW_SECONDS = 600


@contextlib.contextmanager
def progress_display(console: Console, quiet: bool) -> Iterator[Report | None]:
    if quiet:
        yield None
    elif not console.is_interactive:
        lines = _LogLines(console)
        try:
            yield lines.report
        finally:
            lines.stop()
    else:
        bar = _Bar(console)
        try:
            yield bar.report
        finally:
            bar.display.stop()


class _Bar:
    def __init__(self, console: Console) -> None:
        self.display = Progress(
            # It can hold a whole ranking, so it wraps.
            TextColumn("{task.description}", markup=False, table_column=Column(ratio=3)),
            BarColumn(bar_width=12),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            TextColumn("left"),
            console=console,
            transient=True,
            refresh_per_second=2,
            speed_estimate_period=_SPEED_WINDOW_SECONDS,
        )
        self._task: TaskID | None = None

    def report(self, step: str, done: float, total: float) -> None:
        if self._task is None:
            self.display.start()
            self._task = self.display.add_task("")
        if done == 0:
            self.display.reset(self._task)
        self.display.update(self._task, description=harmless(step), completed=done, total=total)


class _LogLines:
    """For a log file, where a bar cannot be redrawn. A line comes by the clock, not by the work."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._started = time.monotonic()
        self._line = "Starting"
        self._stopped = threading.Event()
        self._writer = threading.Thread(target=self._write, daemon=True)
        self._writer.start()

    def report(self, step: str, done: float, total: float) -> None:
        now = time.monotonic()
        if done == 0:
            self._started = now
        line = f"{harmless(step)} {done / total if done else 0:.0%}"
        # A step's first seconds are slow, and would promise far too long a wait.
        if now - self._started > _SECONDS_BETWEEN_LINES:
            left = timedelta(seconds=round((now - self._started) * (total - done) / done))
            line += f", {left} left"
        self._line = line

    def stop(self) -> None:
        self._stopped.set()
        self._writer.join()

    def _write(self) -> None:
        pause: float = _SECONDS_BETWEEN_LINES
        while not self._stopped.wait(pause):
            self._console.out(self._line)
            # A run of hours must not fill its log.
            pause = min(1.2 * pause, 6 * _SECONDS_BETWEEN_LINES)
