"""The joins of patterns with their parents agree, however little memory each has."""

import pytest
from samples import sample
from support import counts_of

import vatmine
from vatmine.family import hash_join
from vatmine.vat.bulk.family import batches


def by_definition(family, only):
    kind, records = family.run.kind, family.run.records
    found = list(family.batches())
    counts = {tuple(code): n for batch in found for code, n in zip(batch.codes.tolist(), batch.counts, strict=True)}
    beaten = {code for code, count in counts.items() if count == records and only == "generators"}
    for batch in found:
        codes, (parents, owners) = batch.codes.tolist(), kind.parents(batch.codes)
        for parent, owner in zip(map(tuple, parents.tolist()), owners, strict=True):
            if only == "maximal" or counts.get(parent) == batch.counts[owner]:
                beaten.add(tuple(codes[owner]) if only == "generators" else parent)
    labels = family.run.alphabet.values
    return {kind.decode(code, labels): count for code, count in counts.items() if code not in beaten}


@pytest.mark.parametrize("kind", ["itemset", "sequence", "tree", "graph", "clique"])
@pytest.mark.parametrize("most_bytes, most_loads", [(1 << 30, 4), (1500, 10**6), (1, 0)], ids=["one", "loads", "sort"])
def test_each_join_selects_by_the_definition(kind, most_bytes, most_loads, monkeypatch):
    records, options = sample(kind)
    family = vatmine.mine(records, **options)
    monkeypatch.setattr(hash_join, "MOST_BYTES", most_bytes)
    monkeypatch.setattr(hash_join, "MOST_LOADS", most_loads)
    monkeypatch.setattr(batches, "BATCH", 16)
    monkeypatch.setattr(hash_join, "BATCH", 16)
    for only in ("closed", "maximal", "generators"):
        assert counts_of(getattr(family, only)()) == by_definition(family, only)
    assert counts_of(vatmine.mine(records, **options, only="generators")) == by_definition(family, "generators")
