"""The block log, the sort keys and the index, without a search."""

import itertools
import json
import random
from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import quick

from vatmine.storage.backends import open_storage
from vatmine.storage.family import index
from vatmine.storage.family import log as logs
from vatmine.storage.family.log import BlockLog, Patterns, Window, block_entries, block_of
from vatmine.vat.bulk.family.keys import keys_of, patterns_of, ranks_of
from vatmine.vat.patterns import codes_of
from vatmine.vat.search.blocks import Block


@pytest.fixture
def store():
    with open_storage("memory", None) as storage:
        yield storage


def varints(*numbers):
    out = bytearray()
    for number in numbers:
        while number >= 128:
            out.append(number & 127 | 128)
            number >>= 7
        out.append(number)
    return bytes(out)


def block(entries):
    """Written from docs/format.md. An entry is its words and its count."""
    data, tallies, before = b"", [], []
    for words, count in entries:
        shared = len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], zip(before, words, strict=False))))
        size = sum(word >= 0 for word in words)
        zigzag = [2 * word if word >= 0 else -2 * word - 1 for word in words[shared:]]
        data += varints(shared, len(zigzag), *zigzag, size, count)
        tallies.append([size, len(words) - size, 1, count])
        before = words
    return Block(data, np.array(tallies, np.int64).reshape(-1, 4))


def listed(batches):
    return [pair for batch in batches for pair in zip(batch.codes.tolist(), batch.counts.tolist(), strict=True)]


def batch_of(rows):
    codes, sizes, counts, extra = zip(*rows, strict=True)
    return Patterns(codes_of(codes), np.array(sizes), np.array(counts), np.array(extra, np.int64).ravel())


folded_words = st.lists(st.tuples(st.sampled_from([0, 1, 2, 3, 4, 300]), st.booleans()), unique_by=lambda pair: pair[0])
entries = st.lists(st.tuples(folded_words.map(lambda ws: [~w if f else w for w, f in ws]), st.integers(1, 200)))


@quick(150)
@given(entries, st.integers(1, 3), st.integers(1, 6), st.sets(st.integers(0, 4), max_size=2), st.integers(0, 100))
def test_folded_entries_unfold_to_the_sets_in_the_window(entries, least, most, required, min_count):
    expected = []
    for words, count in entries:
        plain, folded = [w for w in words if w >= 0], [~w for w in words if w < 0]
        for size in range(len(folded) + 1):
            sets = (sorted([*plain, *more]) for more in itertools.combinations(folded, size))
            expected += [(code, count) for code in sets if least <= len(code) <= most]
    with open_storage("memory", None) as store:
        log = BlockLog(store, "f/", True, least, most)
        log.append(block(entries[:2]))
        log.append(block(entries[2:]))
        assert sorted(listed(log.batches())) == sorted(expected)
        assert (log.totals.patterns, log.totals.support_sum) == (len(expected), sum(count for _, count in expected))
        window = log.window._replace(required=np.array(sorted(required), np.int32), min_count=min_count)
        chosen = [(code, count) for code, count in expected if required <= set(code) and count >= min_count]
        assert sorted(listed(log.batches(window))) == sorted(chosen)


def test_an_entry_for_2_to_the_80_patterns_is_counted_and_read_in_parts(store):
    log, entry = BlockLog(store, "f/", True), block([([~label for label in range(80)], 5)])
    log.append(entry)
    assert log.totals.patterns == 2**80 - 1
    assert block_entries(entry, True).tolist() == [[5, 0, 80]]
    codes = [code for code, _ in listed(itertools.islice(log.batches(), 3))]
    in_order = itertools.chain.from_iterable(itertools.combinations(range(80), size) for size in (1, 2, 3))
    assert len(codes) > comb(80, 2) and codes == list(map(list, itertools.islice(in_order, len(codes))))


def test_only_the_pages_of_a_state_survive(store, monkeypatch):
    monkeypatch.setattr(logs, "PAGE_BYTES", 12)
    log = BlockLog(store, "f/", False)
    for label in range(20):
        log.append(block([([label], label + 1)]))
    state = json.loads(json.dumps(log.state()))
    log.append(block([([99], 1)]))
    log.flush()
    reopened = BlockLog(store, "f/", False, state=state)
    reopened.discard_uncommitted()
    assert sorted(store.keys()) == sorted(reopened.keys())
    reopened.append(block([([50], 1)]))
    assert [code for code, _ in listed(reopened.batches())] == [[label] for label in [*range(20), 50]]
    assert len(list(reopened.cursors(Window(False, min_count=19)))) == 1
    assert len(list(reopened.cursors(Window(False, required=np.array([7], np.int32))))) == 1
    reopened.delete()
    assert not list(store.keys())


words = st.integers(-(2**31), 2**31 - 1) | st.sampled_from([-32, -31, -30, -1, 0, 159, 160, 16287, 16288])
numbers = st.integers(0, 2**31 - 1) | st.integers(254, 257)
rows = st.tuples(st.lists(words, max_size=4), numbers, numbers, st.tuples(st.integers(0, 2**62)))


@quick(150)
@given(st.lists(rows, min_size=1, max_size=12))
def test_blocks_and_keys_keep_patterns_and_keys_sort_as_they_do(rows):
    batch = batch_of(rows)
    for by_code, order in (True, lambda r: (r[0], -r[2], r[1], r[3])), (False, lambda r: (-r[2], r[1], r[0], r[3])):
        keys = keys_of(batch, by_code)
        assert [row for _, row in sorted(zip(keys.tolist(), rows, strict=True))] == sorted(rows, key=order)
        back = patterns_of(keys, 1, by_code)
        assert listed([back]) == listed([batch]) and back.extra.tolist() == batch.extra.tolist()
    assert block_entries(block_of(batch), False, 1).tolist() == [[count, size, 0] for _, size, count, _ in rows]


def test_ranks_put_higher_scores_first():
    scores = np.array([np.inf, 3.5, 1e-300, 0.0, -1e-300, -2.0, -7.0])
    assert (np.diff(ranks_of(scores).view(np.uint64).astype(object)) > 0).all()


@pytest.mark.parametrize("number", [0, 1, 4, 5, 16, 17, 200])
def test_the_index_finds_what_it_holds_and_nothing_else(store, monkeypatch, number):
    monkeypatch.setattr(index, "NODE", 4)
    codes = [list(code) for size in range(1, 5) for code in itertools.product([-1, 0, 2, 500], repeat=size)]
    random.Random(number).shuffle(codes)
    counts = {tuple(code): i + 1 for i, code in enumerate(codes[:number])}
    batches = [batch_of([(code, 1, count, ()) for code, count in sorted(counts.items())])] if number else []
    opened = index.Index(store, "i/", index.write_index(store, "i/", batches))
    expected = [counts.get(tuple(code), index.ABSENT) for code in codes]
    assert opened.counts(codes_of(codes)).tolist() == expected
    assert [opened.counts(codes_of([code]))[0] for code in codes[:30]] == expected[:30]
