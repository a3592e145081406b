"""The page in Chromium and Firefox, against the API. A console error or an outside request fails any test."""

import itertools
import os
from contextlib import ExitStack
from urllib.parse import urlencode

import pages
import pytest
from support import summary_of

import vatmine
from vatmine.report import sources, write_report
from vatmine.session.question import Question

pytestmark = pytest.mark.slow
SIDES = """
const labels = (drawing) => [...drawing.children].map((label) => label.textContent);
return [...document.querySelectorAll(arguments[0])].map((part) => [...part.querySelectorAll(".drawing")].map(labels));
"""
TELL_OF_REFUSALS = "() => addEventListener('securitypolicyviolation', (event) => console.error(event.blockedURI))"


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    """A page, and the list in which it notes trouble. An alert makes the driver raise."""
    import browsers

    with ExitStack() as stack:
        try:
            page = stack.enter_context(browsers.open_page(request.param, tmp_path_factory.mktemp("downloads")))
        except browsers.Missing as missing:
            (pytest.fail if os.environ.get("REQUIRE_BROWSERS") else pytest.skip)(str(missing))
        script, trouble = page.driver.script, []

        def requested(event):
            address = (event if isinstance(event, dict) else vars(event))["request"]["url"]
            if not address.startswith(("file:", "data:", "http://127.0.0.1:")):
                trouble.append(address)

        script.add_preload_script(TELL_OF_REFUSALS)
        script.add_console_message_handler(trouble.append)
        script.add_javascript_error_handler(trouble.append)
        page.driver.network.add_event_handler("before_request_sent", requested, [page.driver.current_window_handle])
        yield page, trouble


@pytest.fixture
def page(browser, monkeypatch):
    monkeypatch.setattr(sources, "QUICK", sources.Effort(20, 20, 5, 60))  # so that any family needs a second look
    page, trouble = browser
    trouble.clear()
    page.resize(1280, 720)
    yield page
    page.driver.get("about:blank")
    assert not trouble


@pytest.fixture(params=["report", "explorer"])
def family(request, page, tmp_path):
    family = vatmine.mine(pages.baskets(), min_count=8, session=tmp_path / "run")
    if request.param == "report":
        page.open(write_report(family, tmp_path / "report.html").as_uri())
        yield family
    else:
        with pages.exploring(tmp_path / "run") as address:
            page.open(address)
            yield family


def drawn(page, selector):
    """For each element, the labels of each of its drawings."""
    page.settle()
    return [tuple(map(tuple, part)) for part in page.run(SIDES, selector)]


def tab(page, name):
    page.press(page.named(name))
    page.until(lambda: page.texts("[aria-current=true]") == [name])
    page.settle()


def slide(page, name, *keys):
    page.press(page.named(name), *keys)
    return page.named(name).get_attribute("aria-valuetext")


def test_errors_and_refused_scripts_are_heard_of(page, browser, tmp_path):
    report = write_report(vatmine.mine([["a"]], min_count=1), tmp_path / "report.html")
    report.write_bytes(report.read_bytes().replace(b"</body>", b"<script>1</script></body>"))
    page.open(report.as_uri())
    page.run("console.error('written')")
    page.until(lambda: browser[1], lambda heard: len(heard) >= 2)
    page.driver.get("about:blank")
    browser[1].clear()


def test_search_sort_and_slide(page, family):
    assert drawn(page, ".row") == [(found.pattern,) for found in family.top(25)]
    page.fill("Labels", "BRE, tea")
    chosen = family.containing("bread", "tea").sorted()
    assert drawn(page, ".row") == [(found.pattern,) for found in chosen]
    page.press(page.named("size"))
    assert drawn(page, ".row") == [(found.pattern,) for found in chosen.sorted("size")]
    least = int(slide(page, "Least support", *["RIGHT"] * 4).split("(")[1][:-1])
    assert drawn(page, ".row") == [(found.pattern,) for found in chosen.where(min_count=least).sorted("size")]
    assert 0 < len(chosen.where(min_count=least)) < len(chosen)


def test_the_scatter_plot_and_the_table_of_rules_agree(page, family):
    tab(page, "Rules")
    page.fill("Labels", "jam, tea")
    assert slide(page, "Least confidence", "END", "PAGE_DOWN", "PAGE_DOWN") == "80%"
    expected = {rule[:2] for rule in family.containing("jam", "tea").rules(0.8)}
    assert set(drawn(page, ".row")) == expected and expected
    page.counts(".point", len(expected))
    page.one(".point", place=-1).click()
    assert drawn(page, "tr.marked") == drawn(page, ".readout")


