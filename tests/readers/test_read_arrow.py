"""Parquet and Arrow files, whose metadata the readers walk themselves."""

import random

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from reading import Read, read, saved

from vatmine.errors import InputError
from vatmine.readers.tables import parquet_metadata
from vatmine.readers.tables.arrow_columns import decoded_size

CARTS = [[f"{'w' * 200}{(i + j) % 400}" for j in range(i % 4)] for i in range(600)]
TABLE = pa.table({"n": range(600), "cart": CARTS, "unread": [{"a": 1.5, "b": [True]}] * 600})


@pytest.mark.parametrize("rows", [7, 600])
@pytest.mark.parametrize(
    "options",
    [
        *({"compression": codec} for codec in ("none", "snappy", "zstd", "lz4", "gzip")),
        {"data_page_version": "2.0", "write_page_index": True, "use_dictionary": False, "data_page_size": 1000},
    ],
)
def test_a_footer_in_parts_gives_the_same_rows(tmp_path, monkeypatch, rows, options):
    pq.write_table(TABLE, path := tmp_path / "a.parquet", row_group_size=rows, **options)
    monkeypatch.setattr(parquet_metadata, "FOOTER_PART", 1000)
    assert Read(path, item="cart").records == CARTS


@pytest.mark.parametrize("compression", ["uncompressed", "lz4", "zstd"])
def test_files_that_polars_writes(tmp_path, compression):
    frame = pl.from_arrow(TABLE)
    frame.write_parquet(tmp_path / "a.parquet", compression=compression)
    frame.write_ipc(tmp_path / "a.arrow", compression=compression)
    frame.write_ipc_stream(tmp_path / "a.arrows", compression=compression)
    for path in tmp_path.iterdir():
        assert Read(path, item="cart").records == CARTS


def test_compressed_dictionaries(tmp_path):
    pd.DataFrame({"x": pd.Categorical(["a", None, "b"])}).to_feather(path := tmp_path / "a.feather")
    assert read(path, format="table").records == [["x=a"], [], ["x=b"]]


@pytest.mark.parametrize("name", ["a.parquet", "a.arrow"])
def test_damaged_files_are_read_or_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(parquet_metadata, "FOOTER_PART", 100)
    frame, path = pd.DataFrame({"cart": [["a", "b"], ["c"]] * 3}), tmp_path / name
    if name == "a.parquet":
        frame.to_parquet(path, row_group_size=2, store_schema=False)
    else:
        frame.to_feather(path, compression="uncompressed")
    whole, draw, refused = path.read_bytes(), random.Random(1), 0
    for number in range(150):
        damaged = bytearray(whole if number > 1 else whole[: 20 * number])
        for _ in range(3 * bool(damaged)):
            damaged[draw.randrange(len(damaged))] = draw.randrange(256)
        try:
            Read(saved(tmp_path, f"{number}{name}", bytes(damaged)), item="cart")
        except InputError:
            refused += 1
    assert refused > 30


def test_a_value_counts_each_time_that_it_occurs():
    words = pa.array(["x" * 1000, None] * 50)
    lists = pa.ListArray.from_arrays(np.arange(101), words)
    for column in [words, words.dictionary_encode(), words.cast(pa.string_view()), lists, words.to_pylist()]:
        assert 10_000 <= decoded_size(column[40:60]) <= 21_000
