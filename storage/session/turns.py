"""How the threads of one process share its turn as the writer of a session.

Threads that add separate pages, such as an index and a rule set, write side by side. One that mines writes alone.
Only that one ever waits, so a thread may ask for a share while it holds other locks or works for another sharer.
"""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

from vatmine.errors import InputError
from vatmine.storage.forks import in_children


class WriterTurn:
    def __init__(self) -> None:
        self._reset()
        in_children(self, WriterTurn._reset)

    def _reset(self) -> None:
        self._changed = threading.Condition()
        self._holders = 0
        self._alone: int | None = None  # the thread that writes alone
        self._held = ExitStack()

    @contextmanager
    def hold(self, begin: Callable[[], AbstractContextManager[None]], alone: bool) -> Iterator[None]:
        """The first holder enters `begin`, and the last leaves it. A share is refused while another writes alone."""
        thread, process = threading.get_ident(), os.getpid()
        with self._changed:
            is_nested = self._alone == thread
            if alone and not is_nested:
                self._changed.wait_for(lambda: not self._holders)
            elif self._alone is not None and not is_nested:
                raise InputError("the session is being written by another thread; wait for it to end")
            if not self._holders:
                self._held.enter_context(begin())
            self._holders += 1
            if alone:
                self._alone = thread
        try:
            yield
        finally:
            if os.getpid() == process:
                self._leave(ends_alone=alone and not is_nested)

    def _leave(self, ends_alone: bool) -> None:
        with self._changed:
            self._holders -= 1
            if ends_alone:
                self._alone = None
            if not self._holders:
                self._changed.notify_all()
                self._held.close()
