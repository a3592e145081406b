"""The data of a point: generated, or the first records of a file. A file appears only when it is whole."""

import io
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

from vatmine.errors import InputError
from vatmine.generate import generate
from vatmine.options.reading import Reading
from vatmine.readers.files import TextFile, extension_of

EXTENSIONS = {"itemsets": ".dat", "sequences": ".spmf", "trees": ".trees", "graphs": ".gspan"}
NATIVE, TABLES = (*EXTENSIONS.values(), ".lg"), (".csv", ".tsv", ".jsonl", ".arff", ".parquet")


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


def check_can_be_cut(source: Path, reading: Reading) -> None:
    if extension_of(source.name) not in (known := (*NATIVE, *TABLES)):
        raise InputError(
            f"{source}: --records can cut only {', '.join(known)} files; leave it out, or convert the file"
        )
    if reading.cut or reading.where or reading.segment_by:
        raise InputError(
            "--records cannot count the records that --where, --segment-by, --session-gap or --window make;"
            " leave one of them out"
        )


def _starts_record(line: bytes, extension: str) -> bool:
    words = line.split()
    if extension in (".gspan", ".lg"):
        return words[:1] == [b"t"] and words[-1] != b"-1"
    return bool(words) and (extension != ".spmf" or words[0][:1] not in b"@#%")


def _head(source: Path, records: int) -> Iterator[bytes]:
    extension, counter = extension_of(source.name), itertools.count()
    with io.BufferedReader(TextFile(str(source))) as lines:
        for line in lines:
            if _starts_record(line, extension) and next(counter) == records:
                return
            yield line
    if (found := next(counter)) < records:
        raise InputError(f"{source} has {found:,} records, not {records:,}; lower --records")


def first_records(folder: Path, source: Path, records: int, reading: Reading) -> Path:
    extension = extension_of(source.name)
    path = folder / f"first-{records}{extension}"
    if extension in NATIVE:
        return _write(path, _head(source, records))
    from vatmine.experiment import tables

    head = tables.parquet_head if extension == ".parquet" else tables.text_head
    return _write(path, head(source, records, reading))
