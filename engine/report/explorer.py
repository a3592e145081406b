"""What the explorer answers. Each kind of question has its own turn, so a slow one delays only its like."""

import re
import threading
from collections.abc import Callable
from fractions import Fraction
from typing import Any, BinaryIO

from cachetools import LRUCache

from vatmine.errors import InputError
from vatmine.family.segments import Segments
from vatmine.options.calls import PageQuestion
from vatmine.options.checks import one_of
from vatmine.report import export, sources, status
from vatmine.report.choice import Choice
from vatmine.report.content import Content
from vatmine.report.extensions import nearest
from vatmine.report.records import records_behind
from vatmine.report.rows import Answer
from vatmine.report.tables import Check, First
from vatmine.session.session import Session
from vatmine.vat.bulk.family.entries import UNBOUNDED
from vatmine.vat.patterns import codes_of

ROWS, MOST_ROWS, NODES, BRANCHES, MOST_BRANCHES = 200, 5000, 40, 12, 500
OPEN_FAMILIES, REMEMBERED = 4, 16


class Asked:
    """The parameters of a request. `check` raises once its sender has gone."""

    def __init__(self, parameters: dict[str, list[str]], check: Check) -> None:
        self.names, self._parameters, self.check = parameters.get("id", []), parameters, check

    def text(self, name: str) -> str:
        return self._parameters.get(name, [""])[-1]

    def number(self, name: str, default: int, most: int = UNBOUNDED) -> int:
        text = self.text(name) or str(default)
        if not re.fullmatch(r"[0-9]{1,19}", text):
            raise InputError(f"The {name.replace('_', ' ')} must be a whole number.")
        return min(int(text), most)

    @property
    def level(self) -> int:
        return self.number("effort", 0, 2)

    @property
    def effort(self) -> sources.Effort:
        return (sources.QUICK, sources.THOROUGH, sources.ENDLESS)[self.level]

    @property
    def choice(self) -> Choice:
        sizes = self.number("min_size", 1), self.number("max_size", UNBOUNDED)
        confidence = Fraction(self.number("min_confidence", 0, 100), 100)
        searches = self.text("search"), self.text("if"), self.text("then")
        return Choice(*searches, self.number("min_count", 0), *sizes, confidence, self.text("by") or None)


