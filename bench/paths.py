"""Every path through vatmine, on generated inputs. Where no peer does the same work, a stated baseline stands in."""

import functools
import itertools
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from vatmine.errors import VatmineError
from vatmine.experiment import Stand, measure
from vatmine.experiment.measure import VATMINE, measure_warm
from vatmine.writers.targets import FORMATS

from .calls import QUERIES
from .cases import Known
from .contest import BASELINE, OURS, Bench, Contest, Figures, Program, flags_of
from .peers import Case
from .questions import QUESTIONS, Question
from .samples import FORMS, Sample
from .suites import rule_peers

MODELS = {"itemset": "itemsets", "multiset": "sequences", "sequence": "sequences", "walk": "sequences", "tree": "trees"}
MODELS |= dict.fromkeys(["graph", "free-tree", "path", "dag", "clique"], "graphs")
SELECTIONS: dict[str, dict[str, Any]] = {
    "all": {},
    "closed": {"only": "closed"},
    "maximal": {"only": "maximal"},
    "top": {"top": 1000},
}
# A case's threshold is the lowest that gives fewer patterns than this, but no lower than LEAST_COUNT.
PATTERNS = {"itemsets": 200_000, "sequences": 100_000, "trees": 20_000, "graphs": 20_000}
LEAST_COUNT = 6
Programs = Callable[[], Iterator[Program]]
Part = Iterator[tuple[str, Programs]]


def _variants(bench: Bench) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """The names of the command's run and of Python's, and their resources."""
    for name, resources in bench.variants(["default"]).items():
        yield f"command, {name}", f"Python, {name}", resources


def _reading(bench: Bench, data: Path) -> Program:
    return bench.call("read the input in Python", "read", BASELINE, True, data=data)


def _case(bench: Bench, sample: Sample, kind: str = "itemset") -> tuple[Path, dict[str, Any]]:
    """The input for a kind, and the options that mine all its frequent patterns."""
    data, options = sample.native(MODELS[kind]), {"kind": kind}
    if kind == "multiset":
        data = sample.written("bags.dat")
    elif kind == "walk":
        data = sample.written("edges.csv")
        options |= {"id": "id", "source": "from", "target": "to", "time": "time"}
    last = bench.least_of_top(data, options | {"top": PATTERNS[MODELS[kind]], "min_count": LEAST_COUNT})
    return data, options | {"min_count": last + 1}


def kinds(bench: Bench, sample: Sample) -> Part:
    def programs(kind: str, selection: dict[str, Any]) -> Iterator[Program]:
        data, options = _case(bench, sample, kind)
        least = options.pop("min_count")
        options |= selection | ({} if "top" in selection else {"min_count": least})
        for command, python, resources in _variants(bench):
            yield bench.command(command, ["mine", data, *flags_of(options | resources), "-o", bench.folder / "out.tsv"])
            yield bench.call(python, "iterate", whole=True, data=data, options=options | resources)
        yield from bench.peers(Case(kind, data, least, selection), True) or [_reading(bench, data)]

    for kind, name in itertools.product(MODELS, SELECTIONS):
        if kind in (bench.options.kind or MODELS) and name in (bench.options.only or SELECTIONS):
            yield f"{kind} {name}", functools.partial(programs, kind, SELECTIONS[name])


def readers(bench: Bench, sample: Sample) -> Part:
    def programs(form: str) -> Iterator[Program]:
        flags, data = FORMS[form][2], sample.written(form)
        source = f"sqlite:///{data}" if data.suffix == ".sqlite" else data
        for command, _, resources in _variants(bench):
            options = {"max_size": 1, "min_support": "1%"} | resources
            yield bench.command(command, ["mine", source, *flags, *flags_of(options)])
        yield _reading(bench, data)

    return ((form, functools.partial(programs, form)) for form in FORMS)


def _plain(bench: Bench, name: str, words: list[object], prepare: Callable[[], None] = lambda: None) -> Program:
    """A command that finds no patterns."""

    def run(limit: float | None) -> Figures:
        return measure_warm([*VATMINE, *words], Stand(bench.folder, limit, prepare=prepare)).row()

    return Program(OURS, name, run)


def _mined(bench: Bench, stand: Stand, words: Callable[[], list[object]]) -> Path:
    """A finished session. It is made anew for each command, as its format may have changed."""
    if stand.folder not in bench.sessions:
        made = measure([[*VATMINE, "mine", *words(), "--json", "--session", stand.folder]], stand)
        if made.status != "ok":
            raise VatmineError(f"a session could not be made: {made.message}")
        bench.sessions.add(stand.folder)
    return stand.folder


def _session(bench: Bench, sample: Sample) -> Path:
    """On the sample's itemsets."""

    def words() -> list[object]:
        data, options = _case(bench, sample)
        return [data, *flags_of(options)]

    return _mined(bench, Stand(sample.folder / f"session-{sample.size}-{sample.shape}"), words)


def _opening(bench: Bench, session: Path) -> Program:
    return bench.call("open the session in Python", "query", BASELINE, True, session=session, name="open", options={})


