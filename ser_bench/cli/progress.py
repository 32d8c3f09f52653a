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
        self.stage, self.logged = "", 0.0
        self.said: set[str] = set()

    def update(self, stage: str, done: int, total: int) -> None:
        if self.console.is_terminal:
            if self.live is None:
                columns = (
                    bars.TextColumn("{task.description}", markup=False),
                    bars.BarColumn(),
                    bars.MofNCompleteColumn(),
                )
                times = bars.TimeElapsedColumn(), bars.TimeRemainingColumn()
                self.live = bars.Progress(*columns, *times, console=self.console, transient=True, redirect_stdout=False)
                self.task = self.live.add_task(stage)
                self.live.start()
            if stage != self.stage or done == 0:
                self.live.reset(self.task, description=stage, total=total)
            self.live.update(self.task, completed=done)
        elif stage != self.stage or time.monotonic() > self.logged + _LOG_SECONDS:
            self.console.print(f"{stage}: {done}/{total}")
            self.logged = time.monotonic()
        self.stage = stage

    def notice(self, text: str) -> None:
        if text not in self.said:
            self.said.add(text)
            self.console.print(f"note: {printable(text)}")

    def close(self) -> None:
        if self.live:
            self.live.stop()
        self.live, self.stage = None, ""
        self.said.clear()
