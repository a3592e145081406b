"""What a run was asked for, in the user's terms."""

from fractions import Fraction
from pathlib import PurePath
from typing import Any

from vatmine.options.checks import flag
from vatmine.options.labels import text_of
from vatmine.options.query import LABEL_KEYS, Query
from vatmine.run.run import Run
from vatmine.run.state import RunState

_DEFAULTS = Query(min_count=1).to_json() | {"min_count": None}


def options_of(run: RunState) -> dict[str, Any]:
    """The options that differ from the defaults, as one would type them."""
    asked = {name: value for name, value in run.query.items() if value != _DEFAULTS.get(name)}
    for name in asked.keys() & LABEL_KEYS:
        asked[name] = [text_of(bytes.fromhex(label)) for label in asked[name]]
    if share := Query.from_json(run.query).min_support:
        asked["min_support"] = f"{float(share * 100):.10g}%"
    if "min_value" in asked:
        asked["min_value"] = f"{float(Fraction(asked['min_value'])):.15g}"
    return run.options | asked


def _typed(value: Any) -> str:
    if isinstance(value, Fraction):
        return f"{float(value):.10g}"
    return "yes" if value is True else str(value)


def flags_of(options: dict[str, Any]) -> list[tuple[str, str]]:
    """A flag and its value for each option that is set, and for each label of a repeatable one."""
    values = {
        name: value if isinstance(value, list | tuple) else [value]
        for name, value in options.items()
        if value or type(value) is Fraction
    }
    return [("-k" if name == "k" else flag(name), _typed(value)) for name in values for value in values[name]]


def title_of(run: Run) -> str:
    """The input's name without its folder."""
    return PurePath(run.session.input.name).name


def facts_of(run: Run, further: dict[str, Any] | None = None) -> list[tuple[str, str]]:
    """For a file that is sent to others. So the options of reading are left out: they may hold paths and queries."""
    facts = [("kind", run.kind.name), *flags_of(options_of(run.state) | (further or {}))]
    sizes = {"least count": run.min_count, "records": run.records, "labels": run.data.facts.labels}
    if run.data.facts.segments:
        facts.append(("--segment-by", run.session.input.reading["segment_by"]))
    return facts + [(name, f"{size:,}") for name, size in sizes.items()]
