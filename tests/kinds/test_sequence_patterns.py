"""The pattern functions of sequences, multisets and walks, and their kernels in arenas that are hard to fit."""

import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import multiset, sequence, walk
from ordered import seeds
from support import quick
from test_sequence import MIXES, bounds_for, timed_records
from test_walk import multigraphs

from vatmine.errors import InputError
from vatmine.kinds.base import Setting, Style
from vatmine.kinds.multiset import Multiset
from vatmine.kinds.sequence import Sequence
from vatmine.kinds.walk import Walk
from vatmine.vat.frames import TOP
from vatmine.vat.patterns import codes_of
from vatmine.vat.records import Clock, Records
from vatmine.vat.search.workspace import Goal
from vatmine.vat.texts import starts_of

LABELS = "abcdefg"


def bound(kind, shape=None, labels=LABELS):
    kind.bind(Setting(shape or kind.shapes[0], Clock(), np.ones(len(labels), np.int64), 0))
    return kind


def code_of(kind, pattern):
    return kind.encode(pattern, LABELS.index)


def record_of(rows):
    labels = np.array([LABELS.index(label) for _, label in rows], np.int32)
    return Records(starts_of([len(rows)]), labels, np.array([time for time, _ in rows], np.int64))


def occurrences(kind, patterns, record):
    workspace = kind.workspace(Goal(len(LABELS)), 4000)
    workspace.registers[TOP] = len(next(workspace.enter(record)))
    return {p: kind.contains()(workspace.search, np.array(code_of(kind, p), np.int32), 0) for p in patterns}


def parents(kind, patterns):
    found, owners = kind.parents(codes_of(code_of(kind, pattern) for pattern in patterns))
    return {(patterns[i], kind.decode(code, LABELS)) for i, code in zip(owners, found.tolist(), strict=True)}


def some_patterns(rng, number=12):
    found = sorted({pattern for record in timed_records(rng) for pattern in sequence.ends(record)})
    return rng.choices(found, k=number)


@quick(30)
@given(seeds, st.sampled_from([(), *MIXES]))
def test_parents_of_sequences(rng, mix):
    patterns, contiguous = some_patterns(rng), "induced" in mix or "max_gap" in mix
    expected = {(p, parent) for p in patterns for parent in sequence.parents(p, contiguous) if parent}
    assert parents(Sequence(**bounds_for(mix, rng)), patterns) == expected


@pytest.mark.parametrize(("kind", "oracle"), [(Multiset(), multiset), (Walk(), walk)])
def test_parents_of_multisets_and_walks(kind, oracle):
    patterns = [tuple(text) for text in ("aa", "ab", "aab", "abbbc")]
    assert parents(kind, patterns) == {(p, parent) for p in patterns for parent in oracle.parents(p) if parent}


@quick(60)
@given(seeds, st.sampled_from([(), *MIXES]))
def test_a_pattern_as_a_record_holds_its_sub_patterns(rng, mix):
    kind, patterns = bound(Sequence(**bounds_for(mix, rng))), some_patterns(rng, 30)
    records = kind.as_records(codes_of(code_of(kind, pattern) for pattern in patterns))
    below = [patterns[-1]]
    for pattern in below:
        below += set(sequence.parents(pattern, "induced" in mix or "max_gap" in mix)) - {(), *below}
    found = occurrences(kind, patterns + below, records.take(np.array([len(patterns) - 1])))
    assert {pattern for pattern in found if found[pattern]} == set(below)


@pytest.mark.parametrize("shape", Walk.shapes)
def test_a_walk_as_a_record_holds_its_sub_patterns(shape):
    kind = bound(Walk(), shape)
    records = kind.as_records(codes_of([code_of(kind, list("dd")), code_of(kind, list("abac"))]))
    found = occurrences(kind, map(tuple, ["aa", "ac", "bac", "cb", "bb", "da"]), records.take(np.array([1])))
    assert list(found.values()) == [1, 1, 1, 0, 0, 0]


@quick(40)
@given(seeds, st.sampled_from([(), *MIXES]))
def test_the_vat_of_a_sequence_lists_the_times_at_which_it_ends(rng, mix):
    events, bounds = timed_records(rng)[0], bounds_for(mix, rng)
    kind, record = bound(Sequence(**bounds)), record_of([(time, x) for time, items in events for x in items[::-1]])
    ends = sequence.ends(events, **bounds)
    for pattern in rng.choices(sorted(ends), k=10):
        assert list(kind.vat_rows(code_of(kind, pattern), record)) == [(time,) for time in sorted(ends[pattern])]
    patterns = sequence.ends(events)
    assert occurrences(kind, patterns, record) == {pattern: len(ends.get(pattern, ())) for pattern in patterns}


