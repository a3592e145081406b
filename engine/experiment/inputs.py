"""The data of a point: generated, or the first records of a file. A file appears only when it is whole."""

import io
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

from vatmine.errors import InputError
from vatmine.generate import generate
from vatmine.readers.files import TextFile, extension_of

EXTENSIONS = {"itemsets": ".dat", "sequences": ".spmf", "trees": ".trees", "graphs": ".gspan"}


def _write(path: Path, blocks: Iterable[bytes]) -> Path:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.with_suffix(".draft").open("wb") as file:
            file.writelines(blocks)
        path.with_suffix(".draft").replace(path)
    return path


def generated(folder: Path, model: str, records: int, seed: int, shape: dict[str, float]) -> Path:
    name = "-".join([model, str(records), str(seed), *(f"{key}{value}" for key, value in sorted(shape.items()))])
    return _write(folder / (name + EXTENSIONS[model]), generate(model, records, seed, shape))


def native_extension(source: Path) -> str:
    if (extension := extension_of(source.name)) not in (*EXTENSIONS.values(), ".lg"):
        raise InputError(f"{source}: --records can cut only .dat, .spmf, .trees and .gspan files; leave it out")
    return extension


def _starts_record(line: bytes, extension: str) -> bool:
    words = line.split()
    if extension in (".gspan", ".lg"):
        return words[:1] == [b"t"] and words[-1] != b"-1"
    return bool(words) and (extension != ".spmf" or words[0][:1] not in b"@#%")


def _head(source: Path, records: int) -> Iterator[bytes]:
    extension, counter = native_extension(source), itertools.count()
    with io.BufferedReader(TextFile(str(source))) as lines:
        for line in lines:
            if _starts_record(line, extension) and next(counter) == records:
                return
            yield line
    if (found := next(counter)) < records:
        raise InputError(f"{source} has {found:,} records, not {records:,}; lower --records")


def first_records(folder: Path, source: Path, records: int) -> Path:
    return _write(folder / f"first-{records}{native_extension(source)}", _head(source, records))
