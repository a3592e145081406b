import hashlib
import itertools
import statistics
from collections import Counter

import networkx as nx
import pytest
from click.testing import CliRunner

from vatmine import generate
from vatmine.cli.generate import generate as command
from vatmine.errors import InputError
from vatmine.generate.chance import Chance
from vatmine.generate.shapes import SHAPES

QUICK = {"sequences": {"itemsets": 500, "templates": 100}}
DIGESTS = {
    "itemsets": "cab6c361e3b94dd3",
    "sequences": "ee2403a88000429f",
    "trees": "38dabcfb80d9a471",
    "graphs": "3070f716cd5b8a8b",
}


def text(model, records, seed=7, **shape):
    return b"".join(getattr(generate, model)(records, seed, **QUICK.get(model, {}) | shape))


def rows(model, records, **shape):
    return [list(map(int, line.split())) for line in text(model, records, **shape).splitlines()]


def itemset_sizes(records, **shape):
    for items in rows("itemsets", records, **shape):
        assert items == sorted(set(items)) and 1 <= items[0] <= items[-1] <= shape.get("labels", 1000)
        yield len(items)


def sequence_sizes(records, **shape):
    for *tokens, close, end in rows("sequences", records, **shape):
        events = [list(items) for gap, items in itertools.groupby(tokens, lambda token: token == -1) if not gap]
        assert (close, end, len(events)) == (-1, -2, tokens.count(-1) + 1)
        assert all(items == sorted(set(items)) and items[0] > 0 for items in events)
        yield from map(len, events)


def tree_sizes(records, **shape):
    for i, (first, second, length, *tokens) in enumerate(rows("trees", records, **shape)):
        depths = list(itertools.accumulate(-1 if token == -1 else 1 for token in tokens))
        assert (first, second, length) == (i, i, len(tokens))
        assert min(depths) == depths[-1] == 1 and max(depths) <= shape.get("depth", 10) + 1
        yield len(tokens) // 2 + 1


def graph_sizes(records, **shape):
    for i, record in enumerate(text("graphs", records, **shape).decode().split("t # ")[1:]):
        (number,), *lines = map(str.split, record.splitlines())
        edges = [line[1:3] for line in lines if line[0] == "e"]
        graph = nx.Graph(edges)
        assert int(number) == i and set(graph) == {line[1] for line in lines if line[0] == "v"}
        assert graph.number_of_edges() == len(edges) and nx.is_connected(graph) and not nx.number_of_selfloops(graph)
        yield len(edges)


SIZES = {"itemsets": itemset_sizes, "sequences": sequence_sizes, "trees": tree_sizes, "graphs": graph_sizes}
models = pytest.mark.parametrize("model", SHAPES)


@models
def test_a_seed_gives_the_same_bytes_everywhere(model):
    assert hashlib.sha256(text(model, 500)).hexdigest()[:16] == DIGESTS[model]
    assert text(model, 500, seed=8) != text(model, 500)


@models
def test_more_records_only_add_to_the_end(model):
    assert text(model, 30_000).startswith(text(model, 12_345))
    assert text(model, 0) == b""


@models
@pytest.mark.parametrize("size", [4, 15])
def test_records_are_well_formed_and_have_the_mean_size(model, size):
    shape = {"template_size": 2} if model in ("graphs", "itemsets") else {}
    assert statistics.mean(SIZES[model](1000, size=size, **shape)) == pytest.approx(size, rel=0.12)


@models
def test_each_option_at_its_least(model):
    least = {name: option.least for name, option in SHAPES[model].items()}
    for shape in [least, *({name: value} for name, value in least.items() if name not in ("nodes", "depth"))]:
        assert len(list(SIZES[model](30, **shape))) >= 30


def test_templates_make_pairs_far_more_frequent_than_chance_would():
    pairs = Counter(pair for items in rows("itemsets", 5000, templates=50) for pair in itertools.combinations(items, 2))
    assert max(pairs.values()) > 200


def test_without_corruption_a_lone_template_is_every_record():
    assert len(set(text("itemsets", 50, templates=1, corruption=0).splitlines())) == 1


def test_exponential_numbers_have_their_mean_and_spread():
    chance = Chance(1)
    drawn = [chance.exponential() for _ in range(20_000)]
    assert (statistics.fmean(drawn), statistics.stdev(drawn)) == pytest.approx((1, 1), abs=0.03)


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        ("itemsets", {"records": -1}, "records"),
        ("itemsets", {"seed": -1}, "seed"),
        ("itemsets", {"size": float("nan")}, "size"),
        ("itemsets", {"labels": 2.5}, "whole"),
        ("itemsets", {"depth": 3}, "no option depth"),
        ("itemsets", {"templates": 200_000, "template_size": 100}, "templates would hold"),
        ("sequences", {"events": 1000, "size": 100}, "record would hold"),
        ("trees", {"size": 50, "nodes": 20}, "master tree has 20"),
    ],
)
def test_bad_options_are_refused_at_the_call(model, options, cause):
    with pytest.raises(InputError, match=cause):
        getattr(generate, model)(**{"records": 1} | options)


def test_the_command_writes_to_a_file_or_to_standard_output(tmp_path):
    arguments = ["graphs", "--records", "9", "--seed", "7", "-T", "6", "--edge-labels", "2"]
    expected = text("graphs", 9, size=6, edge_labels=2)
    assert CliRunner().invoke(command, arguments).stdout_bytes == expected
    assert CliRunner().invoke(command, [*arguments, "-o", str(tmp_path / "a.gspan")]).output == ""
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [expected]
