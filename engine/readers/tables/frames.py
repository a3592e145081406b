"""Tables and matrices from Python: pandas, Polars, Arrow, NumPy and SciPy. They are read a slice at a time."""

from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from vatmine.errors import InputError
from vatmine.readers.grids.grid import Table
from vatmine.readers.objects import lists
from vatmine.readers.source import Job, Stream
from vatmine.readers.strings import used_only
from vatmine.readers.tables import records as tables
from vatmine.readers.tables.columns import folded, named_columns
from vatmine.readers.tables.layouts import marked
from vatmine.readers.values import as_label, flatten
from vatmine.vat.records import Batch, Records, Shape
from vatmine.vat.texts import Texts, starts_of, texts_of


def _check_amounts(amounts: np.ndarray, job: Job) -> None:
    if amounts.dtype.kind == "b":
        return
    if (amounts < 0).any():
        raise InputError(
            f"{job.name}: {amounts[amounts < 0][0]} is neither yes nor no; leave its column out, or give another format"
        )


def _dense(rows: Callable[[int, int], np.ndarray], shape: tuple[int, int], names: Texts, job: Job) -> Iterator[Batch]:
    step = max(1, 2 * job.batch_rows // max(shape[1], 1))
    for start in range(0, shape[0], step):
        part = rows(start, start + step)
        _check_amounts(part, job)
        present = part if part.dtype.kind == "b" else part > 0
        if job.reading.format is None and present is not part and (part[present] != 1).any():
            raise InputError(
                f"{job.name}: it holds numbers other than 0 and 1; "
                'give format="onehot" if they are amounts, "baskets" if they are items, or "table"'
            )
        yield marked(present, names)


def _sparse(matrix: Any, names: Texts | None, job: Job) -> Iterator[Batch]:
    matrix = matrix.tocsr()
    cuts = np.searchsorted(matrix.indptr, np.arange(0, matrix.nnz, job.batch_rows))
    cuts = np.union1d(cuts, [*range(0, matrix.shape[0], job.batch_rows), matrix.shape[0]]).tolist()
    for start, stop in pairwise(cuts):
        part = matrix[start:stop]
        part.sum_duplicates()
        _check_amounts(part.data, job)
        present = part.data > 0
        if names is None:
            columns, places = np.unique(part.indices[present], return_inverse=True)
            codes, labels = places.astype(np.int32), texts_of(map(as_label, columns.tolist()))
        else:
            codes, labels = used_only(part.indices[present].astype(np.int32), names)
        yield Batch(Records(starts_of(present)[part.indptr], codes), labels)


def _is_plain_onehot(job: Job) -> bool:
    reading = job.reading
    return reading.format in (None, "onehot") and not (
        named_columns(reading) or reading.missing or (reading.map and reading.map.columns)
    )


def _is_text(objects: np.ndarray) -> bool:
    """Whether all are text or None, or all are lists of text."""
    kinds = set(map(type, objects)) - {type(None)}
    if kinds and kinds <= {list, np.ndarray}:
        kinds = set(map(type, flatten(each for each in objects if each is not None)))
    return kinds <= {str}


def _by_columns(names: list[Any], length: int, cut: Callable[[int, int, int], Any], job: Job) -> Table:
    """A table whose `cut` gives a column's rows from a start to a stop."""
    from vatmine.readers.tables.arrow import ArrowTable, head_rows
    from vatmine.readers.tables.arrow_columns import pa

    def array(column: int, start: int, stop: int) -> Any:
        part = cut(column, start, stop)
        if isinstance(part, list):
            return part
        if part.dtype == object and not _is_text(part):  # Arrow would choose a type from this slice alone
            return part.tolist()
        try:
            return pa.array(part, from_pandas=True)
        except (pa.ArrowException, TypeError, OverflowError, UnicodeError):
            return part.tolist()

    def slices(columns: list[int], rows: int) -> Iterator[list[Any]]:
        return ([array(i, start, start + rows) for i in columns] for start in range(0, length, rows))

    head = next(slices(list(range(len(names))), head_rows(len(names))), [])
    table = ArrowTable(job.name, names, head, slices, job, True)
    table.length = length
    return table


def _pandas(frame: Any, job: Job) -> Stream:
    kinds = set(frame.dtypes)
    if _is_plain_onehot(job) and kinds:
        names = texts_of(as_label(name) for name in frame.columns)
        if all(hasattr(kind, "fill_value") and kind.fill_value == 0 for kind in kinds):
            return Shape.ITEMS, _sparse(frame.sparse.to_coo(), names, job)
        if kinds == {np.dtype(bool)} or (
            job.reading.format and all(isinstance(kind, np.dtype) and kind.kind in "iu" for kind in kinds)
        ):
            return Shape.ITEMS, _dense(lambda start, stop: frame.iloc[start:stop].to_numpy(), frame.shape, names, job)
    named = set(map(folded, named_columns(job.reading)))
    levels = [name for name in frame.index.names if name not in (None, *frame.columns) and folded(str(name)) in named]
    columns = [frame.index.get_level_values(name).array for name in levels] + [
        column.array for _, column in frame.items()
    ]
    table = _by_columns(
        [*levels, *frame.columns], len(frame), lambda i, start, stop: _dense_part(columns[i][start:stop]), job
    )
    return tables.read([table], job)


def _is_span(kind: Any) -> bool:
    return bool(kind.name.startswith(("period", "interval")))


def _dense_part(array: Any) -> Any:
    """A slice of a pandas column, in a form that Arrow takes without changing its meaning."""
    if array.dtype.name == "category":  # by its codes, as pandas turns integers into floats beside an empty cell
        filled = array.codes >= 0
        if _is_span(array.categories.dtype) or array.categories.dtype == object:
            values = np.full(len(array), None)
            values[filled] = _dense_part(array.categories.array[array.codes[filled]])
            return values
    if _is_span(array.dtype):
        return np.where(array.isna(), np.array(None), np.array(list(map(str, array)), object))
    if hasattr(array, "to_dense"):
        return array.to_dense()
    if type(array).__name__ == "NumpyExtensionArray":
        return array.to_numpy()
    return array


def _matrix(array: Any, job: Job) -> Stream:
    if array.dtype.kind in "biuf" and _is_plain_onehot(job):
        names = texts_of(map(as_label, range(array.shape[1])))
        return Shape.ITEMS, _dense(lambda start, stop: np.ma.filled(array[start:stop], 0), array.shape, names, job)
    if job.reading.format in (None, "baskets") and not named_columns(job.reading):
        return lists.read(array, job)
    table = _by_columns(list(range(array.shape[1])), len(array), lambda i, start, stop: array[start:stop, i], job)
    return tables.read([table], job)


def _arrow_stream(data: Any, job: Job) -> Table:
    from vatmine.readers.tables.arrow import from_batches
    from vatmine.readers.tables.arrow_columns import pa

    if hasattr(data, "collect_schema"):  # Polars, eager or lazy
        rows = max(job.batch_rows // 4, 1)
        frames = data.iter_slices(rows) if hasattr(data, "iter_slices") else data.collect_batches(chunk_size=rows)
        batches = (batch for frame in frames for batch in frame.to_arrow().to_batches())
        return from_batches(job.name, batches, data.collect_schema().names(), job, True)
    reader = pa.RecordBatchReader.from_stream(data)
    return from_batches(job.name, iter(reader), reader.schema.names, job, True)


def read(data: Any, job: Job) -> Stream:
    if hasattr(data, "tocsr"):
        if not _is_plain_onehot(job) or data.ndim != 2:
            raise InputError("a sparse matrix is read as onehot, a row a record; leave out the options for tables")
        return Shape.ITEMS, _sparse(data, None, job)
    if isinstance(data, np.ndarray) and data.dtype.names:
        data = {name: data[name] for name in data.dtype.names}
    if isinstance(data, Mapping):
        columns = [each if isinstance(each, np.ndarray) else list(each) for each in data.values()]
        if len(set(map(len, columns))) != 1:
            raise InputError("a dictionary is read as columns of equal length; for records, give its values()")
        return tables.read(
            [_by_columns(list(data), len(columns[0]), lambda i, start, stop: columns[i][start:stop], job)], job
        )
    if isinstance(data, np.ndarray) and data.ndim == 2:
        return _matrix(data if isinstance(data, np.ma.MaskedArray) else np.asarray(data), job)
    if hasattr(data, "iloc") and data.ndim == 2:
        return _pandas(data, job)
    if isinstance(data, np.ndarray) or hasattr(data, "iloc"):
        return lists.read(data, job)
    if len(getattr(data, "shape", "no")) == 1 or hasattr(data, "num_chunks"):  # one column of Polars or Arrow
        parts = (data[start : start + 1000] for start in range(0, len(data), 1000))
        return lists.read((row for part in parts for row in (getattr(part, "to_list", None) or part.to_pylist)()), job)
    if not (hasattr(data, "__arrow_c_stream__") or hasattr(data, "collect_schema")):
        raise InputError(f"a {type(data).__name__} cannot be mined; convert it to a NumPy array or an Arrow table")
    return tables.read([_arrow_stream(data, job)], job)
