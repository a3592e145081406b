"""The keywords of `mine`, sorted into what is asked, how input is read, what may be used, and the kind's own."""

import json
import os
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from vatmine.errors import InputError
from vatmine.kinds import kind_named, make_kind, register_kind
from vatmine.options.query import Query, flag
from vatmine.options.reading import is_url
from vatmine.readers import Reading
from vatmine.readers.identity import paths_of
from vatmine.run.resources import Allowance

if TYPE_CHECKING:
    from vatmine.kinds.base import Kind
    from vatmine.vat.records import Shape


def take_fields(options: dict[str, Any], holder: Any) -> dict[str, Any]:
    return {field.name: options.pop(field.name) for field in fields(holder) if field.name in options}


def _name_and_options(kind: Any) -> tuple[str | None, dict[str, Any]]:
    """A kind is given by its name, its properties, its class or an instance."""
    if kind is None or isinstance(kind, str):
        return kind, {}
    from vatmine.kinds.base import Kind
    from vatmine.kinds.properties import Properties, resolve

    if isinstance(kind, Properties):
        return resolve(kind)
    cls = kind if isinstance(kind, type) else type(kind)
    if not issubclass(cls, Kind):
        raise InputError(f"kind={kind!r} is not a kind; give a name, Properties or a subclass of Kind")
    if not cls.__module__.startswith("vatmine."):
        register_kind(cls)
    return cls.name, {} if kind is cls else dict(kind.options)


@dataclass
class Request:
    query: Query
    reading: Reading
    allowance: dict[str, Any]
    kind: str | None
    kind_options: dict[str, Any]
    errand: dict[str, Any] | None = None  # what the command is to write once the run is done

    @classmethod
    def of(cls, given: dict[str, Any]) -> "Request":
        options = {name: value for name, value in given.items() if value is not None}
        query, reading = Query(**take_fields(options, Query)), Reading(**take_fields(options, Reading))
        allowance = take_fields(options, Allowance)
        kind, declared = _name_and_options(options.pop("kind", None))
        request = cls(query, reading, allowance, kind, declared | {n: v for n, v in options.items() if v is not False})
        if kind:
            request.make_kind(kind)
        return request

    @property
    def shapes(self) -> "tuple[Shape, ...] | None":
        return kind_named(self.kind).shapes if self.kind else None

    def make_kind(self, default: str, directed: bool = False) -> "Kind":
        """The kind, once it is known to go with the other options."""
        name, options, query = self.kind or default, dict(self.kind_options), self.query
        if directed and "directed" in kind_named(name).option_names:
            options["directed"] = True
        kind = make_kind(name, options)
        for option, fits in (
            ("occurrences", not query.occurrences or kind.has_occurrences),
            ("colossal", not query.colossal or kind.has_colossal),
            (f"algorithm {query.algorithm}", query.algorithm in kind.algorithms),
        ):
            if not fits:
                raise InputError(f"{flag(option)} does not belong to the kind {name}; leave it out or change --kind")
        return kind

    def to_json(self, data: Any) -> dict[str, Any] | None:
        """What `resume` needs to read the input again; None unless that is files."""
        paths, reading = paths_of(data), self.reading.given()
        if not paths or self.reading.query is not None:
            return None
        if any(path == "-" or is_url(path) for path in paths) or self.query.predicate:
            return None
        for name in reading.keys() & {"map", "classes"}:
            if not isinstance(reading[name], str | os.PathLike):
                return None
            reading[name] = os.path.abspath(reading[name])
        state = {"paths": list(map(os.path.abspath, paths)), "reading": reading, "query": self.query.to_json()}
        return dict(
            json.loads(json.dumps(state | {"kind": self.kind, "options": self.kind_options, "errand": self.errand}))
        )

    @classmethod
    def from_json(cls, state: dict[str, Any]) -> "Request":
        query, reading = Query.from_json(state["query"]), Reading(**state["reading"])
        return cls(query, reading, {}, state["kind"], state["options"], state["errand"])
