"""The page in Chromium, against the API. A console error or an outside request fails any test."""

import itertools
import shutil
from urllib.parse import urlencode

import pages
import pytest
from support import summary_of

import vatmine
from vatmine.report import sources, write_report
from vatmine.session.question import Question

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")]
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=60_000)  # a first run compiles kernels
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
SIDES = "parts => parts.map(p => [...p.querySelectorAll('.drawing')].map(d => [...d.children].map(l => l.textContent)))"


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def page(browser, monkeypatch):
    monkeypatch.setattr(sources, "QUICK", sources.Effort(20, 20, 5, 60))  # so that any family needs a second look
    page, trouble = browser.new_page(), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(str(error)))
    page.on("dialog", lambda dialog: trouble.append(dialog.message))
    page.on("request", lambda r: r.url.startswith(("file:", "http://127.0.0.1:")) or trouble.append(r.url))
    yield page
    page.close()
    assert not trouble


@pytest.fixture(params=["report", "explorer"])
def family(request, page, tmp_path):
    family = vatmine.mine(pages.baskets(), min_count=8, session=tmp_path / "run")
    if request.param == "report":
        page.goto(write_report(family, tmp_path / "report.html").as_uri())
        yield family
    else:
        with pages.exploring(tmp_path / "run") as address:
            page.goto(address)
            yield family


def settle(page):
    expect(page.locator("[aria-busy]")).to_have_count(0)


def drawn(page, selector):
    """For each element, the labels of each of its drawings."""
    settle(page)
    return [tuple(map(tuple, part)) for part in page.locator(selector).evaluate_all(SIDES)]


def tab(page, name):
    page.get_by_role("link", name=name).press("Enter")
    expect(page.locator("[aria-current=true]")).to_have_text(name)
    settle(page)


def slide(page, name, *keys):
    slider = page.get_by_role("slider", name=name)
    for key in keys:
        slider.press(key)
    return slider.get_attribute("aria-valuetext")


def test_search_sort_and_slide(page, family):
    assert drawn(page, ".row") == [(found.pattern,) for found in family.top(25)]
    page.get_by_role("searchbox").fill("BRE, tea")
    chosen = family.containing("bread", "tea").sorted()
    assert drawn(page, ".row") == [(found.pattern,) for found in chosen]
    page.get_by_role("button", name="size", exact=True).press("Enter")
    assert drawn(page, ".row") == [(found.pattern,) for found in chosen.sorted("size")]
    least = int(slide(page, "Least support", *["ArrowRight"] * 4).split("(")[1][:-1])
    assert drawn(page, ".row") == [(found.pattern,) for found in chosen.where(min_count=least).sorted("size")]
    assert 0 < len(chosen.where(min_count=least)) < len(chosen)


def test_the_scatter_plot_and_the_table_of_rules_agree(page, family):
    tab(page, "Rules")
    page.get_by_role("searchbox").fill("jam, tea")
    assert slide(page, "Least confidence", "End", "PageDown", "PageDown") == "80%"
    expected = {rule[:2] for rule in family.containing("jam", "tea").rules(0.8)}
    assert set(drawn(page, ".row")) == expected and expected
    expect(page.locator(".point")).to_have_count(len(expected))
    page.locator(".point").last.click()
    assert drawn(page, "tr.marked") == drawn(page, ".readout")


def test_open_a_node_and_an_edge_and_expand_rules(page, family):
    tab(page, "Lattice")
    page.get_by_role("searchbox").fill("jam, tea")
    settle(page)
    slide(page, "Least support", "Home")
    nodes = [part[0] for part in drawn(page, ".closed")]
    assert set(nodes) == {found.pattern for found in family.closed().containing("jam", "tea")}
    rules = family.rules(minimal=True)
    basis = {rule[:2]: rule for rule in rules}

    def expand_all():
        shown = drawn(page, "summary")
        for i, sides in enumerate(shown):
            page.locator("summary").nth(i).press("Enter")
            expected = {rule[:2] for rule in rules.expand(basis[sides])}
            expect(page.locator("details").nth(i).locator("li")).to_have_count(len(expected))
            assert set(drawn(page, f".minimal > ul > li:nth-child({i + 1}) li")) == expected
        return shown

    page.locator(".closed").first.press("Enter")
    assert nodes[0] == ("bread", "butter", "jam", "tea")
    assert expand_all() == [(("jam", "tea"), ("bread",)), (("jam", "tea"), ("butter",))]
    page.locator(".link", has_text="to").first.press("Enter")
    assert all(basis[sides].confidence < 1 for sides in expand_all()) and drawn(page, "summary")
    page.locator(".wire").last.dispatch_event("click")
    expect(page.locator(".wire.lit")).to_have_count(1)
    slide(page, "Least confidence", "End")
    expect(page.locator(".wire")).to_have_count(0)


