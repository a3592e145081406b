"""The page in Chromium, against the API. A console error or an outside request fails any test."""

import shutil

import pages
import pytest
from support import summary_of

import vatmine
from vatmine.report import server, write_report

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")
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
    monkeypatch.setattr(server, "PATIENCE", 60)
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
    assert drawn(page, "tbody tr") == [(found.pattern,) for found in family.top(25)]
    page.get_by_role("searchbox").fill("BRE, tea")
    chosen = family.containing("bread", "tea").sorted()
    assert drawn(page, "tbody tr") == [(found.pattern,) for found in chosen]
    page.get_by_role("button", name="size").press("Enter")
    assert drawn(page, "tbody tr") == [(found.pattern,) for found in chosen.sorted("size")]
    least = int(slide(page, "Least support", *["ArrowRight"] * 4).split("(")[1][:-1])
    assert drawn(page, "tbody tr") == [(found.pattern,) for found in chosen.where(min_count=least).sorted("size")]
    assert 0 < len(chosen.where(min_count=least)) < len(chosen)


def test_the_scatter_plot_and_the_table_of_rules_agree(page, family):
    tab(page, "Rules")
    page.get_by_role("searchbox").fill("jam, tea")
    assert slide(page, "Least confidence", "End", "PageDown", "PageDown") == "80%"
    expected = {rule[:2] for rule in family.containing("jam", "tea").rules(0.8)}
    assert set(drawn(page, "tbody tr")) == expected and expected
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
    page.goto(write_report(family, tmp_path / "report.html", limit=60, nodes=30).as_uri())
    expect(page.locator("dd").nth(2)).to_have_text(pages.AWKWARD[0])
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
        page.get_by_role("button", name="More records").click()
        expect(page.locator(".records li")).to_have_count(12)
        assert drawn(page, ".records li") == [(tuple(record),) for record in records]
        page.keyboard.press("Escape")
        with page.expect_download() as download:
            page.get_by_role("link", name="jsonl").click()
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
        total = summary_of("resume", tmp_path / "run")["patterns"]
        expect(page.locator("#headline")).to_contain_text(f"{total} itemset patterns")
        expect(page.locator("#notices")).to_be_empty()
        expect(page.locator(".closed").first).to_be_visible()
        tab(page, "Patterns")
        expect(page.locator(".pager")).to_contain_text(f"of {total}")
