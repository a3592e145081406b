"""The progress bar on standard error: phase, what has been found, share done, bytes written, memory and time."""

import time
from decimal import Decimal
from typing import Any

from vatmine.buffer import system
from vatmine.buffer.budget import MB
from vatmine.run.amounts import in_bytes, in_time

DELAY = 0.5  # seconds; a shorter run shows nothing, and does not pay for importing tqdm


class Progress:
    def __init__(self, shown: bool) -> None:
        self._due = time.monotonic() + DELAY if shown else float("inf")
        self._bar: Any = None
        self.written = 0  # bytes, by the phase that is shown

    def show(self, phase: str, number: int, unit: str, share: float | None = None, left: Decimal | None = None) -> None:
        """`left` is in seconds."""
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + 0.1
        if self._bar is None:
            from tqdm import tqdm

            self._bar = tqdm(total=1.0, leave=False, dynamic_ncols=True, bar_format="{desc}")
        done = "" if share is None else " {percentage:3.0f}%|{bar}|"
        written = f", {in_bytes(self.written)} written" if self.written else ""
        to_go = "" if left is None else f", about {in_time(left)} left"
        memory = f"{system.resident() // MB} MB"
        self._bar.bar_format = f"{phase}{done} {number:,} {unit}{written}, {memory}, {{elapsed}}{to_go}"
        self._bar.n = min(1.0, max(0.0, share or 0.0))
        self._bar.refresh()

    def clear(self) -> None:
        self.written = 0
        if self._bar is not None:
            self._bar.close()
            self._bar = None