def test_grow_from_one_pattern(page, family):
    tab(page, "Lattice")
    start = drawn(page, ".closed")[-1][0]
    page.locator(".closed").last.click()
    page.get_by_role("button", name="Grow from here").click()
    closed = [set(found.pattern) for found in family.closed()]
    pairs = [(a, b) for a in closed for b in closed if a < b and set(start) in (a, b)]
    near = {tuple(sorted(end)) for a, b in pairs if not any(a < c < b for c in closed) for end in (a, b)}
    assert {part[0] for part in drawn(page, ".closed")} == near


@pytest.mark.parametrize("kind", ["itemset", "sequence", "tree", "graph"])
def test_labels_stay_text_and_fit_a_phone(page, tmp_path, kind):
    family = pages.family_of(kind, pages.AWKWARD, include=pages.AWKWARD[0], session=tmp_path / "run")
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(pages.report_of(family, tmp_path, limit=60, nodes=30).as_uri())
    expect(page.locator(".facts dd").nth(2)).to_have_text(pages.AWKWARD[0])
    seen = set()
    for name in page.locator("nav a").all_text_contents():
        tab(page, name)
        if name == "Lattice":
            page.locator(".closed").last.click()
        seen |= set(page.locator(".label, .drawing text").all_text_contents())
        assert page.evaluate("[document.images.length, document.scripts.length]") == [0, 2]
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert seen == set(pages.AWKWARD)


def test_the_explorer_shows_records_and_exports(page, tmp_path):
    records = [[pages.AWKWARD[1], f"rare {i}"] for i in range(12)]
    vatmine.mine(records, min_count=2, session=tmp_path / "run")
    with pages.exploring(tmp_path / "run") as address:
        page.goto(address)
        page.get_by_role("button", name="Records").click()
        expect(page.locator("dialog h3")).to_have_text("10 of 12 records")
        page.get_by_role("button", name="More records").click()
        expect(page.locator(".records li")).to_have_count(12)
        assert drawn(page, ".records li") == [(tuple(record),) for record in records]
        assert page.locator(".records .own").all_text_contents() == [pages.AWKWARD[1]] * 12
        page.keyboard.press("Escape")
        page.get_by_role("button", name="Export").click()
        expect(page.locator("dialog")).to_contain_text("1 pattern, in the table's order")
        with page.expect_download() as download:
            page.get_by_role("link", name="JSON Lines").click()
        assert pages.AWKWARD[1] in download.value.path().read_text()


def test_an_empty_family_says_so(page, tmp_path):
    page.goto(write_report(vatmine.mine([["a"], ["b"]], min_count=2), tmp_path / "report.html").as_uri())
    expect(page.locator("#notices")).to_contain_text("This family is empty")
    for name, text in ("Rules", "0 rules"), ("Lattice", "No closed pattern"):
        tab(page, name)
        expect(page.locator("main")).to_contain_text(text)


def test_an_unfinished_run_says_so_and_is_followed(page, tmp_path):
    pages.leave_unfinished(tmp_path / "run")
    page.goto(write_report(vatmine.open(tmp_path / "run").family(), tmp_path / "report.html").as_uri())
    expect(page.locator("#notices")).to_contain_text("unfinished")
    with pages.exploring(tmp_path / "run") as address:
        page.goto(f"{address}#lattice")
        expect(page.locator("main")).to_contain_text("when the run is finished")
        expect(page.locator("#status")).to_contain_text("Stopped")
        total = summary_of("resume", tmp_path / "run")["patterns"]
        expect(page.locator("#headline")).to_contain_text(f"{total} itemset patterns")
        expect(page.locator("#notices")).to_be_empty()
        expect(page.locator(".closed").first).to_be_visible()
        tab(page, "Patterns")
        expect(page.locator(".pager")).to_contain_text(f"of {total}")


def go(page, tab, **values):
    page.evaluate(
        "hash => new Promise(done => { onhashchange = done; location.hash = hash })", f"{tab}?{urlencode(values)}"
    )
    settle(page)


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


@pytest.mark.slow
@pytest.mark.parametrize("is_live", [False, True])
def test_rows_are_those_of_the_command_in_a_family_beyond_every_cap(page, tmp_path, is_live):
    family = vatmine.mine(pages.baskets(), min_count=2, session=tmp_path / "run")
    with pages.exploring(tmp_path / "run") as address:
        page.goto(address if is_live else pages.report_of(family, tmp_path, limit=12).as_uri())
        for (values, options), by in itertools.product(RULE_QUESTIONS, ["count", "lift", "p_value"]):
            expected = Question(options | {"sort_by": by}, of_rules=True).answer(family)
            go(page, "rules", **values, rules_by=by)
            found = above_the_gap(page)
            assert found == [rule[:2] for rule in expected[: len(found)]]
            if is_live or not values:
                assert page.locator(".caption").inner_text().startswith(f"{len(expected):,} rules")
            if is_live or not page.locator(".gap").count():
                assert len(found) == min(25, len(expected))
            elif not values or ("include" in options and by != "p_value"):
                assert len(found) >= 10
        go(page, "rules", rules_page=9)
        if is_live:
            assert above_the_gap(page) == [rule[:2] for rule in family.rules().sorted()[225:250]]
        go(page, "patterns", patterns_by="size")
        assert above_the_gap(page)[:10] == [(found.pattern,) for found in family.top(10, by="size")]
        go(page, "patterns", search="eggs, jam, milk", min_size=4, max_size=4)
        expect(page.locator(".caption")).to_contain_text("4 patterns" if is_live else "the page is partial")