@quick(30)
@given(seeds)
def test_the_vat_of_a_walk_lists_the_times_at_which_it_ends(rng):
    edges, kind = sorted(multigraphs(rng)[0], key=lambda edge: edge[2]), bound(Walk())
    record, ends = record_of([(time, vertex) for *vertices, time in edges for vertex in vertices]), walk.ends(edges)
    for pattern, last in ends.items():
        assert list(kind.vat_rows(code_of(kind, pattern), record)) == [(edges[i][2],) for i in sorted(last)]
    assert occurrences(kind, ends, record) == {pattern: len(last) for pattern, last in ends.items()}


@pytest.mark.parametrize(
    ("kind", "a", "b", "joined"),
    [
        (Sequence(), "a b", "a c", {"a b c", "a c b", "a bc"}),
        (Sequence(), "ab", "a c", {"ab c"}),
        (Sequence(max_gap=2), "a b", "a c", {"a bc"}),
        (Multiset(), "a b", "a c", {"a b c"}),
        (Walk(), "a b c", "a b d", {"a b c d", "a b d c"}),
    ],
)
def test_join(kind, a, b, joined):
    def code(text):
        return tuple(code_of(kind, list(map(list, text.split())) if kind.name == "sequence" else text.split()))

    assert set(map(tuple, kind.join(code(a), code(b)))) == set(map(code, joined))


@pytest.mark.parametrize(
    ("style", "texts"),
    [
        (Style.TEXT, ["a", "ab -> c -> a"]),
        (Style.JSON, ["a", "ab],[c],[a"]),
        (Style.SPMF, ["a", "ab -1 c -1 a"]),
    ],
)
def test_tokens(style, texts):
    kind = Sequence()
    tokens = kind.tokens(codes_of([code_of(kind, ["a"]), code_of(kind, [["b", "a", "b"], {"c"}, "a"])]), style)
    assert ["".join(LABELS[word] if word >= 0 else chr(~word) for word in each) for each in tokens.tolist()] == texts


@pytest.mark.parametrize(("kind", "pattern"), [(Sequence(), [["a"], []]), (Multiset(), "ab"), (Walk(), ["a"])])
def test_what_is_no_pattern_is_refused(kind, pattern):
    with pytest.raises(InputError):
        code_of(kind, pattern)


def search(kind, records, min_count, arena_words):
    """The number of patterns and the sum of their counts; None if the arena is too small to go on."""
    counts = Counter(label for rows in np.split(records.labels, records.starts[1:-1]) for label in np.unique(rows))
    counts = np.array([counts[label] for label in range(len(kind.setting.label_counts))])
    roomy = kind.workspace(Goal(len(counts), min_count, storing=False), max(10_000, arena_words))
    pages, ((root,), _) = [page.copy() for page in roomy.enter(records)], roomy.root(counts, records.number)
    workspace, totals = kind.workspace(roomy.goal, arena_words), np.zeros(4, np.int64)
    fits = workspace.begin(root, 0, root.active, pages, False)
    while fits and any(level.first < level.last for level in workspace.stack()):
        fits = workspace.advance()
        totals += workspace.take_block()[1].sum(axis=0)
    assert not workspace.search.scratch[: 2 * len(workspace.search.scratch) // 3].any()
    return totals[2:].tolist() if fits else None


KINDS = [Sequence(), Sequence(max_gap=2), Sequence(min_gap=2, max_gap=3, max_span=5), Multiset(), Walk()]


@pytest.mark.parametrize("kind", KINDS, ids=["plain", "gap", "all-bounds", "multiset", "walk"])
def test_an_arena_of_any_size_gives_the_answer_or_says_that_it_is_full(kind):
    rng = random.Random(1)
    labels = np.array(rng.choices(range(3), k=48), np.int32)
    records = Records(starts_of([12] * 4), labels, np.arange(48) // 2)
    *smaller, answer = (search(bound(kind), records, 3, words) for words in [*range(100, 2500, 29), 10_000])
    assert answer[0] > 5 and None in smaller and answer in smaller
    assert all(found in (None, answer) for found in smaller)


@pytest.mark.parametrize("kind", KINDS, ids=["plain", "gap", "all-bounds", "multiset", "walk"])
def test_a_million_events_among_short_records_fit_forty_megabytes(kind):
    rows = 2 if kind.name == "walk" else 1
    short = np.repeat([0, 1, 2, 3], rows)[rows - 1 : 4 * rows - rows + 1]
    labels = np.concatenate([np.random.default_rng(1).integers(0, 4, 1_000_000 * rows), short]).astype(np.int32)
    records = Records(starts_of([1_000_000 * rows, len(short)]), labels, np.arange(len(labels)) // rows)
    alone = search(bound(kind), records.take(np.array([1])), 1, 10_000)
    assert search(kind, records, 2, 10_000_000) == [alone[0], 2 * alone[1]]
