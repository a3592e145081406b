"""What a report holds, against the API and brute force."""

import itertools
import random
import sys

import pages
import pytest
from support import command

import vatmine
from vatmine.options.query import Top
from vatmine.report import sources, write_report
from vatmine.report.head import head_of
from vatmine.report.lattice import Lattice, counts_of
from vatmine.report.patience import Patience
from vatmine.report.scenes import BREAK, HEIGHT, graph_scene, tree_scene
from vatmine.storage.family import log as stored
from vatmine.storage.family.log import BlockLog


def items(drawing):
    return tuple(drawing["groups"][0])


def subsets(labels):
    return [each for size in range(len(labels) + 1) for each in itertools.combinations(sorted(labels), size)]


def closures(records):
    """For each closed itemset, its count and its minimal generators."""
    found = {}
    for itemset in subsets(set().union(*records)):
        if holders := [set(record) for record in records if set(itemset) <= set(record)]:
            _, generators = found.setdefault(tuple(sorted(set.intersection(*holders))), (len(holders), []))
            generators += [itemset] * (not any(set(other) < set(itemset) for other in generators))
    return found


def covers(nodes, within):
    pairs = {(a, b) for a in nodes for b in nodes if a != b and within(a, b)}
    return {(a, b) for a, b in pairs if not any((a, c) in pairs and (c, b) in pairs for c in nodes)}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("options", [{}, {"only": "closed"}, {"only": "generators"}, {"max_size": 3}, {"min_size": 3}])
def test_the_lattice_is_that_of_the_records(tmp_path, seed, options):
    records = [[*basket, "always"] if seed == 1 else basket for basket in pages.baskets(14, seed)]
    lattice = pages.content_of(vatmine.mine(records, min_count=2, **options), tmp_path)["lattice"]
    sizes = range(options.get("min_size", 1), options.get("max_size", 99) + 1)
    expected = {each: facts for each, facts in closures(records).items() if facts[0] >= 2 and len(each) in sizes}
    nodes = [items(node["drawing"]) for node in lattice["nodes"]]
    facts = [(node["count"], [*map(items, node["generators"])]) for node in lattice["nodes"]]
    assert dict(zip(nodes, facts, strict=True)) == expected
    assert {(nodes[a], nodes[b]) for a, b in lattice["edges"]} == covers(nodes, lambda a, b: set(a) < set(b))
    depth = {node: depth for depth, row in enumerate(lattice["rows"]) for node in row}
    assert len(depth) == len(nodes) and all(depth[a] < depth[b] for a, b in lattice["edges"])


@pytest.mark.parametrize("always", [[], ["always", "ever"]])
def test_nodes_and_edges_have_the_minimal_rules(tmp_path, always):
    records = [basket + always for basket in pages.baskets(20)]
    family = vatmine.mine(records, min_count=3)
    content = pages.content_of(family, tmp_path)
    nodes = {node["id"]: set(node["labels"]) for node in content["lattice"]["nodes"]}
    basis = {(rule.antecedent, rule.consequent): rule for rule in family.rules(minimal=True)}

    def closure(labels):
        return set.intersection(*(set(record) for record in records if set(labels) <= set(record)))

    ends = {sides: [closure(sides[0]), closure(sides[0] + sides[1])] for sides in basis}
    for part, answer in content["minimal"].items():
        wanted = [nodes[part.split()[end]] for end in (0, -1)]
        shown = {(items(row["antecedent"]), items(row["consequent"])): row for row in answer["rows"]}
        assert shown.keys() == {sides for sides in basis if ends[sides] == wanted} and not answer["more"]
        assert all(row["lift"] == basis[sides].lift for sides, row in shown.items())
    assert sum(len(answer["rows"]) for answer in content["minimal"].values()) > 50


KINDS = [(kind, {}) for kind in pages.OPTIONS] + [("sequence", {"max_gap": 2}), ("tree", {"only": "closed"})]


