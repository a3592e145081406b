"""A kind from outside the package, found through its entry point."""

import json
import os
import random
from collections import Counter

import pytest
from support import command, summary_of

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
