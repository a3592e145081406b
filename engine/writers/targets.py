"""Where output goes, and which writer serves it."""

import codecs
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, BinaryIO, cast

from vatmine.errors import InputError, need
from vatmine.family.columns import Columns
from vatmine.run.run import Run
from vatmine.run.state import Json
from vatmine.storage.parts import WHOLE, Parts
from vatmine.writers.base import Writer
from vatmine.writers.files import is_special, whole_file, writing

Target = str | os.PathLike[str] | IO[Any]
FORMATS = ("tsv", "csv", "jsonl", "parquet", "txt", "xlsx")


def check_target(target: Target, format: str | None = None) -> str:
    """The format to write. Refuses what is sure to fail, so call it before the work starts."""
    name = "the output"
    if isinstance(target, str | os.PathLike):
        path = Path(name := os.fspath(target))
        if path.is_dir():
            raise InputError(f"{name} is a folder; name a file")
        if not is_special(path):
            format, folder = format or path.suffix[1:].lower(), path.resolve().parent
            if not (folder.is_dir() and os.access(folder, os.W_OK)):
                raise InputError(f"{name}: the folder {folder} is missing or read-only; create it or name another")
    if format is not None and format not in FORMATS:
        raise InputError(f"{name}: the format is unknown; end the name with one of .{' .'.join(FORMATS)}")
    if format == "xlsx":
        need("xlsxwriter", "xlsx")
    return format or "tsv"


def _has_draft(target: Target) -> bool:
    return isinstance(target, str | os.PathLike) and not is_special(Path(target))


def has_lasting_draft(target: Target, format: str | None = None) -> bool:
    """Whether a later process can go on writing it."""
    return _has_draft(target) and check_target(target, format) != "xlsx"


class _Decoding:
    """A text stream as a binary one."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream, self._decoder = stream, codecs.getincrementaldecoder("utf-8")()

    def write(self, data: Any) -> None:
        self._stream.write(self._decoder.decode(bytes(data)))


@contextmanager
def _stream(stream: IO[Any], format: str) -> Iterator[BinaryIO]:
    stream.flush()
    if isinstance(stream, io.TextIOBase) and not hasattr(stream, "buffer"):
        if format in ("parquet", "xlsx"):
            raise InputError(f"{format} is not text; write it to a file or a binary stream")
        yield cast(BinaryIO, _Decoding(stream))
    else:
        yield cast(BinaryIO, getattr(stream, "buffer", stream))
    with writing("the output"):
        stream.flush()


def _writer(format: str, file: BinaryIO, columns: Columns, name: str) -> Writer:
    if format == "parquet":
        from vatmine.writers.parquet import ParquetWriter

        return ParquetWriter(file, columns, name)
    if format == "xlsx":
        from vatmine.writers.xlsx import SheetWriter

        return SheetWriter(file, columns, name)
    from vatmine.writers.text import TextWriter

    return TextWriter(file, columns, name, format)


@contextmanager
def open_writer(
    target: Target, run: Run, format: str | None = None, columns: Columns | None = None, parts: Parts = WHOLE
) -> Iterator[Writer]:
    """The output is complete when the `with` block ends; after a failure, no file is left."""
    format = check_target(target, format)
    parts = parts if parts.keeps and _has_draft(target) else WHOLE
    own_parts = parts if parts.keeps and has_lasting_draft(target, format) else WHOLE

    def state() -> Json:
        with writing(name):
            return writer.state()

    kept = own_parts.resumed("writer", state)  # before the draft's, which syncs what this one writes
    if isinstance(target, str | os.PathLike):
        name, opened = os.fspath(target), whole_file(target, own_parts)
    else:
        name, opened = "the output", _stream(target, format)
    with opened as file:
        with writing(name):
            writer = _writer(format, file, columns or Columns(run), name)
            writer.parts, writer.own_parts = parts, own_parts
            if kept:
                writer.go_on(kept)
        try:
            yield writer
            with writing(name):
                writer.finish()
        except BaseException:
            writer.abandon()
            raise
