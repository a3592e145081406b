"""Kinds from outside the package: one found through its entry point, and one passed as a class."""

import json
import os
import random
from collections import Counter

import pytest
from oracles import itemset as oracle
from probing import probed
from support import TINY, command, mined, summary_of

import vatmine
from vatmine.kinds.plain import PlainKind
from vatmine.search.survey import reckon

MODULE = """
import os, time
import numpy as np
from vatmine.kinds.plain import PlainKind

open(os.environ["IMPORTED"], "w").close()

class Substring(PlainKind):
    name = "substring"

    def ends(self, code, entry):
        return [at + len(code) for at in range(len(entry)) if tuple(entry[at : at + len(code)]) == code]

    def holds(self, code, entry):
        return bool(self.ends(code, entry))

    def keys(self, code, entry):
        time.sleep(float(os.environ.get("DELAY", 0)))
        return [entry[end] for end in self.ends(code, entry) if end < len(entry) and entry[end] >= 0]

    def smaller(self, code):
        return [code[1:], code[:-1]]
"""
_chance = random.Random(4)
WORDS = ["".join(_chance.choices("abc", k=9)) for _ in range(20)]
COUNTS = Counter(part for word in WORDS for part in {word[i:j] for j in range(10) for i in range(j)})
FREQUENT = {part: count for part, count in COUNTS.items() if count >= 2}


@pytest.fixture
def installed(tmp_path):
    (tmp_path / "substrings.py").write_text(MODULE)
    (info := tmp_path / "substrings-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: substrings\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[vatmine.kinds]\nsubstring = substrings:Substring\n")
    (tmp_path / "words.dat").write_text("".join(" ".join(word) + "\n" for word in WORDS))
    return os.environ | {"PYTHONPATH": str(tmp_path), "IMPORTED": str(tmp_path / "imported")}


def written(path):
    return {"".join(row["pattern"]): row["count"] for row in map(json.loads, path.read_text().splitlines())}


def test_it_spills_stops_resumes_and_selects(installed, tmp_path):
    run, out = tmp_path / "run", tmp_path / "out.jsonl"
    asked = ["mine", tmp_path / "words.dat", "--kind", "substring", "--min-count", 2, "--session", run]
    command(*asked, "--time-limit", 1, status=3, env=installed | {"DELAY": "0.01"})
    assert summary_of("resume", run, "--buffer-size", 0, "-o", out, env=installed)["spilled_bytes"] > 0
    assert written(out) == FREQUENT
    command("show", run, "--only", "maximal", "-o", out, env=installed)
    assert written(out).keys() == {part for part in FREQUENT if sum(part in other for other in FREQUENT) == 1}


def test_a_session_never_makes_its_kind_be_imported(installed, tmp_path):
    run = tmp_path / "run"
    command("mine", tmp_path / "words.dat", "--kind", "substring", "--min-count", 9, "--session", run, env=installed)
    (tmp_path / "imported").unlink()
    (tmp_path / "substrings-1.dist-info/entry_points.txt").unlink()
    assert "'substring' is unknown" in command("show", run, status=2, env=installed).stderr
    assert not (tmp_path / "imported").exists()


class Bag(PlainKind):
    """Sets whose codes grow at the front, so that none begins with its parent's."""

    name = "front"

    def holds(self, code, entry):
        return set(code) <= set(entry.tolist())

    def keys(self, code, entry):
        return [label for label in entry if 0 <= label < code[0]]

    def grow(self, code, key):
        return (key, *code)

    def join(self, a, b):
        return [sorted({*a, *b})] if len({*a, *b}) == len(a) + 1 else []


BAGS = [_chance.sample("abcdefg", 4) for _ in range(12)] * 2 + [[], ["rare"]]


@pytest.mark.parametrize("tuning", [{}, TINY, {"order": "breadth"}, {"algorithm": "apriori"}])
@pytest.mark.parametrize("asked", [{}, {"only": "closed"}, {"min_size": 2, "max_size": 3, "include": ["b"]}])
def test_a_plain_kind_is_mined_as_a_compiled_one_is(asked, tuning):
    assert mined(BAGS, kind=Bag, min_count=4, **asked, **tuning) == oracle.answer(BAGS, 4, **asked)


def test_a_plain_kind_is_probed_as_a_compiled_one_is():
    made, patterns = probed(BAGS, 2, 8, kind=Bag, min_count=4), len(oracle.answer(BAGS, 4))
    assert not made[0].is_exact and patterns / 2 < reckon(made).total.patterns < patterns * 2


def test_a_plain_kind_has_top_k_classes_and_vats(tmp_path):
    classes = ["x", "y"] * 13
    family = vatmine.mine(BAGS, kind=Bag, top=9, classes=classes, session=tmp_path)
    assert [(each.pattern, each.count) for each in family.sorted()] == oracle.in_order(oracle.answer(BAGS, 1))[:9]
    with vatmine.open(tmp_path) as session:
        db = session.db()
        for each in family:
            holders = [i for i, bag in enumerate(BAGS) if set(each.pattern) <= set(bag)]
            assert list(db.vat(db.id_of(each.pattern))) == [(i,) for i in holders]
            assert Counter(each.class_counts) == Counter(classes[i] for i in holders)
        (a, _), (b, _), *_ = db.singles()
        assert db.join(a, b) == [((*a, *b), family.count(db.pattern((*a, *b))))]
