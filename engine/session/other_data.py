"""How to read other data, for patterns or rules to be matched in, as the mined data was read."""

from collections.abc import Mapping
from typing import Any

from vatmine.errors import InputError, remark
from vatmine.options.option import options
from vatmine.options.reading import AS_MINED, CUTS, LAYOUTS, Reading, is_url, several
from vatmine.readers.files import extension_of
from vatmine.readers.identity import paths_of
from vatmine.readers.mapping.mapper import Bins, Mapper
from vatmine.readers.opening import EXTENSIONS
from vatmine.run.state import InputFacts, Json

# The options that carry over: between tables, and between files with the same extension.
OF_TABLES = (
    "id", "item", "time", "time_format", "source", "target", "ignore", "where", "item_separator", "smiles", *CUTS,
)  # fmt: skip
OF_FILES = ("header", "delimiter", "encoding", "sheet", "record", "attributes")
OF_LABELS = ("missing", "groups", "taxonomy")  # the keys of a mapping that apply to any input
OTHER_ROWS = "--test-where chooses others for a test, and --where elsewhere"


@options
class OtherReading(Reading):
    needs_ignored = False  # new records seldom have a class


@options
class OtherValuedReading(OtherReading):
    needs_values = False


def _is_table(data: Any) -> bool:
    if paths := paths_of(data):
        return extension_of(paths[0]) not in EXTENSIONS
    if isinstance(data, list | tuple) and data and isinstance(data[0], Mapping):
        return "labels" not in data[0]  # rows, and not trees or graphs
    return isinstance(data, Mapping) or len(getattr(data, "shape", ())) == 2 or hasattr(data, "collect_schema")


def settled_bins(mined: InputFacts, column: str, asked: Json) -> Bins:
    if "edges" in asked:
        return Bins(**asked)
    if column not in mined.bins:
        raise InputError(
            f"this session is of version 0.1, which did not keep the edges of the bins of {column!r};"
            " mine into a new session, or give a map with edges"
        )
    return Bins(**mined.bins[column])


def _mapper(mined: InputFacts, is_table: bool) -> Mapper | None:
    """Bins keep the edges that were cut from the mined data."""
    keys = {name: value for name, value in mined.reading.get("map", {}).items() if is_table or name in OF_LABELS}
    if "class_" in keys:
        keys["ignore"] = [*keys.get("ignore", ()), keys.pop("class_")]
    unread = {*keys.get("ignore", ()), mined.reading.get("class_")}
    if is_table and (bins := keys.get("bins", {}) | mined.bins):
        keys["bins"] = {name: settled_bins(mined, name, cut) for name, cut in bins.items() if name not in unread}
    if "column_groups" in keys:
        keys["column_groups"] = {name: each for name, each in keys["column_groups"].items() if name not in unread}
    return Mapper(**keys) if keys else None


def reading_like(mined: InputFacts, data: Any, given: Json) -> Reading:
    """The options that are `given` override those of the mined data; one that names columns sets aside all that do."""
    carries_values = given.get("value") is AS_MINED
    given = given | {"value": None} if carries_values else given
    own, paths = Reading.of(given), paths_of(data)
    is_alike = paths is not None and not is_url(paths[0]) and extension_of(paths[0]) == mined.extension
    was_table = mined.reading.get("format", LAYOUTS[0]) in LAYOUTS
    is_table = own.names_columns or (was_table and _is_table(data)) or (was_table and is_alike)
    names = ["missing", *(OF_FILES if is_alike else ())]
    carried = {name: mined.reading[name] for name in names if name in mined.reading}
    if (is_table or is_alike) and not (own.id or own.item or own.smiles or own.format):
        carried |= {name: mined.reading[name] for name in (*OF_TABLES, "format") if name in mined.reading}
        if column := Reading(segment_by=mined.reading.get("segment_by")).segment_column:
            carried["ignore"] = [*several(carried.get("ignore")), column]
        for role in ("class_", "outcome"):
            if role in mined.reading and getattr(own, role) is None:
                carried["ignore"] = [*several(carried.get("ignore")), mined.reading[role]]
    if carried.get("where") and given.get("where") is None:
        conditions = " and ".join(several(carried["where"]))
        remark(f"only rows with {conditions} are read of the other data too; {OTHER_ROWS}")
    if own.cut:
        carried = {name: value for name, value in carried.items() if name not in CUTS}
    carried["map"] = own.map or _mapper(mined, is_table)
    if carries_values := carries_values and "value" in mined.reading and "item" in carried:
        carried["value"] = mined.reading["value"]
    return (OtherValuedReading if carries_values else OtherReading).of(
        carried | {name: value for name, value in given.items() if value is not None}
    )