@pytest.mark.parametrize(("kind", "options"), [*KINDS, ("tree", {"max_size": 3})])
def test_every_kind_has_a_diagram_by_containment(kind, options):
    family = pages.family_of(kind, min_count=3, **options)
    everything = pages.family_of(kind, min_count=3, **{name: options[name] for name in options.keys() & {"max_gap"}})
    lattice, run = Lattice(family), family.run
    diagram = lattice.first(12)

    def pattern(code):
        return run.kind.decode(code, run.alphabet.values)

    closed = {found.pattern: found.count for found in family.closed().sorted()}
    assert [(pattern(code), count) for code, count in diagram.counts.items()] == [*closed.items()][:12]
    below = {code: {f.pattern: f.count for f in everything.subpatterns(pattern(code))} for code in diagram.counts}
    assert diagram.edges == covers(diagram.counts, lambda a, b: pattern(a) in below[b])
    generators = {found.pattern for found in everything.generators()}
    for (code, count), found in zip(diagram.counts.items(), lattice.generators(diagram.counts), strict=True):
        expected = {each for each, own in below[code].items() if own == count and each in generators}
        assert {pattern(each) for each in found.codes if each} == expected
    small, large = min(diagram.edges)
    assert (small, large) in lattice.grown([(small, diagram.counts[small])]).edges
    around = lattice.grown([(large, diagram.counts[large])])
    assert (small, large) in around.edges
    assert {pattern(code): count for code, count in around.counts.items()}.items() <= closed.items()


def test_the_table_holds_the_first_patterns_and_says_so(tmp_path):
    family = vatmine.mine(pages.baskets(), min_count=2).containing("tea")
    content = pages.content_of(family, tmp_path, limit=7, nodes=5, min_confidence="60%")
    rows = content["patterns"]["rows"][:7]
    assert [(items(row["drawing"]), row["count"]) for row in rows] == [(f.pattern, f.count) for f in family.top(7)]
    assert content["patterns"]["total"] == str(len(family)) and content["patterns"]["sure"]["count"] == 7
    assert f"a selection: {len(family)} of the run's" in content["overview"]["notices"][0]
    nodes = [items(node["drawing"]) for node in content["lattice"]["nodes"]]
    assert nodes == [found.pattern for found in family.closed().top(5)]
    rules = [(items(row["antecedent"]), items(row["consequent"]), row["lift"]) for row in content["rules"]["rows"]]
    assert rules[:7] == [(r.antecedent, r.consequent, r.lift) for r in family.rules(0.6).top(7, by="count")]


def test_given_rules_fill_the_table(tmp_path):
    rules = vatmine.mine(pages.baskets(), min_count=5).rules(0.5, consequent="jam")
    rows = pages.content_of(rules, tmp_path)["rules"]["rows"]
    assert {(items(row["antecedent"]), items(row["consequent"])) for row in rows} == {rule[:2] for rule in rules}
    stronger = pages.content_of(rules, tmp_path, min_confidence=0.6)["rules"]["rows"]
    assert 0 < len(stronger) == sum(rule.confidence >= 0.6 for rule in rules) < len(rows)


def test_a_trillion_patterns_are_not_unfolded(tmp_path):
    records = [[*range(40), 100 + i % 3] for i in range(9)] + [[0, 1]]
    content = pages.content_of(vatmine.mine(records, min_count=3), tmp_path, limit=50)
    assert f"{4 * 2**40 - 1:,} itemset patterns" in content["overview"]["headline"]
    assert [node["count"] for node in content["lattice"]["nodes"]] == [10, 9, 3, 3, 3]


def test_only_the_best_pages_are_read(monkeypatch):
    monkeypatch.setattr(stored, "PAGE_BYTES", 64)
    chance = random.Random(3)
    family = vatmine.mine([chance.sample(range(30), 9) for _ in range(200)], min_count=3, quantum=2, threads=1)
    expected, read, cursor = counts_of(next(family.top(3).batches())), [], BlockLog.cursor
    monkeypatch.setattr(BlockLog, "cursor", lambda log, page, header: read.append(page) or cursor(log, page, header))
    head = head_of(family.log, family.view, 3)
    assert counts_of(head.patterns) == expected and not head.hurried
    assert len(read) <= 5 < family.log.pages / 2
    hurried = head_of(family.log, family.view, 3, Patience(-1))
    assert hurried.hurried and hurried.floor == family.log.header.highest


