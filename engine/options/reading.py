"""The options that say how input is read."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from typing import Any

from vatmine.errors import InputError
from vatmine.options.checks import flag
from vatmine.options.option import Number, Option, Options, Switch, Text, choice, options, switch, text

LAYOUTS = ("baskets", "long", "onehot", "table")
FORMATS = ("fimi", "spmf", "quest", "trees", "gspan", *LAYOUTS, "arff", "xml", "newick", "smiles", "sdf", "xes")
COLUMN_OPTIONS = (
    "id",
    "item",
    "time",
    "source",
    "target",
    "ignore",
    "where",
    "segment_by",
    "class_",
    "smiles",
    "bins",
    "outcome",
    "value",
)
CUTS = ("session_gap", "window")
TABLE_OPTIONS = (*COLUMN_OPTIONS, *CUTS, "time_format", "header", "delimiter", "item_separator", "sheet")
NEEDS_TIME = "--session-gap and --window cut a table by the times of its rows, so they need --time"
MOLFILE = "_Molfile"  # the column of an SD file that holds its molecules
PERIODS = ("day", "week", "month", "year")
ADDRESS = re.compile(
    r"^\s*(jdbc:|odbc:|[a-z][\w+.:-]+:/|[^\s/\\:]{2,}:.*@)|://|(password|passwd|pwd)\s*=", re.IGNORECASE
)
AS_MINED = object()  # for `value` in other data: the mined data's columns, if it has them

Several = str | Sequence[str]


def several(value: Any) -> tuple[str, ...]:
    """A repeatable option as text, whether it was given once, several times or not at all."""
    if value is None:
        return ()
    return tuple(map(str, value)) if isinstance(value, Iterable) and not isinstance(value, str) else (str(value),)


def is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def is_url(value: Any) -> bool:
    """Whether this names no file and looks like a database's address, in any form. It may hold a password."""
    return is_path(value) and ADDRESS.search(os.fspath(value)) is not None and not os.path.exists(value)


def _bins(value: Any, _name: str) -> tuple[str, ...]:
    asked = several([f"{column}={count}" for column, count in value.items()] if isinstance(value, Mapping) else value)
    for each in asked:
        if not re.fullmatch(r"auto|.+=[1-9][0-9]{0,8}", each, re.DOTALL):
            raise InputError(f"--bins {each!r} will not do; give auto, or a column and its number of bins, as in age=4")
    return asked


def _length(value: Any, name: str) -> str:
    from vatmine.options.durations import Duration

    length = Duration.of(flag(name), value)
    if name == "window" and not length.amount:
        raise InputError(f"--window {length.text} holds no time; give more than 0")
    return length.text


Length = Option[Number | timedelta, str | None]
Repeatable = Option[str | int | Iterable[str | int], tuple[str, ...]]
Column = Option[str | int, str | None]


def _repeatable(metavar: str, help: str, **more: Any) -> Repeatable:
    return Option(metavar, help, lambda value, _: several(value), default=(), repeats=True, **more)


def _column(help: str, metavar: str = "COL") -> Column:
    return Option(metavar, help, lambda value, _: str(value))