def test_open_a_node_and_an_edge_and_expand_rules(page, family):
    tab(page, "Lattice")
    page.fill("Labels", "jam, tea")
    page.settle()
    slide(page, "Least support", "HOME")
    nodes = [part[0] for part in drawn(page, ".closed")]
    assert set(nodes) == {found.pattern for found in family.closed().containing("jam", "tea")}
    rules = family.rules(minimal=True)
    basis = {rule[:2]: rule for rule in rules}

    def expand_all():
        shown = drawn(page, ".minimal summary")
        for i, sides in enumerate(shown):
            page.press(page.one(".minimal summary", place=i))
            expected = {rule[:2] for rule in rules.expand(basis[sides])}
            page.counts(f".minimal > ul > li:nth-child({i + 1}) li", len(expected))
            assert set(drawn(page, f".minimal > ul > li:nth-child({i + 1}) li")) == expected
        return shown

    page.press(page.one(".closed"))
    assert nodes[0] == ("bread", "butter", "jam", "tea")
    assert expand_all() == [(("jam", "tea"), ("bread",)), (("jam", "tea"), ("butter",))]
    page.press(page.one(".link", "of these have"))
    assert all(basis[sides].confidence < 1 for sides in expand_all()) and drawn(page, ".minimal summary")
    page.run("arguments[0].dispatchEvent(new MouseEvent('click'))", page.one(".wire", place=-1))
    page.counts(".wire.lit", 1)
    slide(page, "Least confidence", "END")
    page.counts(".wire", 0)


def test_grow_from_one_pattern(page, family):
    tab(page, "Lattice")
    start = drawn(page, ".closed")[-1][0]
    page.one(".closed", place=-1).click()
    page.named("Grow from here").click()
    closed = [set(found.pattern) for found in family.closed()]
    pairs = [(a, b) for a in closed for b in closed if a < b and set(start) in (a, b)]
    near = {tuple(sorted(end)) for a, b in pairs if not any(a < c < b for c in closed) for end in (a, b)}
    assert {part[0] for part in drawn(page, ".closed")} == near


@pytest.mark.parametrize("kind", ["itemset", "sequence", "tree", "graph"])
def test_labels_stay_text_and_fit_a_phone(page, tmp_path, kind):
    family = pages.family_of(kind, pages.AWKWARD, include=pages.AWKWARD[0], session=tmp_path / "run")
    page.resize(360, 700)
    page.open(pages.report_of(family, tmp_path, limit=60, nodes=30).as_uri())
    assert page.texts(".facts dd")[2] == pages.AWKWARD[0]
    seen = set()
    for name in page.texts("nav a"):
        tab(page, name)
        if name == "Lattice":
            page.one(".closed", place=-1).click()
        seen |= set(page.texts(".label, .drawing text"))
        assert page.run("return [document.images.length, document.scripts.length]") == [0, 2]
        assert page.run("return document.documentElement.scrollWidth <= innerWidth")
    assert seen == set(pages.AWKWARD)


def test_the_explorer_shows_records_and_exports(page, tmp_path):
    records = [[pages.AWKWARD[1], f"rare {i}"] for i in range(12)]
    vatmine.mine(records, min_count=2, session=tmp_path / "run")
    with pages.exploring(tmp_path / "run") as address:
        page.open(address)
        page.settle()
        page.named("Records").click()
        page.until(lambda: page.texts("dialog h3") == ["10 of 12 records"])
        page.named("More records").click()
        page.counts(".records li", 12)
        assert drawn(page, ".records li") == [(tuple(record),) for record in records]
        assert page.texts(".records .own") == [pages.AWKWARD[1]] * 12
        page.press(page.focused, "ESCAPE")
        page.counts("dialog", 0)
        page.settle()
        page.named("Export").click()
        page.says("dialog", "1 pattern, in the table's order")
        page.named("JSON Lines").click()
        download = page.downloads / "patterns.jsonl"
        assert pages.AWKWARD[1] in page.until(lambda: download.exists() and download.read_text())