@pytest.mark.slow
def test_beyond_what_it_makes_unasked_the_explorer_says_so_and_searches_all(page, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "THOROUGH", sources.Effort(30, 30, 10))
    family = vatmine.mine(pages.baskets(), min_count=2, session=tmp_path / "run")
    with pages.exploring(tmp_path / "run") as address:
        page.goto(f"{address}#rules?rules_by=lift&search=eggs")
        settle(page)
        expect(page.locator(".caption")).to_contain_text("not all were looked at")
        page.get_by_role("button", name="Search all").click()
        assert drawn(page, ".row") == [rule[:2] for rule in family.containing("eggs").rules().top(25, by="lift")]
        expect(page.locator(".caption")).not_to_contain_text("looked at")


@pytest.mark.parametrize("kind", ["sequence", "walk"])
@pytest.mark.slow
def test_arrows_ask_for_an_order(page, tmp_path, kind):
    family = pages.family_of(kind, session=tmp_path / "run")

    def b_then_a(found):
        return any("b" in first and "a" in second for first, second in itertools.combinations(found.pattern, 2))

    expected = family.filter(b_then_a)
    with pages.exploring(tmp_path / "run") as address:
        for place in address, pages.report_of(family, tmp_path).as_uri():
            page.goto(f"{place}#patterns?{urlencode({'search': 'B → a'})}")
            expect(page.locator(".pager")).to_contain_text(f"of {len(expected)}N")
            assert 0 < len(expected) < len(family.containing("a", "b"))


@pytest.mark.slow
def test_the_tree_unfolds_a_label_and_the_address_keeps_it(page, family):
    tab(page, "Goes with")
    page.get_by_role("button", name="jam").click()
    page.locator(".branch").first.press("Enter")
    expected = [(("jam",),), *((found.pattern,) for found in family.containing("jam").where(size=2).sorted())]
    expect(page.locator(".branch")).to_have_count(len(expected))
    expect(page.locator(".branch").first).to_be_focused()
    page.reload()
    expect(page.locator(".branch")).to_have_count(len(expected))
    assert drawn(page, ".branch") == expected
    tab(page, "Patterns")
    assert drawn(page, ".row") == [(found.pattern,) for found in family.containing("jam").top(25)]
    page.go_back()
    page.go_back()
    expect(page.locator(".branch")).to_have_count(1)


@pytest.mark.slow
def test_focus_and_places_survive(page, family):
    tab(page, "Rules")
    page.get_by_role("button", name="Next").press("Enter")
    expect(page.locator(".pager")).to_contain_text("26\N{EN DASH}50")
    expect(page.get_by_role("button", name="Next")).to_be_focused()
    expect(page.locator(".row").first).to_be_in_viewport()
    tab(page, "Lattice")
    node = page.locator(".closed").last
    node.scroll_into_view_if_needed()
    before = node.bounding_box()
    node.press("Enter")
    expect(node).to_be_focused()
    assert node.bounding_box() == before


@pytest.mark.slow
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
            page.goto(place)
            if place == address:
                page.get_by_label("Run", exact=True).select_option("1")
            page.get_by_label("Segment").select_option("south")
            expect(page.locator("#headline")).to_contain_text("20 records · 15% are in the target class")
            assert drawn(page, ".row") == [(found.pattern,) for found in first["south"].top(25, by="wracc")]
            expect(page.locator("thead")).to_contain_text("in 7 classes")


@pytest.mark.slow
def test_a_stopped_server_is_told_at_the_control(browser, tmp_path):
    vatmine.mine(pages.baskets(), min_count=8, session=tmp_path / "run")
    with browser.new_page() as page:
        with pages.exploring(tmp_path / "run") as address:
            page.goto(address)
            expect(page.locator(".row")).to_have_count(25)
        page.get_by_role("button", name="Records").first.click()
        expect(page.locator("dialog .failure")).to_contain_text("has stopped")


@pytest.mark.slow
def test_growing_says_how_many_are_left_and_gives_more(page, tmp_path):
    family = vatmine.mine(pages.baskets(), min_count=2, session=tmp_path / "run")
    with pages.exploring(tmp_path / "run") as address:
        page.goto(f"{address}#lattice?search=bread")
        page.locator(".closed").first.dblclick()
        above = len(family.closed().containing("bread")) - 1
        expect(page.locator(".panel")).to_contain_text(f"Showing 12 of {above} closed")
        page.get_by_role("button", name="Grow more").press("Enter")
        expect(page.locator(".panel")).to_contain_text(f"Showing 24 of {above} closed")
        expect(page.get_by_role("button", name="Grow more")).to_be_focused()
        expect(page.locator(".closed")).to_have_count(25)
