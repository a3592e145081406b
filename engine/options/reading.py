"""The options that say how input is read."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any

LAYOUTS = ("baskets", "long", "onehot", "table")
FORMATS = ("fimi", "spmf", "quest", "trees", "gspan", *LAYOUTS, "arff", "xml", "newick", "smiles")
REPEATABLE = ("id", "item", "time", "missing", "ignore", "where")
COLUMN_OPTIONS = ("id", "item", "time", "source", "target", "ignore", "where", "class_")
TABLE_OPTIONS = (*COLUMN_OPTIONS, "time_format", "header", "delimiter", "item_separator", "sheet")
ADDRESS = re.compile(
    r"^\s*(jdbc:|odbc:|[a-z][\w+.:-]+:/|[^\s/\\:]{2,}:.*@)|://|(password|passwd|pwd)\s*=", re.IGNORECASE
)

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


@dataclass(frozen=True)
class Reading:
    """Each field is a flag of the command and a keyword of `vatmine.mine`. Repeatable ones become tuples of text."""

    format: str | None = None
    id: Several = ()
    item: Several = ()
    time: Several = ()
    time_format: str | None = None
    source: str | None = None
    target: str | None = None
    missing: Several = ()
    ignore: Several = ()
    where: Several = ()
    header: bool | None = None
    delimiter: str | None = None
    item_separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    record: str | None = None
    map: Any = None  # a path or a Mapper
    query: str | None = None
    classes: Any = None  # a path or an iterable
    class_: str | None = None

    def __post_init__(self) -> None:
        for name in REPEATABLE:
            object.__setattr__(self, name, several(getattr(self, name)))
        for name in ("source", "target", "class_", "sheet"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, str(value))

    def given(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if value is not None and not _is_unset(value)}

    @property
    def names_columns(self) -> bool:
        """Whether the options ask for a table, and not for a list of records."""
        return self.format in LAYOUTS[1:] or not self.given().keys().isdisjoint(COLUMN_OPTIONS)

    def describe(self) -> dict[str, Any]:
        """The options that were given, as plain JSON, with the mapping in full."""
        described = {name: list(value) if name in REPEATABLE else value for name, value in self.given().items()}
        if self.classes is not None:
            described["classes"] = os.fspath(self.classes) if is_path(self.classes) else "from Python"
        if self.map is not None:
            from vatmine.readers.mapping.mapfile import mapper_of

            described["map"] = mapper_of(self.map).describe()
        return described


def _is_unset(value: Any) -> bool:
    return isinstance(value, tuple) and not value
