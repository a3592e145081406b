"""Choose the reader of an input, and check that the options and the kind suit it.

Each reader is imported where it is chosen, so that a command loads only the one that it needs.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from dataclasses import replace
from itertools import chain
from typing import Any

from vatmine.buffer.budget import Budget
from vatmine.errors import InputError, Offer
from vatmine.options.checks import flag
from vatmine.options.reading import FORMATS, LAYOUTS, MOLFILE, NEEDS_TIME, TABLE_OPTIONS, Reading, is_url
from vatmine.readers import relabel
from vatmine.readers.files import TextFile, extension_of, name_of, reading_errors
from vatmine.readers.identity import paths_of
from vatmine.readers.source import KINDS, Job, Source, Stream, TwoClasses, Watch, unwatched
from vatmine.readers.text.recognising import check_words, is_spmf, may_be_native, native_format
from vatmine.storage.base import Storage
from vatmine.storage.parts import WHOLE, Parts
from vatmine.vat.records import Batch, Shape

EXTENSIONS = {
    ".dat": "fimi", ".spmf": "spmf", ".trees": "trees", ".gspan": "gspan", ".lg": "gspan", ".xml": "xml",
    ".nwk": "newick", ".newick": "newick", ".tre": "newick", ".treefile": "newick", ".smi": "smiles",
    ".smiles": "smiles", ".sdf": "sdf", ".sd": "sdf", ".mol": "sdf", ".xes": "xes",
}  # fmt: skip
NATIVE, DOCUMENTS = ("fimi", "spmf", "quest", "trees", "gspan"), ("xml", "newick", "smiles")
SMILES_PAGE, MOLFILES_PAGE = 1 << 16, 1 << 19  # RDKit is slow, and reading pauses only between two grids


def _refuse(job: Job, options: Iterable[str], what: str) -> None:
    for option in filter(job.reading.given().__contains__, options):
        remedy = "leave it out, or name a layout with --format"
        raise InputError(
            f"{job.name}: {flag(option)} does not apply to {what}; {remedy}",
            Offer(dict.fromkeys(job.reading.given().keys() & {*options})),
        )


def _take_molecules(column: str, job: Job) -> None:
    """To a table, its molecules are its items."""
    for option in job.reading.given().keys() & {"item", "time", "source", "target", "item_separator", "bins"}:
        raise InputError(f"{job.name}: {flag(option)} does not apply to molecules; leave it out")
    if job.reading.format in LAYOUTS:
        raise InputError(f"{job.name}: --format {job.reading.format} does not apply to molecules; leave it out")
    job.reading = replace(job.reading, smiles=column, item=(column,))
    most = MOLFILES_PAGE if column == MOLFILE else SMILES_PAGE
    job.budget = replace(job.budget, page=min(job.budget.page, most))


def _read_format(name: str, files: Iterable[TextFile], job: Job) -> Stream:
    _refuse(job, TABLE_OPTIONS if name == "xml" else [*TABLE_OPTIONS, "record"], f"the {name} format")
    if name == "smiles":
        from vatmine.readers.text import smiles

        return smiles.read(files, job)
    if name == "newick":
        from vatmine.readers.text import newick

        return newick.read(files, job)
    if name == "xml":
        from vatmine.readers.text import documents

        return documents.read(files, job)
    from vatmine.readers.text import native

    return native.read(name, files, job)


def _read_paths(paths: list[str], job: Job) -> Stream:
    reading = job.reading
    for path in paths:
        with reading_errors(path):
            if path != "-":
                os.stat(path)
    names = {reading.format or EXTENSIONS.get(extension_of(path)) for path in paths}
    if len(names) > 1:
        raise InputError(f"{job.name}: the files have different formats; name one with --format, or mine them apart")
    name = names.pop()
    if name == "sdf":
        job.reading = replace(job.reading, format=name)
        if reading.smiles is None:
            _take_molecules(MOLFILE, job)
    elif name == "fimi" and reading.format is None and reading.delimiter is not None:
        name = None  # a table, as MovieLens' .dat files are
    elif name == "smiles" and reading.smiles is not None:
        name = None
    files: Iterable[TextFile] = (TextFile(path, reading.encoding) for path in paths)
    if name == "xes":
        from vatmine.readers.tables import records, xes

        _refuse(job, ["header", "delimiter", "sheet", "record"], "an XES log")
        return records.read([xes.table(files, job)], job)
    if name == "fimi" and reading.format is None:
        opened = next(iter(files))
        if is_spmf(opened, job):
            name = "spmf"
        else:
            check_words(opened, job)
        return _read_format(name, chain([opened], files), job)
    if name in (*NATIVE, *DOCUMENTS):
        return _read_format(name, files, job)
    first = None
    if name is None and not os.path.isdir(paths[0]) and may_be_native(paths[0], job):
        first = next(iter(files))
        if name := native_format(first, job):
            return _read_format(name, chain([first], files), job)
    from vatmine.readers.tables.formats import read_files

    return read_files(paths, first, job)


def _read_python(data: Any, job: Job) -> Stream:
    if isinstance(data, Mapping) or any(
        hasattr(data, name) for name in ("shape", "__arrow_c_stream__", "collect_schema")
    ):
        from vatmine.readers.tables import frames

        return frames.read(data, job)
    if hasattr(data, "adj") or not isinstance(data, Iterable):
        raise InputError(f"a {type(data).__name__} cannot be mined; give a path, a table or a list of records")
    if job.reading.names_columns or (job.reading.map and job.reading.map.columns):
        from vatmine.readers.tables.formats import read_rows

        return read_rows(data, job)
    from vatmine.readers.objects import lists

    return lists.read(data, job)


def _read(data: Any, paths: list[str] | None, job: Job) -> Stream:
    if paths is None:
        return _read_python(data, job)
    if job.reading.query is None:
        return _read_paths(paths, job)
    from vatmine.readers.tables.formats import read_query

    return read_query(paths[0], job)


def _naming_lines(batches: Iterator[Batch], data: Any, paths: list[str] | None, job: Job) -> Iterator[Batch]:
    """With the line at which an id gets a second class, if the input can be read again."""
    try:
        yield from batches
    except TwoClasses as fault:
        if all(map(os.path.isfile, paths)) if paths else isinstance(data, Sized):
            again = replace(job, doubted=fault.record, parts=WHOLE, positions=job.reading.positions_before)
            next(_read(data, paths, again)[1], None)
        raise


def _name(paths: list[str] | None) -> str:
    if paths is None:
        return "the data"
    if any(map(is_url, paths)):
        return "the query"
    return name_of(paths[0]) + (f" and {len(paths) - 1} more" if len(paths) > 1 else "")


def _check(reading: Reading, paths: list[str] | None) -> None:
    if reading.format is not None and reading.format not in FORMATS:
        raise InputError(f"--format {reading.format} is unknown; choose from {', '.join(FORMATS)}")
    if reading.session_gap and reading.window:
        raise InputError("--session-gap and --window both cut the log into records; leave one out")
    if reading.class_ is not None and reading.classes is not None:
        raise InputError("--class and --classes both give the classes; leave one out")
    if reading.outcome is not None and reading.outcomes is not None:
        raise InputError("--outcome and --outcomes both give the outcomes; leave one out")
    if reading.bins and (reading.format in ("baskets", "onehot") or reading.source is not None):
        raise InputError("--bins makes items of the form column=range; give --format table, or leave it out")
    urls = sum(map(is_url, paths or ()))
    if urls != (reading.query is not None) or (urls and len(paths or ()) > 1):
        raise InputError("a database is read with one URL and --query, as in sqlite:///shop.db --query 'SELECT ...'")


def _lists_smiles(data: Any, reading: Reading) -> bool:
    """Whether a list of text holds molecules, and not the names of their files."""
    if reading.format != "smiles" or not (isinstance(data, list | tuple) and data and isinstance(data[0], str)):
        return False
    return not (data[0] == "-" or os.path.exists(data[0]) or extension_of(data[0]) in (*EXTENSIONS, ".txt"))


def open_input(
    data: Any,
    reading: Reading,
    shapes: tuple[Shape, ...] | None,
    budget: Budget,
    scratch: Callable[[], Storage],
    watch: Watch | None = None,
    target: str | None = None,
    parts: Parts = WHOLE,
) -> Source:
    """Open a path, a list of paths, "-", a database URL or Python data. `shapes` are those of the kind, best first.

    `target` is the class for which `--bins auto` cuts.
    """
    paths = None if _lists_smiles(data, reading) else paths_of(data)
    mapper = None
    if reading.map is not None or reading.bins:
        from vatmine.readers.mapping.mapfile import mapper_of

        mapper = mapper_of({} if reading.map is None else reading.map)
        reading = mapper.applied_to(reading)
    _check(reading, paths)
    if target is not None and isinstance(reading.classes, Iterator):  # they are read twice
        reading = replace(reading, classes=list(reading.classes))
    job = Job(_name(paths), reading, shapes, budget, scratch, watch or unwatched, target, parts)
    job.positions = reading.positions_before
    if reading.smiles is not None:
        _take_molecules(reading.smiles, job)
    shape, batches = _read(data, paths, job)
    if reading.cut and not job.reading.time:
        raise InputError(f"{job.name}: {NEEDS_TIME}")
    if reading.id and reading.class_ is not None and not reading.cut:
        batches = _naming_lines(batches, data, paths, job)
    if reading.skip_invalid and not job.molecules:
        raise InputError(f"{job.name}: --skip-invalid is for molecules; leave it out, or give --smiles COL")
    if reading.attributes and not job.has_attributes:
        raise InputError(f"{job.name}: --attributes is for XML documents; leave it out, or give --format xml")
    if shapes and shape not in shapes:
        found, needed = KINDS[shape], KINDS[shapes[0]]
        raise InputError(
            f"{job.name}: it holds {found}s, not {needed}s; give --kind {found}, or another --format",
            Offer({"kind": found}),
        )
    batches = map(relabel.in_one_form, batches)
    if shape is Shape.ITEMS and job.wanted in (Shape.EVENTS, Shape.EDGES) and (reading.missing or mapper):
        shape, batches = Shape.EVENTS, map(relabel.as_events, batches)  # so that positions survive the next steps
    if shape in (Shape.ITEMS, Shape.EVENTS):
        batches = (relabel.without(batch, reading.missing) for batch in batches)
    elif not job.tabular:
        _refuse(job, ["missing"], f"{KINDS[shape]}s")
    if mapper:
        job.molecules &= not mapper.groups  # renamed atoms are no elements
        from vatmine.readers.mapping.taxonomy import relabelled

        batches = relabelled(batches, shape, mapper, job)
    if reading.classes is not None:
        batches = relabel.with_classes(batches, job)
    if reading.outcomes is not None:
        from vatmine.readers.outcomes import with_outcomes

        batches = with_outcomes(batches, job)
    job.take_part(paths or [])
    return Source(job, shape, relabel.bounded(batches, job.batch_rows), mapper.parents() if mapper else {})