def test_an_empty_family_says_so(page, tmp_path):
    page.open(write_report(vatmine.mine([["a"], ["b"]], min_count=2), tmp_path / "report.html").as_uri())
    page.says("#notices", "This family is empty")
    for name, text in ("Rules", "0 rules"), ("Lattice", "No closed pattern"):
        tab(page, name)
        page.says("main", text)


def test_an_unfinished_run_says_so_and_is_followed(page, tmp_path):
    pages.leave_unfinished(tmp_path / "run")
    page.open(write_report(vatmine.open(tmp_path / "run").family(), tmp_path / "report.html").as_uri())
    page.says("#notices", "unfinished")
    with pages.exploring(tmp_path / "run") as address:
        page.open(f"{address}#lattice")
        page.says("main", "when the run is finished")
        page.says("#status", "Stopped")
        total = summary_of("resume", tmp_path / "run")["patterns"]
        page.says("#headline", f"{total} itemset patterns")
        assert page.texts("#notices") == [""]
        page.until(lambda: page.one(".closed").is_displayed())
        tab(page, "Patterns")
        page.says(".pager", f"of {total}")


def go(page, tab, **values):
    change = "onhashchange = () => arguments[1](); location.hash = arguments[0]"
    page.driver.execute_async_script(change, f"{tab}?{urlencode(values)}")
    page.settle()


def above_the_gap(page):
    return drawn(page, ".row:not(.gap ~ .row)")


RULE_QUESTIONS = [
    ({}, {}),
    ({"search": "BREAD"}, {"include": ["bread"]}),
    ({"min_confidence": 90}, {"min_confidence": "90%"}),
    ({"min_count": 12}, {"min_count": 12}),
    ({"if": "milk oat", "then": "bread"}, {"antecedent": "oat milk", "consequent": "bread"}),
    ({"search": "tea -> jam"}, {"antecedent": "tea", "consequent": "jam"}),
]


@pytest.mark.parametrize("is_live", [False, True])
def test_rows_are_those_of_the_command_in_a_family_beyond_every_cap(page, tmp_path, is_live):
    family = vatmine.mine(pages.baskets(), min_count=2, session=tmp_path / "run")
    with pages.exploring(tmp_path / "run") as address:
        page.open(address if is_live else pages.report_of(family, tmp_path, limit=12).as_uri())
        for (values, options), by in itertools.product(RULE_QUESTIONS, ["count", "lift", "p_value"]):
            expected = Question(options | {"sort_by": by}, of_rules=True).answer(family)
            go(page, "rules", **values, rules_by=by)
            found = above_the_gap(page)
            assert found == [rule[:2] for rule in expected[: len(found)]]
            if is_live or not values:
                assert page.texts(".caption")[0].startswith(f"{len(expected):,} rules")
            if is_live or not page.all(".gap"):
                assert len(found) == min(25, len(expected))
            elif not values or ("include" in options and by != "p_value"):
                assert len(found) >= 10
        go(page, "rules", rules_page=9)
        if is_live:
            assert above_the_gap(page) == [rule[:2] for rule in family.rules().sorted()[225:250]]
        go(page, "patterns", patterns_by="size")
        assert above_the_gap(page)[:10] == [(found.pattern,) for found in family.top(10, by="size")]
        go(page, "patterns", search="eggs, jam, milk", min_size=4, max_size=4)
        page.says(".caption", "4 patterns" if is_live else "the page is partial")


def test_beyond_what_it_makes_unasked_the_explorer_says_so_and_searches_all(page, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "THOROUGH", sources.Effort(30, 30, 10))
    family = vatmine.mine(pages.baskets(), min_count=2, session=tmp_path / "run")
    with pages.exploring(tmp_path / "run") as address:
        page.open(f"{address}#rules?rules_by=lift&search=eggs")
        page.settle()
        page.says(".caption", "not all were looked at")
        page.named("Search all").click()
        assert drawn(page, ".row") == [rule[:2] for rule in family.containing("eggs").rules().top(25, by="lift")]
        assert "looked at" not in page.texts(".caption")[0]


@pytest.mark.parametrize("kind", ["sequence", "walk"])
def test_arrows_ask_for_an_order(page, tmp_path, kind):
    family = pages.family_of(kind, session=tmp_path / "run")

    def b_then_a(found):
        return any("b" in first and "a" in second for first, second in itertools.combinations(found.pattern, 2))

    expected = family.filter(b_then_a)
    with pages.exploring(tmp_path / "run") as address:
        for place in address, pages.report_of(family, tmp_path).as_uri():
            page.open(f"{place}#patterns?{urlencode({'search': 'B → a'})}")
            page.says(".pager", f"of {len(expected)}N")
            assert 0 < len(expected) < len(family.containing("a", "b"))


