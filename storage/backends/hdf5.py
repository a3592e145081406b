"""The HDF5 store: each page is a write-once segment file that holds one contiguous `uint8` dataset.

A kill can ruin an HDF5 file that is being changed, so none ever is: segments are published and removed as the flat
store's files are. With a page to a segment there is no index to hold in memory and nothing to compact.
"""

import io
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from vatmine.storage.backends.flat import FlatStorage
from vatmine.storage.backends.pages import blank, checksum

_FORMAT = ("v108", "v108")  # the oldest in which HDF5's own structures have checksums


class _Sink(io.FileIO):
    """A file that keeps a failed write from HDF5, which cannot close a file after one."""

    failure: OSError | None = None

    def write(self, data: Any) -> int:
        rest = memoryview(data)
        try:
            while rest and not self.failure:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self.failure = error
        return len(data)

    def truncate(self, size: int | None = None) -> int:
        return 0 if self.failure else super().truncate(size)


class Hdf5Storage(FlatStorage):
    suffix = ".h5"

    def write_file(self, path: Path, key: str, page: memoryview) -> None:
        crc = np.uint32(checksum(key, page))
        with _Sink(path, "w+") as sink:
            with h5py.File(sink, "w", libver=_FORMAT) as file:
                file.create_dataset("page", data=np.frombuffer(page, np.uint8)).attrs["crc32"] = crc
            if sink.failure:
                raise sink.failure

    def read_file(self, path: Path, key: str) -> memoryview | None:
        try:
            with h5py.File(path, "r", locking=False) as file:
                dataset = file["page"]
                page, crc = blank(len(dataset)), dataset.attrs["crc32"]
                dataset.id.read(h5py.h5s.ALL, h5py.h5s.ALL, np.frombuffer(page, np.uint8))
        except (OSError, KeyError, RuntimeError) as error:
            if getattr(error, "errno", None):  # the system's refusal, not HDF5's
                raise
            return None
        return page if crc == checksum(key, page) else None
