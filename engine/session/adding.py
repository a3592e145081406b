"""Add records to a session: read them into scratch, write the data's next edition, and publish it with one commit."""

import copy
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from typing import Any

from vatmine.errors import InputError, Stopped, StorageError
from vatmine.kinds import make_kind
from vatmine.kinds.base import Kind, Setting
from vatmine.readers.identity import paths_of
from vatmine.readers.tables.segments import MOST_SEGMENTS
from vatmine.run.resources import Resources
from vatmine.run.state import InputFacts, Json
from vatmine.session.held_files import check_are_new, held_files
from vatmine.session.joining import Joiner, Terms
from vatmine.session.loading import load
from vatmine.session.manifest import sweep
from vatmine.session.reading_again import reading_again
from vatmine.session.segment_pages import in_output_order
from vatmine.session.stored import READING, StoredSession, aside_prefix
from vatmine.storage.session.dataset import Dataset, Facts
from vatmine.storage.session.growth import Growth
from vatmine.vat.records import NO_TIMES, Shape

BYTES_A_JOINED_ROW = 48


@dataclass(frozen=True)
class Added:
    """What `add` did."""

    added: int  # records whose ids are new
    joined: int  # stored records that got more rows
    records: int  # in the session now
    new_labels: int
    notes: list[str]


def _traits(facts: Facts) -> dict[str, bool]:
    return {
        "ids": facts.has_ids,
        "classes": bool(facts.classes),
        "outcomes": bool(facts.outcome_limbs),
        "values": facts.has_values,
        "dates for times": bool(facts.clock.get("dates")),
    }


def _check_alike(old: Facts, new: Facts, name: str) -> None:
    remedy = "give records like the first, or mine them into a new session"
    if old.shape != new.shape:
        raise InputError(f"{name}: its records are {new.shape}, and the session's are {old.shape}; {remedy}")
    for (trait, had), has in zip(_traits(old).items(), _traits(new).values(), strict=True):
        if had != has:
            whose, others = ("its", "the session's") if has else ("the session's", "its own")
            raise InputError(f"{name}: {whose} records have {trait}, and {others} do not; {remedy}")
    if len(old.segments | new.segments) > MOST_SEGMENTS:
        raise InputError(f"{name}: the session would have more than {MOST_SEGMENTS:,} segments, which is the limit")


def _first_kind(first: InputFacts) -> Kind:
    """That for which the first input was read, if this process knows it."""
    with suppress(InputError):
        if first.checked:
            return make_kind(*first.checked)
    return make_kind(first.kind, {})


def _terms(old: Dataset, new: Dataset, read: InputFacts, kind: Kind, resources: Resources) -> Terms:
    obstacle = None
    if new.shape is Shape.GRAPH and (
        read.molecules or {"smiles", "groups"} & {*read.reading, *read.reading.get("map", ())}
    ):
        obstacle = "molecules, and graphs with renamed labels, cannot gain rows; mine all the files into a new session"
    if old.facts.has_label_sets:
        obstacle = "graphs with sets of labels cannot gain rows; mine all the files into a new session"
    kind, budget = copy.copy(kind), resources.budget
    kind.setting = Setting(new.shape, new.clock, NO_TIMES, 0)
    most_rows = budget.work // BYTES_A_JOINED_ROW
    return Terms(read.name, max(budget.page // 4, 1), most_rows, read.grouped == "time", obstacle, kind.check)


def _grow(old: Dataset, new: Dataset, terms: Terms | None, resources: Resources) -> tuple[Dataset, int]:
    """The next edition, and how many records gained rows. Without terms, none can."""
    growth = Growth(old, new, resources.budget.labels)
    joiner = terms and Joiner(growth, terms)
    pages = old.facts.pages + new.facts.pages
    for step in range(pages):
        if time.monotonic() > resources.deadline:
            raise Stopped("stopped at the time limit; nothing was added")
        resources.progress.show("adding", step, "pages", step / pages)
        if step < old.facts.pages:
            growth.segment = growth.old_segments[step]
            carry_over = joiner.carry_over if joiner else growth.keep
            carry_over(step)
            continue
        growth.segment = growth.new_segments[step - old.facts.pages]
        read = joiner.rest if joiner else growth.new_page
        if (whole := read(step - old.facts.pages)).records.number:
            growth.append(whole)
    grown = growth.finish(joiner.last[1] if joiner else b"")
    grown.facts.segments = in_output_order(grown.facts.segments)
    return grown, joiner.joined if joiner else 0


def _notes(old: Dataset, new: Dataset, grown: Dataset, read: InputFacts) -> list[str]:
    notes = list(dict.fromkeys(read.notes + grown.roundings))
    if grown.facts.labels - old.facts.labels == new.facts.labels > 0:
        notes.append(f"{read.name}: none of its {new.facts.labels:,} labels was in the session")
    return notes


def add(session: StoredSession, data: Any, given: Json) -> Added:
    if data is None:
        raise InputError("there is no data; give a path, records or a table")
    with session.writing(), ExitStack() as cleanup:
        session.announce(READING)
        old, first, resources = session.data, session.input, session.resources
        reading, kind = reading_again(first, old.facts.records, data, given), _first_kind(first)
        if reading.cut:  # new rows could join stored records, or shift their windows
            raise InputError(
                f"{session.folder}: a log that is cut by --session-gap or --window cannot grow;"
                " mine all the files into a new session"
            )
        files = held_files(data, reading)
        check_are_new(files, first)
        cleanup.callback(resources.progress.clear)
        new, read = load(data, reading, kind.shapes, lambda *_: kind, resources, resources.buffered, aside_prefix())
        cleanup.callback(new.storage.delete, list(new.keys()))
        _check_alike(old.facts, new.facts, read.name)
        if paths_of(data) and not first.held and old.facts.rows == new.facts.rows and old.digest() == new.digest():
            raise InputError(f"{read.name}: these records are already in the session; give only new records")
        terms = _terms(old, new, read, kind, resources) if read.grouped and new.facts.has_ids else None
        try:
            grown, joined = _grow(old, new, terms, resources)
        except InputError:
            sweep(session.storage, session.manifest)
            raise
        known = replace(
            first,
            checked=first.checked if first.checked == read.checked else [],
            positions=read.positions if read.positions > reading.positions_before else first.positions,
            skipped=first.skipped + read.skipped,
            files=first.files_read + read.files_read,
            held=first.held + files,
            added=[*first.added, read.name],
        )
        session.publish(session.manifest.with_data(grown.facts, known))
        with suppress(StorageError):  # the records are in; the next writer deletes what is left
            sweep(session.storage, session.manifest)
    facts = grown.facts
    new_labels = facts.labels - old.facts.labels
    return Added(facts.records - old.facts.records, joined, facts.records, new_labels, _notes(old, new, grown, read))
