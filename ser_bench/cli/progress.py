"""Progress on standard error: bars in a terminal, and occasional lines in a log."""

import time

import rich.progress as bars
from rich.console import Console

from ser_bench.cli.output import printable
from ser_bench.options import Progress

_LOG_SECONDS = 30


class Bars(Progress):
    def __init__(self) -> None:
        self.console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
        self.live: bars.Progress | None = None
        self.stage = ""
        self.logged_at = 0.0
        self.said: set[str] = set()

    def update(self, stage: str, done: int, total: int) -> None:
        if self.console.is_terminal:
            self._draw(stage, done, total)
        elif stage != self.stage or time.monotonic() > self.logged_at + _LOG_SECONDS:
            self.console.print(f"{stage}: {done}/{total}")
            self.logged_at = time.monotonic()
        self.stage = stage

    def _draw(self, stage: str, done: int, total: int) -> None:
        if self.live is None:
            self.live = bars.Progress(
                bars.TextColumn("{task.description}", markup=False),
                bars.BarColumn(),
                bars.MofNCompleteColumn(),
                bars.TimeElapsedColumn(),
                bars.TimeRemainingColumn(),
                console=self.console,
                transient=True,
                redirect_stdout=False,
            )
            self.task = self.live.add_task(stage)
            self.live.start()
        if stage != self.stage or done == 0:
            self.live.reset(self.task, description=stage, total=total)
        self.live.update(self.task, completed=done)

    def notice(self, text: str) -> None:
        if text not in self.said:
            self.said.add(text)
            self.console.print(f"note: {printable(text)}")

    def close(self) -> None:
        if self.live:
            self.live.stop()
        self.live = None
        self.stage = ""
        self.said.clear()
