"""The keywords of `mine`, sorted into what is asked, how input is read, what may be used, and the kind's own."""

import json
import os
from dataclasses import dataclass
from typing import Any, Self

from vatmine.errors import InputError
from vatmine.kinds import check_has_rules, kind_named, make_kind, register_kind
from vatmine.kinds.base import Kind
from vatmine.options.calls import MineOptions
from vatmine.options.checks import flag
from vatmine.options.kinds import KindOptions
from vatmine.options.option import refuse_unknown
from vatmine.options.query import Query
from vatmine.options.reading import Reading, is_url
from vatmine.options.resources import Allowance
from vatmine.options.rules import Demands
from vatmine.readers.identity import paths_of
from vatmine.run.state import Json, PendingOutput
from vatmine.vat.records import Shape


def _name_and_options(kind: Any) -> tuple[str | None, Json]:
    """A kind is given by its name, its properties, its class or an instance."""
    if kind is None or isinstance(kind, str):
        return kind, {}
    from vatmine.kinds.properties import Properties, resolve

    if isinstance(kind, Properties):
        return resolve(kind)
    cls = kind if isinstance(kind, type) else type(kind)
    if not issubclass(cls, Kind):
        raise InputError(f"kind={kind!r} is not a kind; give a name, Properties or a subclass of Kind")
    if not cls.__module__.startswith("vatmine."):
        register_kind(cls)
    return cls.name, {} if kind is cls else dict(kind.options)


def _refuse_idle(query: Query, allowance: Allowance) -> None:
    """An option that this way of searching would not heed."""
    if query.seed and not query.colossal:
        raise InputError("--seed belongs with --colossal; leave it out")
    if query.colossal and (idle := query.given().keys() & {"order", "algorithm"}):
        raise InputError(f"--colossal has a search of its own; leave out {flag(min(idle))}")
    if (allowance.cluster or allowance.client) and (query.colossal or query.algorithm == "apriori"):
        search = "--colossal" if query.colossal else "--algorithm apriori"
        raise InputError(f"{search} runs on one machine; leave it out, or leave out --cluster")


@dataclass
class Request:
    query: Query
    reading: Reading
    allowance: Json  # the resource options that were given
    kind: str | None
    kind_options: Json
    output: PendingOutput | None = None  # what the command is to give once the run is done
    demands: Demands | None = None  # of the rules that the run is for; it then does not become the session's latest

    @classmethod
    def of(cls, given: Json, output: PendingOutput | None = None, demands: Demands | None = None) -> Self:
        options = {name: value for name, value in given.items() if value is not None}
        query, reading, allowance = Query.pop(options), Reading.pop(options), Allowance.pop(options)
        kind, declared = _name_and_options(options.pop("kind", None))
        query = Query.pop(declared) | query
        own_names = kind_named(kind).option_names if kind else ()
        refuse_unknown(options.keys() - {*KindOptions.names(), *own_names}, [*MineOptions.names(), *own_names])
        kind_options = declared | {name: value for name, value in options.items() if value is not False}
        request = cls(Query(**query), Reading(**reading), allowance, kind, kind_options, output, demands)
        _refuse_idle(request.query, Allowance(**allowance))
        if kind:
            request.make_kind(kind)
        return request

    @property
    def shapes(self) -> tuple[Shape, ...] | None:
        return kind_named(self.kind).shapes if self.kind else None

    @property
    def target_of_bins(self) -> str | None:
        """The class for which --bins auto cuts. Bins that were fitted to it would flatter a test."""
        return self.query.target_class if "auto" in self.reading.bins and self.query.max_p is None else None

    def make_kind(self, default: str, directed: bool = False) -> Kind:
        """The kind, once it is known to go with the other options."""
        name, options, query = self.kind or default, dict(self.kind_options), self.query
        if directed and "directed" in kind_named(name).option_names:
            options["directed"] = True
        kind = make_kind(name, options)
        if self.demands:
            check_has_rules(kind)
        for option, fits in (
            ("occurrences", not query.occurrences or kind.has_occurrences),
            *((option, kind.has_events) for option in query.journey),
            ("colossal", not query.colossal or kind.has_colossal),
            (f"algorithm {query.algorithm}", query.algorithm in kind.algorithms),
        ):
            if not fits:
                raise InputError(f"{flag(option)} does not belong to the kind {name}; leave it out or change --kind")
        return kind

    def refuse_reading(self) -> None:
        """For a request on a session's own records."""
        if given := self.reading.given():
            raise InputError(f"{flag(min(given))} says how to read input, but a session holds records; leave it out")

    def to_json(self, data: Any) -> Json | None:
        """What `resume` needs to read the input again; None unless that is files."""
        paths, reading = paths_of(data), self.reading.given()
        if not paths or any(path == "-" or is_url(path) for path in paths) or self.query.predicate:
            return None
        for name in reading.keys() & {"map", "classes", "outcomes"}:
            if not isinstance(reading[name], str | os.PathLike):
                return None
            reading[name] = os.path.abspath(reading[name])
        state = {
            "paths": list(map(os.path.abspath, paths)),
            "reading": reading,
            "query": self.query.to_json(),
            "kind": self.kind,
            "options": self.kind_options,
            "errand": self.output and vars(self.output),
            "resources": Allowance(**self.allowance).kept_for_resume(),
        }
        return dict(json.loads(json.dumps(state, default=str)))

    @classmethod
    def from_json(cls, state: Json) -> Self:
        query, reading = Query.from_json(state["query"]), Reading(**state["reading"])
        output = state["errand"] and PendingOutput.from_json({"session": state["session"]} | state["errand"])
        demands = Demands(**Demands.pop(dict(output.asked))) if output and output.of_rules else None
        return cls(query, reading, state.get("resources", {}), state["kind"], state["options"], output, demands)