def test_recounted_and_classed_families(tmp_path):
    family = vatmine.mine([["a", "b"], ["a", "b"], ["b"]], min_count=1, classes=["x", "x", "y"])
    table = pages.content_of(family, tmp_path)["patterns"]
    names = [column["name"] for column in table["columns"]]
    assert dict(zip(names, table["rows"][1]["numbers"], strict=True))["growth_rate"] == "∞"
    content = pages.content_of(family.recount([["b"]]), tmp_path)
    assert [row["count"] for row in content["patterns"]["rows"]] == [1, 0, 0]
    assert "recounted" in content["lattice"]["caption"]


def test_molecules_have_bonds(tmp_path):
    (tmp_path / "some.smi").write_text("CC=O\nCC=O\n")
    rows = pages.content_of(vatmine.mine(tmp_path / "some.smi", min_count=2), tmp_path)["patterns"]["rows"]
    assert {row["drawing"]["form"] for row in rows} == {"molecule"}
    assert sorted(len(row["drawing"]["lines"]) for row in rows) == [1, 2, 3]


@pytest.mark.parametrize("seed", range(20))
def test_nodes_of_a_drawing_do_not_overlap(seed):
    chance = random.Random(seed)
    labels = chance.choices(["a", "longer label", "名前"], k=chance.randint(2, 9))
    parents = [-1, *(chance.randrange(i) for i in range(1, len(labels)))]
    edges = [(parent, node, "e") for node, parent in enumerate(parents) if node]
    for drawing in tree_scene(labels, parents), graph_scene(labels, [*edges, (1, 0, "f"), (0, 0, "g")], True):
        nodes = [text for text in drawing["texts"] if text[4] == "node"]
        assert [node[3] for node in nodes] == labels
        for a, b in itertools.combinations(nodes, 2):
            assert abs(a[0] - b[0]) >= (a[2] + b[2]) / 2 or abs(a[1] - b[1]) >= HEIGHT


def test_the_command_leaves_the_session_alone(tmp_path):
    vatmine.mine(pages.baskets(), min_count=5, session=tmp_path / "run", store="flat")

    def files():
        return {path: path.read_bytes() for path in (tmp_path / "run").rglob("*") if path.is_file()}

    before = files()
    done = command("report", tmp_path / "run", "-o", tmp_path / "out.html", "--memory", "256M", "--limit", 3)
    assert "the report holds" in done.stderr and (tmp_path / "out.html").exists() and files() == before
    assert "no run 4" in command("report", tmp_path / "run", "-o", tmp_path / "x.html", "--run", 4, status=2).stderr


def test_refusals_leave_no_file(tmp_path):
    family = vatmine.mine(pages.baskets(), min_count=5)
    for options, message in [
        ({"limit": 10**6}, "limit=1000000"),
        ({"nodes": 0}, "nodes=0"),
        ({"min_confidence": 2}, "range"),
        ({"sort_by": "wracc"}, "no column"),
        ({"ties": True}, "belongs with"),
        ({"correct": "holm"}, "belongs with"),
    ]:
        with pytest.raises(vatmine.InputError, match=message):
            write_report(family, tmp_path / "out.html", **options)
    with pytest.raises(vatmine.InputError, match="missing"):
        write_report(family, tmp_path / "no" / "out.html")
    assert not list(tmp_path.iterdir())


def test_long_patterns_make_a_shorter_head(monkeypatch):
    monkeypatch.setattr("vatmine.report.head.MOST_WORDS", 20)
    family = vatmine.mine(pages.baskets(), min_count=2).where(min_size=4)
    head = head_of(family.log, family.view, 1000)
    assert 0 < head.patterns.number <= 5 and head.floor >= 2
    assert counts_of(head.patterns) == counts_of(next(family.top(head.patterns.number).batches()))