class Answers:
    def __init__(self, session: Session, run: int | None, question: PageQuestion) -> None:
        self._session, self._run, self._question = session, run, question
        self._contents: LRUCache[tuple[int, str], tuple[Content, list[str]]] = LRUCache(OPEN_FAMILIES)
        self._found: LRUCache[Any, tuple[First, int]] = LRUCache(REMEMBERED)
        self._lock, self._turns = threading.RLock(), dict[Any, threading.Lock]()
        if session.manifest.runs:  # so that a wrong option is refused at once
            self.content(Asked({}, lambda: None))

    def _turn(self, *kind: Any) -> threading.Lock:
        return self._turns.setdefault(kind, threading.Lock())

    def _open(self, number: int, segment: str) -> tuple[Content, list[str]]:
        family: Any = self._session.family(number)
        if not isinstance(family, Segments):
            return Content(family, self._question), []
        self._question.check_for_segments()
        names = list(map(str, family.names))
        return Content(family[segment if segment in names else names[0]], self._question), names

    def _opened(self, asked: Asked, anew: bool) -> tuple[Content, list[str]]:
        with self._turn("opening"):
            self._run = self._run or self._session.state_of(None).number
            key = asked.number("run", self._run), asked.text("segment")
            old = self._contents.get(key)
            if old is None or (anew and not self._is_current(old[0], key[0])):
                self._contents[key] = new = self._open(*key)
                if old and old[0].run.state.alphabet_count == new[0].run.state.alphabet_count:
                    new[0].maker.names = old[0].maker.names
            return self._contents[key]

    def _is_current(self, content: Content, number: int) -> bool:
        return content.run.complete and self._session.state_of(number).stage == content.run.state.stage

    def content(self, asked: Asked, anew: bool = False) -> Content:
        return self._opened(asked, anew)[0]

    def overview(self, asked: Asked) -> Answer:
        is_busy = status.is_busy(self._session)  # first, or a run that has just ended would seem stopped
        self._session.refresh()
        if not self._session.manifest.runs:
            return {"status": status.status_of(self._session, False, is_busy)}
        content, segments = self._opened(asked, anew=True)
        run = asked.number("run", self._run or 0)
        answer = content.overview | {"runs": status.runs_of(self._session), "run": run, "segments": segments}
        answer["version"] = f"{answer['version']} {len(segments)}"
        if self._session.state_of(run).edition != self._session.data.facts.edition:
            answer["status"] = "Records were added after this run, which does not cover them. Mine again for all."
        if not self._is_current(content, run):
            answer |= {"status": status.status_of(self._session, True, is_busy), "complete": False}
        return answer

    def _first(self, name: str, asked: Asked) -> tuple[First, int]:
        """Also the level of effort that found them, which may be higher than is asked."""
        content, rows = self.content(asked), max(1, asked.number("rows", ROWS, MOST_ROWS))
        key = name, content, asked.choice, rows
        with self._lock:
            if key in self._found and self._found[key][1] >= asked.level:
                return self._found[key]
        with self._turn(name, asked.level):
            asked.check()
            found = content.tables.named(name).first(content.chosen(asked.choice), rows, asked.effort, asked.check)
        with self._lock:
            self._found[key] = found, asked.level
        return found, asked.level

    def table(self, name: str, asked: Asked) -> Answer:
        content, (first, level) = self.content(asked), self._first(name, asked)
        return content.maker.table(content.tables.named(name), first.rows) | {
            "total": f"{first.total:,}",
            "counted": first.is_counted,
            "floor": first.floor,
            "effort": level,
            "remarks": content.chosen(asked.choice).remarks,
        }

    def _lattice(self, content: Content, asked: Asked) -> Answer:
        if asked.names:
            return content.grown(asked.names, asked.effort.patience)
        chosen = content.chosen(asked.choice)
        view = chosen.narrowed(content.family.view, content.family.columns)
        return content.diagram(view, NODES, asked.effort.patience) | {"remarks": chosen.remarks}

    def _extensions(self, content: Content, asked: Asked) -> Answer:
        """Of a pattern or, without one, the smallest patterns that match the search."""
        chosen = content.chosen(asked.choice)
        view, size = chosen.narrowed(content.family.view, content.family.columns), None
        if asked.names:
            code = content.maker.names[asked.names[0]][0]
            view, size = content.lattice.containing(code), content.run.kind.size(code) + 1
        k = max(1, asked.number("rows", BRANCHES, MOST_BRANCHES))
        counts, more = nearest(content.lattice, view, size, k)
        return {"rows": content.maker.patterns(counts), "more": more, "remarks": chosen.remarks}

    def _records(self, content: Content, asked: Asked) -> list[Answer]:
        return records_behind(
            content.run, codes_of([content.maker.names[asked.text("id")][0]]), asked.number("skip", 0)
        )

    def _size(self, asked: Asked) -> Answer:
        name = one_of(asked.text("table"), "table", ["patterns", "rules"])
        first = self._first(name, asked)[0]
        sizes = export.sizes_of(self.content(asked).tables.named(name), first)
        return {
            "total": f"{first.total:,}",
            "counted": first.is_counted,
            "bytes": sizes,
            "sorted": export.is_sorted(first),
        }

    def answer(self, question: str, asked: Asked) -> Any:
        if question == "overview":
            return self.overview(asked)
        if question in ("patterns", "rules"):
            return self.table(question, asked)
        if question == "size":
            return self._size(asked)
        ways: dict[str, Callable[[Content, Asked], Any]] = {
            "lattice": self._lattice,
            "minimal": lambda content, asked: content.minimal([asked.names])[0],
            "extensions": self._extensions,
            "records": self._records,
        }
        content = self.content(asked)
        with self._turn("lattice" if question == "minimal" else question):  # those two share their caches
            asked.check()
            return ways[question](content, asked)

    def export(self, name: str, format: str, asked: Asked, file: BinaryIO) -> None:
        content = self.content(asked)
        if name == "records":
            file.writelines(export.record_ids(content.run, content.maker.names[asked.text("id")][0]))
            return
        in_order = export.is_sorted(self._first(name, asked)[0])
        with self._turn("export"):
            table, chosen = content.tables.named(name), content.chosen(asked.choice)
            export.write_rows(table, chosen, in_order, file, format, asked.check)
