import io

import matplotlib
import pages
import pytest
from matplotlib.figure import Figure

import vatmine

matplotlib.use("agg")
matplotlib.rcParams["figure.max_open_warning"] = 0


def texts(ax):
    ax.figure.savefig(io.BytesIO(), format="svg")  # a label that was taken for a formula would fail here
    return [text.get_text() for text in ax.texts]


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize("kind", pages.OPTIONS)
def test_a_pattern_shows_its_labels_as_text(kind):
    family = pages.family_of(kind, ["$x^$", "<b>", "שלום"])
    found = next(iter(family.containing("$x^$", "<b>").top(1)))
    shown = texts(found.plot())
    assert {"$x^$", "<b>"} <= set(shown) and shown[-1].startswith(f"{found.count} (")
    assert texts(family.plot(top=3))[0] == f"3 of {len(family)} patterns, by count"


def test_bars_are_the_patterns_by_size():
    family, ax = vatmine.mine(pages.baskets(), min_count=5), Figure().subplots()
    assert family.plot(ax, show="sizes") is ax
    assert {round(bar.get_center()[0]): bar.get_height() for bar in ax.patches} == family.summary.by_size


def test_the_lattice_has_the_first_closed_patterns():
    family = vatmine.mine(pages.baskets(), min_count=5)
    expected = [str(part) for found in family.closed().top(9) for part in (*found.pattern, found.count)]
    assert sorted(texts(family.plot_lattice(nodes=9))[1:]) == sorted(expected)


def test_a_rule_is_a_point():
    rules = vatmine.mine(pages.baskets(), min_count=8).rules(0.5)
    points = rules.plot().collections[0]
    shown = [(*place, lift) for place, lift in zip(points.get_offsets().tolist(), points.get_array(), strict=True)]
    assert sorted(shown) == sorted((rule.support, rule.confidence, rule.lift) for rule in rules)


def test_empty_plots_say_so():
    family = vatmine.mine([["a"], ["b"]], min_count=2)
    assert texts(family.plot()) == ["0 of 0 patterns, by count"]
    assert texts(family.plot_lattice()) == ["0 closed patterns"]
    assert family.plot(show="sizes").get_title() == "0 patterns"
    assert family.rules().plot().get_title().startswith("0 of 0 rules")
