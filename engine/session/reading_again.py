"""How to read more records as a session's first were read."""

from typing import Any

from vatmine.errors import InputError
from vatmine.options.adding import FIXED_BY_SESSION
from vatmine.options.checks import flag
from vatmine.options.option import Option, options
from vatmine.options.reading import LAYOUTS, Reading, is_url
from vatmine.readers.files import extension_of
from vatmine.readers.grids.times import ORDERS, note_of
from vatmine.readers.identity import described, paths_of
from vatmine.readers.mapping.mapper import OTHER_COLUMNS, Mapper
from vatmine.run.state import InputFacts, Json
from vatmine.session.other_data import OF_FILES, settled_bins

BESIDE = ("classes", "outcomes")  # the options that go with each input's own records


@options
class ReadingAgain(Reading):
    settled: Option[Any, Any] = Option("ORDERS", "The order of the dates of the first input.", has_flag=False)
    positions: Option[Any, Any] = Option("N", "The positions that the stored records have as ids.", has_flag=False)

    @property
    def positions_before(self) -> int:
        return int(self.positions or 0)

    @property
    def date_orders(self) -> tuple[int, ...]:
        return tuple(self.settled or ())


def _mapper(first: InputFacts) -> Mapper | None:
    """Bins keep the edges that were cut from the first input."""
    keys = dict(first.reading.get("map", {}))
    asked = {name: cut for name, cut in keys.get("bins", {}).items() if name != OTHER_COLUMNS and "auto" not in cut}
    if bins := asked | first.bins:
        keys["bins"] = {name: settled_bins(first, name, cut) for name, cut in bins.items()}
    else:
        keys.pop("bins", None)
    return Mapper(**keys) if keys else None


def _check(first: InputFacts, given: Reading) -> None:
    typed = described(given)
    for name in typed.keys() & FIXED_BY_SESSION:
        if typed[name] != first.reading.get(name):
            raise InputError(f"{flag(name)} differs from how the session's records were read; leave it out")
    for name in BESIDE:
        if name in first.reading and name not in typed:
            raise InputError(f"the session's records have {name}; give those of the new records with {flag(name)}")


def reading_again(first: InputFacts, records: int, data: Any, given: Json) -> Reading:
    """For a session of so many records."""
    own, paths = Reading.of(given), paths_of(data)
    _check(first, own)
    is_query = paths is not None and is_url(paths[0])
    is_alike = paths is not None and not is_query and (paths[0] == "-" or extension_of(paths[0]) == first.extension)
    left_out = {*BESIDE, "bins", *([] if is_query else ["query"]), *([] if is_alike else OF_FILES)}
    if not is_alike and first.reading.get("format") not in (*LAYOUTS, "smiles"):
        left_out.add("format")
    carried = {name: value for name, value in first.reading.items() if name not in left_out} | {"map": _mapper(first)}
    if "bins" in first.reading and not {"id", "item"} <= carried.keys():
        carried.setdefault("format", "table")  # even if no column was cut
    carried["settled"] = [order for order in ORDERS if note_of(order) in first.notes]
    carried["positions"] = first.positions or records  # an earlier version did not count them
    return ReadingAgain.of(
        carried | {name: value for name, value in own.given().items() if name not in FIXED_BY_SESSION}
    )