def writers(bench: Bench, sample: Sample) -> Part:
    def programs(flags: list[object]) -> Iterator[Program]:
        session = _session(bench, sample)
        for command, _, resources in _variants(bench):
            yield bench.command(command, ["show", session, *flags, *flags_of(resources)])
        yield _opening(bench, session)

    for ending in FORMATS:
        yield ending, functools.partial(programs, ["-o", bench.folder / f"out.{ending}"])
    yield "tsv sorted", functools.partial(programs, ["-o", bench.folder / "out.tsv", "--sort"])


def rules(bench: Bench, sample: Sample) -> Part:
    def programs(more: dict[str, Any]) -> Iterator[Program]:
        options = {"min_confidence": 0.9} | more
        data, mining = _case(bench, sample)
        known = Known(Case("itemset", data, mining["min_count"], options), None)
        for command, _, resources in _variants(bench):
            yield bench.command(command, [*known.words(bench, resources, "rules"), "-o", bench.folder / "out.tsv"])
        yield from list(rule_peers(bench, known)) or [_reading(bench, known.case.data)]

    yield "all", functools.partial(programs, {})
    yield "one consequent", functools.partial(programs, {"max_consequent": 1})


def queries(bench: Bench, sample: Sample) -> Part:
    def programs(name: str) -> Iterator[Program]:
        session = _session(bench, sample)
        for _, python, resources in _variants(bench):
            arguments = {"session": session, "name": name, "options": resources}
            yield bench.call(python, "query", whole=True, **arguments)
        yield _reading(bench, sample.native("itemsets")) if name == "open" else _opening(bench, session)

    return ((name, functools.partial(programs, name)) for name in QUERIES)


def sessions(bench: Bench, sample: Sample) -> Part:
    copy, least = bench.folder / "session", _case(bench, sample)[1]["min_count"]

    def copied(stopped: bool) -> None:
        shutil.copytree(_session(bench, sample), copy)
        if stopped:
            words = ["mine", copy, "--min-count", least + 1, "--time-limit", 0.001, "--json"]
            measure([[*VATMINE, *words]], Stand(bench.folder / "stopping"))

    def programs(words: Callable[[], list[object]], **conditions: Any) -> Iterator[Program]:
        for command, _, resources in _variants(bench):
            yield bench.command(command, [*words(), *flags_of(resources)], **conditions)
        plain = bench.command(
            "mine with no session", ["mine", sample.native("itemsets"), "--min-count", least], BASELINE
        )
        yield Program(BASELINE, plain.name, lambda limit: plain.run(limit) | {"patterns": None})

    def inspecting(name: str) -> Iterator[Program]:
        session = _session(bench, sample)
        yield _plain(bench, next(_variants(bench))[0], [name, session])
        yield _opening(bench, session)

    def creating(store: str) -> list[object]:
        return ["mine", sample.native("itemsets"), "--min-count", least, "--session", copy, "--store", store]

    for store in ("lmdb", "hdf5", "flat"):
        yield f"create {store}", functools.partial(programs, functools.partial(creating, store))
    yield "add a run", lambda: programs(lambda: ["mine", copy, "--min-count", least + 1], prepare=lambda: copied(False))
    yield "resume a finished run", lambda: programs(lambda: ["resume", copy], prepare=lambda: copied(False))
    yield "resume a stopped run", lambda: programs(lambda: ["resume", copy], prepare=lambda: copied(True))
    for name in ("info", "verify"):
        yield name, functools.partial(inspecting, name)


def questions(bench: Bench, sample: Sample) -> Part:
    copy = bench.folder / "session"

    def stored(question: Question) -> None:
        """Each run gets a copy of one session."""
        stand = Stand(sample.folder / f"stored-{question.form}-{sample.size}-{sample.shape}")
        _mined(bench, stand, lambda: [sample.input(question.form), *flags_of(question.stored or {})])
        shutil.copytree(stand.folder, copy)

    def programs(question: Question) -> Iterator[Program]:
        inputs, prepare = [sample.input(question.form)], lambda: None
        if question.stored:
            later = sample._replace(later=True).input(question.form)
            inputs, prepare = [copy, later], lambda: stored(question)
        for command, python, resources in _variants(bench):
            options = question.options | resources
            words = [question.command, *inputs, *("-k" if word == "--k" else word for word in flags_of(options))]
            if question.command in ("add", "estimate"):
                yield _plain(bench, command, words, prepare)
            else:
                yield bench.command(command, [*words, "-o", bench.folder / "out.tsv"], prepare=prepare)
            arguments = {"command": question.command, "inputs": inputs, "options": options}
            yield bench.call(python, "ask", whole=True, prepare=prepare, **arguments)

    return ((name, functools.partial(programs, question)) for name, question in QUESTIONS.items())


PARTS = {part.__name__: part for part in (kinds, readers, writers, rules, queries, sessions, questions)}


def paths(bench: Bench) -> Iterator[Contest]:
    """Every kind, reader, writer and query on generated inputs, as whole processes: the command and Python."""
    options = bench.options
    for size, shape, part in itertools.product(
        options.size or ["usual"], options.shape or ["usual"], options.part or PARTS
    ):
        for name, programs in PARTS[part](bench, Sample(bench.work / "generated", size, shape)):
            yield Contest(f"{part}: {name}, {size} size, {shape} shape", programs)
