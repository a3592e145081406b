"""How long a search for an answer may go on."""

import math
import time
from collections.abc import Callable

Check = Callable[[], None]  # raises if the answer is no longer wanted


class Patience:
    """It runs from the moment that it is made, so the steps of one answer share it."""

    def __init__(self, seconds: float = math.inf, check: Check = lambda: None) -> None:
        self._deadline, self._check = time.monotonic() + seconds, check
        self.is_endless = seconds == math.inf

    def is_spent(self) -> bool:
        self._check()
        return time.monotonic() > self._deadline

    def half(self) -> "Patience":
        """Of what is left, for a step that another follows."""
        return Patience((self._deadline - time.monotonic()) / 2, self._check)

    def at_most(self, seconds: float) -> "Patience":
        return Patience(min(self._deadline - time.monotonic(), seconds), self._check)


UNHURRIED = Patience()