def test_the_tree_unfolds_a_label_and_the_address_keeps_it(page, family):
    tab(page, "Goes with")
    page.named("jam").click()
    page.press(page.one(".branch"))
    expected = [(("jam",),), *((found.pattern,) for found in family.containing("jam").where(size=2).sorted())]
    page.counts(".branch", len(expected))
    assert page.focused == page.one(".branch")
    page.driver.refresh()
    page.counts(".branch", len(expected))
    assert drawn(page, ".branch") == expected
    tab(page, "Patterns")
    assert drawn(page, ".row") == [(found.pattern,) for found in family.containing("jam").top(25)]
    page.driver.back()
    page.driver.back()
    page.counts(".branch", 1)


def test_a_hurried_answer_is_followed_by_the_whole_one(page, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "QUICK", sources.QUICK._replace(patience=-1))
    family = vatmine.mine(pages.baskets(), min_count=8, session=tmp_path / "run")
    with pages.exploring(tmp_path / "run", top=5) as address:
        page.open(f"{address}#rules")
        assert drawn(page, ".row") == [rule[:2] for rule in family.rules().top(5)]
        go(page, "with", search="jam")
        page.one(".branch").click()
        assert drawn(page, ".branch")[1:] == [
            (each.pattern,) for each in family.containing("jam").where(size=2).sorted()
        ]
        go(page, "lattice", search="jam")
        assert {node[0] for node in drawn(page, ".closed")} == {
            each.pattern for each in family.closed().containing("jam")
        }
        assert "quick search" not in page.texts("main")[0]


def test_focus_and_places_survive(page, family):
    tab(page, "Rules")
    page.press(page.named("Next"))
    page.says(".pager", "26\N{EN DASH}50")
    assert page.focused == page.named("Next")
    assert page.is_in_view(page.one(".row"))
    tab(page, "Lattice")
    node = page.one(".closed", place=-1)
    page.run("arguments[0].scrollIntoView()", node)
    before = page.box(node)
    page.press(node)
    assert page.focused == node
    assert page.box(node) == before


def test_runs_segments_targets_and_many_classes(page, tmp_path):
    rows = [
        f"{i},{item},c{i % 7},{'north' if i < 40 else 'south'}"
        for i, each in enumerate(pages.baskets())
        for item in each
    ]
    (tmp_path / "rows.csv").write_text("\n".join(["id,item,class,shop", *rows]))
    reading = {"id": "id", "item": "item", "class_": "class", "segment_by": "shop"}
    first = vatmine.mine(tmp_path / "rows.csv", **reading, min_count=3, target_class="c1", session=tmp_path / "run")
    vatmine.open(tmp_path / "run").mine(min_count=15)
    with pages.exploring(tmp_path / "run") as address:
        for place in address, pages.report_of(first, tmp_path).as_uri():
            page.open(place)
            if place == address:
                page.choose("Run", "1")
                page.settle()
            page.choose("Segment", "south")
            page.says("#headline", "20 records · 15% are in the target class")
            assert drawn(page, ".row") == [(found.pattern,) for found in first["south"].top(25, by="wracc")]
            page.says("thead", "in 7 classes")


def test_a_stopped_server_is_told_at_the_control(page, tmp_path):
    vatmine.mine(pages.baskets(), min_count=8, session=tmp_path / "run")
    with pages.exploring(tmp_path / "run") as address:
        page.open(address)
        page.settle()
    page.named("Records").click()
    page.says("dialog .failure", "has stopped")


def test_growing_says_how_many_are_left_and_gives_more(page, tmp_path):
    family = vatmine.mine(pages.baskets(), min_count=2, session=tmp_path / "run")
    with pages.exploring(tmp_path / "run") as address:
        page.open(f"{address}#lattice?search=bread")
        page.settle()
        page.double_click(page.one(".closed"))
        above = len(family.closed().containing("bread")) - 1
        page.says(".panel", f"Showing 12 of {above} closed")
        page.press(page.named("Grow more"))
        page.says(".panel", f"Showing 24 of {above} closed")
        assert page.focused == page.named("Grow more")
        page.counts(".closed", 25)
