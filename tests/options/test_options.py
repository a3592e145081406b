"""One definition gives the keyword, the flag, the check and the help."""

import inspect
import pydoc

import pytest
from click.testing import CliRunner

import vatmine
from vatmine.buffer import system
from vatmine.cli import vatmine as group
from vatmine.errors import in_keywords
from vatmine.options.calls import MineOptions
from vatmine.options.resources import Allowance

RECORDS = [["a", "b"], ["a"]]


def test_every_option_is_a_keyword_with_help_and_most_are_flags():
    shown, keywords = CliRunner().invoke(group, ["mine", "--help"]).stdout, inspect.signature(vatmine.mine).parameters
    for option in MineOptions.options():
        assert option.name in keywords and f"{option.name}: " in vatmine.mine.__doc__
        assert (option.flags[0].partition("/")[0] + " " in shown.replace(",", " ")) == option.has_flag
    assert shown.index("--min-support") < shown.index("Resources:") < shown.index("--page-size")
    assert "--occurrences" not in CliRunner().invoke(group, ["rules", "--help"]).stdout
    assert {"mine", "Family"} <= set(dir(vatmine)) and "min_confidence" in pydoc.render_doc(vatmine)


@pytest.mark.parametrize(
    ("call", "nearest"),
    [
        (lambda: vatmine.mine(RECORDS, min_suport=0.5), "min_support"),
        (lambda: vatmine.count(RECORDS, kind="sequence", maxgap=1), "max_gap"),
        (lambda: vatmine.mine_rules(RECORDS, min_count=1, confidence=1), "min_confidence"),
        (lambda: vatmine.open("nowhere", memroy="1G"), "memory"),
        (lambda: vatmine.mine(RECORDS).rules(minlift=1), "min_lift"),
        (lambda: vatmine.mine(RECORDS).recount(RECORDS, fromat="baskets"), "format"),
    ],
)
def test_a_misspelt_keyword_offers_the_nearest(call, nearest):
    with pytest.raises(TypeError, match=f"did you mean '{nearest}'"):
        call()


def test_messages_name_keywords_in_python():
    with pytest.raises(vatmine.InputError) as caught:
        vatmine.mine(RECORDS, min_support=5)
    assert str(caught.value) == "min_support=5 could mean two things; write 5% or min_count=5"
    assert "--min-count 5" in caught.value.message
    assert in_keywords("give --only closed, --memory 1G, --no-header or --class; not --kind or '--top'") == (
        "give only='closed', memory='1G', header=False or class_; not kind or '--top'"
    )
    assert in_keywords("run vatmine mine s --top 3; or --top K") == "run vatmine mine s --top 3; or top=K"


def test_the_allocator_of_another_program_is_left_alone(monkeypatch):
    asked = []
    monkeypatch.setattr(system, "_libc", asked.append)
    vatmine.mine(RECORDS, memory="192M")
    assert "malloc_trim" in asked and "mallopt" not in asked


def test_a_number_of_workers_is_not_taken_for_an_address():
    with pytest.raises(vatmine.InputError, match="is no address"):
        Allowance(cluster=2)
