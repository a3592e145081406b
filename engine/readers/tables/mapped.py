"""A file in memory by mapping, which counts against the budget only for the part in use."""

import mmap

import numpy as np


class MappedFile:
    """A file's bytes, through a read-only mapping of our own that lasts as long as anything refers to `data`."""

    def __init__(self, path: str) -> None:
        with open(path, "rb") as file:
            self._mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self.data = np.frombuffer(self._mapping, np.uint8)

    def release(self) -> None:
        """Stop counting what has been read as resident. What is used again comes back from the file."""
        if hasattr(mmap, "MADV_DONTNEED"):
            self._mapping.madvise(mmap.MADV_DONTNEED)
