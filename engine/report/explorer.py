"""What the explorer answers. A first answer takes bounded work, and says if a longer search may add to it."""

from collections.abc import Callable
from typing import Any, BinaryIO

from vatmine.family.segments import Segments
from vatmine.options.calls import PageQuestion
from vatmine.options.checks import one_of
from vatmine.report import export, status
from vatmine.report.asked import Asked
from vatmine.report.content import Content
from vatmine.report.extensions import nearest
from vatmine.report.lanes import Lane, Lanes
from vatmine.report.memo import Memo
from vatmine.report.records import records_behind
from vatmine.report.rows import Answer
from vatmine.report.tables import First, TestData, other_data
from vatmine.session.session import Session
from vatmine.vat.patterns import codes_of

ROWS, MOST_ROWS, NODES, BRANCHES, MOST_BRANCHES = 200, 5000, 40, 12, 500
OPEN_FAMILIES, REMEMBERED = 4, 16
LATER = {"later": True}  # there is no quick answer


def _rows(asked: Asked) -> int:
    return max(1, asked.number("rows", ROWS, MOST_ROWS))


def _lane(asked: Asked, quick: Lane) -> Lane:
    return Lane.SEARCH if asked.level else quick


class Answers:
    def __init__(self, session: Session, run: int | None, question: PageQuestion) -> None:
        self._session, self._run, self._question = session, run, question
        self._contents = Memo[tuple[int, str], tuple[Content, list[str]]](OPEN_FAMILIES)
        self._test_data = Memo[int, TestData](OPEN_FAMILIES)
        self._found = Memo[Any, tuple[First, int]](REMEMBERED)
        self._turn = Lanes(session.resources).turn
        if session.manifest.runs:  # so that a wrong option is refused at once
            self.content(Asked({}, lambda: None))

    def _open(self, number: int, segment: str) -> tuple[Content, list[str]]:
        family: Any = self._session.family(number)
        if not isinstance(family, Segments):
            return Content(family, self._question, other_data(family.run, self._question)), []
        test_data = self._test_data.get(number) or other_data(family.run, self._question)
        self._test_data.update({number: test_data})
        names = list(map(str, family.names))
        return Content(family[segment if segment in names else names[0]], self._question, test_data), names

    def _opened(self, asked: Asked, anew: bool) -> tuple[Content, list[str]]:
        self._run = self._run or self._session.state_of(None).number
        key = asked.number("run", self._run), asked.text("segment")
        old = self._contents.get(key)
        if old and (not anew or self._is_current(old[0], key[0])):
            return old
        with self._turn(Lane.SEARCH if self._question.given() else Lane.GLANCE, asked.check):  # options take a pass
            if (new := self._contents.get(key)) is old or new is None:
                new = self._open(*key)
                if old and old[0].run.state.alphabet_count == new[0].run.state.alphabet_count:
                    new[0].maker.names = old[0].maker.names
                self._contents.update({key: new})
            return new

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

    def _first(self, name: str, content: Content, asked: Asked) -> tuple[First, int]:
        """Also the level of effort that found them, which may be higher than is asked."""
        if found := self._remembered(name, content, asked):
            return found
        with self._turn(_lane(asked, Lane.CLICK if name == "rules" else Lane.GLANCE), asked.check):
            if found := self._remembered(name, content, asked):  # by the request that this one waited for
                return found
            table, chosen = content.tables.named(name), content.chosen(asked.choice)
            found = table.first(chosen, _rows(asked), asked.effort, asked.check), asked.level
            self._found.update({(name, content, asked.choice, _rows(asked)): found})
            return found

    def _remembered(self, name: str, content: Content, asked: Asked) -> tuple[First, int] | None:
        found = self._found.get((name, content, asked.choice, _rows(asked)))
        return found if found and found[1] >= asked.level else None

    def _must_wait(self, name: str, content: Content, asked: Asked) -> bool:
        is_slow = name == "rules" and content.tables.makes_all_rules
        return is_slow and not (asked.level or self._remembered(name, content, asked))

    def table(self, name: str, content: Content, asked: Asked) -> Answer:
        if self._must_wait(name, content, asked):
            return LATER
        first, level = self._first(name, content, asked)
        with self._turn(Lane.GLANCE, asked.check):
            table = content.maker.table(content.tables.named(name), first.rows)
        return table | {
            "total": f"{first.total:,}",
            "counted": first.is_counted,
            "floor": first.floor,
            "effort": level,
            "remarks": content.chosen(asked.choice).remarks,
        }

    def _lattice(self, content: Content, asked: Asked) -> Answer:
        if asked.names:
            return content.grown(asked.names, asked.patience())
        chosen = content.chosen(asked.choice)
        view = chosen.narrowed(content.family.view, content.family.columns)
        return content.diagram(view, NODES, asked.patience()) | {"remarks": chosen.remarks}

    def _extensions(self, content: Content, asked: Asked) -> Answer:
        """Of a pattern or, without one, the smallest patterns that match the search."""
        chosen = content.chosen(asked.choice)
        view, size = chosen.narrowed(content.family.view, content.family.columns), None
        if asked.names:
            code = content.maker.names[asked.names[0]][0]
            view, size = content.lattice.containing(code), content.run.kind.size(code) + 1
        k = max(1, asked.number("rows", BRANCHES, MOST_BRANCHES))
        counts, more, hurried = nearest(content.lattice, view, size, k, asked.patience())
        return {"rows": content.maker.patterns(counts), "more": more, "hurried": hurried, "remarks": chosen.remarks}

    def _records(self, content: Content, asked: Asked) -> list[Answer]:
        return records_behind(
            content.run, codes_of([content.maker.names[asked.text("id")][0]]), asked.number("skip", 0)
        )

    def _size(self, content: Content, asked: Asked) -> Answer:
        name = one_of(asked.text("table"), "table", ["patterns", "rules"])
        if self._must_wait(name, content, asked):
            return LATER
        first = self._first(name, content, asked)[0]
        with self._turn(Lane.CLICK, asked.check):
            sizes = export.sizes_of(content.tables.named(name), content.chosen(asked.choice), first)
        return {
            "total": f"{first.total:,}",
            "counted": first.is_counted,
            "bytes": sizes,
            "sorted": export.is_sorted(first),
        }

    def answer(self, question: str, asked: Asked) -> Any:
        if question == "overview":
            return self.overview(asked)
        content = self.content(asked)
        if question in ("patterns", "rules"):
            return self.table(question, content, asked)
        if question == "size":
            return self._size(content, asked)
        ways: dict[str, Callable[[Content, Asked], Any]] = {
            "lattice": self._lattice,
            "minimal": lambda content, asked: content.minimal([asked.names])[0],
            "extensions": self._extensions,
            "records": self._records,
        }
        with self._turn(_lane(asked, Lane.CLICK), asked.check):
            return ways[question](content, asked)

    def _export_ids(self, content: Content, asked: Asked, file: BinaryIO) -> None:
        """A page of records at each turn, so that it neither waits for a long export nor holds up clicks."""
        pieces = export.record_ids(content.run, content.maker.names[asked.text("id")][0])
        while True:
            with self._turn(Lane.CLICK, asked.check):
                piece = next(pieces, None)
            if piece is None:
                return
            file.write(piece)

    def export(self, name: str, format: str, asked: Asked, file: BinaryIO) -> None:
        content = self.content(asked)
        if name == "records":
            return self._export_ids(content, asked, file)
        in_order = not asked.text("any_order") and export.is_sorted(self._first(name, content, asked)[0])
        with self._turn(Lane.EXPORT, asked.check):
            table, chosen = content.tables.named(name), content.chosen(asked.choice)
            export.write_rows(table, chosen, in_order, file, format, asked.check)