@options
class Reading(Options):
    section = "Input"
    needs_ignored = True  # whether a column to ignore must be there
    needs_values = True  # and the columns of values

    format: Text = choice(
        FORMATS,
        "How records are written, if the extension does not say. Tables: baskets (a record a row), long (a row an "
        "item), onehot (a column an item), table (each cell is column=value). Others: fimi, spmf, quest, trees, "
        "gspan, arff, xml, newick, smiles, sdf, xes.",
        "NAME",
    )
    id: Repeatable = _repeatable(
        "COL", "Rows that agree in this column, or in several, are one record.", is_common=True
    )
    item: Repeatable = _repeatable(
        "COL", "The column of items, or of edge labels. Without --id, each cell is a list.", is_common=True
    )
    time: Repeatable = _repeatable("COL", "Numbers or dates that order a record's rows; or a date and an hour.")
    time_format: Text = text("FORMAT", "How dates are spelled, as for strptime: %d/%m/%Y.")
    session_gap: Length = Option(
        "TIME", "Start a new record wherever an id, or the log, pauses for longer: 30min.", _length
    )
    window: Length = Option("TIME", "Cut the log, or each id's, into consecutive records of this length: 1d.", _length)
    source: Column = _column("In an edge list, the vertex that an edge leaves.")
    target: Column = _column("In an edge list, the vertex that an edge enters.")
    smiles: Column = _column("The column of molecules, in SMILES. Each is mined as a graph.")
    skip_invalid: Switch = switch("Skip and count the molecules that RDKit rejects.")
    missing: Repeatable = _repeatable("TOKEN", "A value that means no item, such as NA.")
    ignore: Repeatable = _repeatable("COL", "A column that holds no items.")
    where: Repeatable = _repeatable("TEST", "Keep only rows that pass, as in 'Quantity>0' or 'Country=France'.")
    header: Option[bool, bool | None] = Option(
        "", "Whether the first row names the columns. Without it they are 1, 2, 3.", flags=("--header/--no-header",)
    )
    delimiter: Text = text("TEXT", "What separates cells, if that is not evident: ';', tab, '::'.")
    item_separator: Text = text("CHAR", "What separates the items of a list in one cell.")
    encoding: Text = text("NAME", "For text that is not UTF-8: cp1252, latin-1, utf-16.")
    sheet: Column = _column("The sheet of a workbook that has several.", "NAME")
    record: Text = text("TAG", "In XML, the element that is a record. By default a file is one.")
    attributes: Switch = switch("In XML, a node holds its element's name and each attribute, as name=value.")
    bins: Option[Several | Mapping[Any, int], tuple[str, ...]] = Option(
        "auto|COL=K",
        "Cut columns of numbers into ranges: auto cuts all that have over 10 values, and age=4 cuts one into four.",
        _bins,
        default=(),
        repeats=True,
    )
    map: Option[Any, Any] = Option(
        "FILE", "Column roles, bins, groups and a taxonomy: an XML or TOML file, or a Mapper."
    )
    query: Text = text("SQL", "The rows to read when the input is a database URL, such as sqlite:///shop.db.")
    segment_by: Column = _column(
        "Mine the records of each value apart. For dates: COL:day, COL:week, COL:month or COL:year."
    )
    class_: Column = _column("Count each pattern by the class in this column.")
    classes: Option[Any, Any] = Option(
        "FILE", "Count each pattern by class: a class a line or a list, in record order."
    )
    outcome: Column = _column("A number for each record, such as an income. Adds each pattern's mean and impact.")
    outcomes: Option[Any, Any] = Option("FILE", "As --outcome: a number a line or a list, in record order.")
    value: Repeatable = _repeatable(
        "COL", "What a row's item is worth; repeat it to multiply columns. Adds each itemset's value."
    )

    @property
    def cut(self) -> str | None:
        """The length of time by which a log is cut into records, if it is."""
        return self.session_gap or self.window

    @property
    def groups_rows(self) -> bool:
        return bool(self.id or self.cut)

    @property
    def positions_before(self) -> int:
        """Where a record's id is its position, how many those of earlier inputs have taken."""
        return 0

    @property
    def date_orders(self) -> tuple[int, ...]:
        """The orders of day, month and year that earlier records leave open; empty for any."""
        return ()

    @property
    def segment_period(self) -> str | None:
        column, _, period = (self.segment_by or "").rpartition(":")
        return period if column and period in PERIODS else None

    @property
    def segment_column(self) -> str | None:
        return str(self.segment_by).rpartition(":")[0] if self.segment_period else self.segment_by

    @property
    def names_columns(self) -> bool:
        """Whether the options ask for a table, and not for a list of records."""
        return self.format in LAYOUTS[1:] or not self.given().keys().isdisjoint(COLUMN_OPTIONS)

    def describe(self, mapping: dict[str, Any] | None) -> dict[str, Any]:
        """The options that were given, as plain JSON, with what the mapper says of itself."""
        described = {name: list(value) if isinstance(value, tuple) else value for name, value in self.given().items()}
        for name, given in (("classes", self.classes), ("outcomes", self.outcomes)):
            if given is not None:
                described[name] = os.fspath(given) if is_path(given) else "from Python"
        return described if mapping is None else described | {"map": mapping}
