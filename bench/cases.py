"""The known cases of a data folder, chosen by the command's filters."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from vatmine.errors import InputError
from vatmine.readers.files import extension_of

from .contest import Bench, flags_of
from .peers import Case
from .peers.convert import converted

FORMS = {".dat": "fimi", ".spmf": "spmf", ".trees": "trees", ".gspan": "gspan"}
KINDS = {".dat": "itemset", ".spmf": "sequence", ".trees": "tree", ".gspan": "graph"}


@dataclass(frozen=True)
class Known:
    case: Case
    patterns: int | None

    @property
    def name(self) -> str:
        case = self.case
        return " ".join([case.kind, case.data.name.split(".")[0], str(case.min_count), *flags_of(dict(case.options))])

    def plain(self, bench: Bench) -> Path:
        """The file as the peers get it: not compressed, and with numbers for labels."""
        return converted(self.case.data, self.form, bench.work / "inputs").path

    @property
    def form(self) -> str:
        return FORMS[extension_of(self.case.data.name)]

    def options(self) -> dict[str, Any]:
        return {"kind": self.case.kind, "min_count": self.case.min_count, **self.case.options}

    def words(self, bench: Bench, resources: dict[str, Any], command: str = "mine") -> list[object]:
        return [command, self.plain(bench), "--format", self.form, *flags_of(self.options() | resources)]

    def changed(self, **changes: Any) -> "Known":
        return Known(replace(self.case, **changes), None)


def _named(bench: Bench, text: str) -> list[Known]:
    name, _, count = text.partition(":")
    files = [path for path in bench.options.data.glob(f"*/{name}.*") if extension_of(path.name) in FORMS]
    if not files or not count.isdecimal():
        raise InputError(f"--case {text}: give the name of a data set in --data and a count, such as chess:400")
    selections = [{} if only == "all" else {"only": only} for only in bench.options.only or ["all"]]
    kinds = bench.options.kind or [KINDS[extension_of(files[0].name)]]
    gap = {"max_gap": bench.options.max_gap} if bench.options.max_gap else {}
    return [Known(Case(kind, files[0], int(count), options | gap), None) for kind in kinds for options in selections]


def known_cases(bench: Bench, command: str = "mine", tiers: Sequence[str] = ("medium", "hard")) -> list[Known]:
    options = bench.options
    if options.case:
        return [known for text in options.case for known in _named(bench, text)]
    cases = [
        Known(
            Case(entry["kind"], file.with_name(entry["data"]), entry["min_count"], entry["options"]), entry["patterns"]
        )
        for file in sorted(options.data.glob("*/reference.json"))
        for entry in json.loads(file.read_text())
        if extension_of(entry["data"]) in FORMS
        and entry.get("command", "mine") == command
        and entry["tier"] in (options.tier or tiers)
        and (not options.kind or entry["kind"] in options.kind)
    ]
    return [known for known in cases if not options.only or known.case.only in options.only]