def test_it_needs_no_extra(tmp_path, monkeypatch):
    family = pages.family_of("graph", min_count=3)
    for module in ("networkx", "scipy", "matplotlib"):
        monkeypatch.setitem(sys.modules, module, None)
    assert pages.content_of(family, tmp_path)["lattice"]["edges"]


@pytest.mark.parametrize(
    ("demands", "ranking"),
    [
        ({"consequent": "jam", "max_antecedent": 2}, {"top": 5, "sort_by": "lift"}),
        ({"max_p": 0.05, "correct": "fdr"}, {"sort_by": "p_value"}),
        ({"minimal": True}, {"sort_by": "confidence"}),
        ({"min_improvement": 0.1}, {"sort_by": "leverage"}),
        ({"test": pages.baskets(30, 1)}, {"top": 9, "sort_by": "test_lift", "max_overlap": 0.5}),
    ],
)
def test_it_takes_the_options_of_rules_and_of_ranking(tmp_path, demands, ranking):
    family = vatmine.mine(pages.baskets(), min_count=5)
    content = pages.content_of(family, tmp_path, **demands, **ranking)
    expected = family.rules(**demands).ranked(Top(**ranking))
    found = [(items(row["antecedent"]), items(row["consequent"])) for row in content["rules"]["rows"]]
    assert found == [rule[:2] for rule in expected] and found
    assert len(content["patterns"]["rows"]) == len(family)


def test_a_part_of_the_data_or_of_the_patterns_says_so(tmp_path):
    (tmp_path / "rows.csv").write_text("id,item,shop\n1,a,x\n1,b,x\n2,a,x\n2,b,x\n3,c,y\n")
    family = vatmine.mine(tmp_path / "rows.csv", id="id", item="item", where="shop=x", min_count=1, only="maximal")
    content = pages.content_of(family, tmp_path)
    where, only = content["overview"]["notices"]
    assert "the rows where shop=x." in where and "only the maximal patterns" in only
    assert "1 maximal pattern" in content["lattice"]["caption"]


def test_a_grown_lattice_has_every_edge_and_counts_what_it_leaves_out(monkeypatch):
    monkeypatch.setattr("vatmine.report.lattice.NEIGHBOURS", 3)
    family = vatmine.mine(pages.baskets(), min_count=2)
    lattice = Lattice(family)
    nodes = [*lattice.first(3).counts.items()]
    diagram = lattice.grown([*nodes, nodes[0]])
    assert diagram.edges == covers(diagram.counts, lambda a, b: set(a) < set(b))
    label = family.run.alphabet.values[nodes[0][0][0]]
    assert diagram.above[nodes[0][0]] == (6, len(family.closed().containing(label)) - 1, False)


def test_the_lattice_of_sparse_data_opens_connected(tmp_path):
    family = vatmine.mine([[i] for i in range(30)] * 3 + [[0, 1], [1, 2]] * 2, min_count=2)
    assert len(pages.content_of(family, tmp_path, nodes=12)["lattice"]["edges"]) == 4


def test_long_labels_wrap_in_drawings():
    label = "a label of many words " * 5
    drawing = graph_scene([label, label], [(0, 1, "")], False)
    assert drawing["box"][2] < 600 and drawing["texts"][0][3].replace(BREAK, "") == label


def test_a_report_of_part_of_a_family_still_has_each_common_label(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "FOR_REPORT", sources.Effort(5, 5, 3))
    monkeypatch.setattr(sources, "FOR_A_LABEL", sources.FOR_A_LABEL._replace(patience=60))
    family = vatmine.mine(pages.baskets(), min_count=2)
    content = pages.content_of(family, tmp_path)
    patterns = {items(row["drawing"]) for row in content["patterns"]["rows"]}
    rules = {(items(row["antecedent"]), items(row["consequent"])) for row in content["rules"]["rows"]}
    assert content["patterns"]["floor"] == family.top(4)[3].count and not content["rules"]["counted"]
    for label in pages.WORDS:
        assert {found.pattern for found in family.containing(label).top(10)} <= patterns
        assert {rule[:2] for rule in family.containing(label).rules().top(2)} <= rules
