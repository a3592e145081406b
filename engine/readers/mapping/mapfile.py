"""Mapping files, in TOML or XML. Both become a dictionary of the same form, and a fault names its line."""

import os
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from xml.parsers import expat

from vatmine.errors import InputError
from vatmine.options.reading import is_path
from vatmine.readers.files import reading_errors
from vatmine.readers.mapping.mapper import ROLES, Bins, Mapper

SINGLES = ("class", "time_format", "format")
TABLES = ("bins", "groups", "column_groups", "taxonomy")
CUTS = ("edges", "equal_width", "equal_frequency")
Locator = Callable[[list[str]], str]  # where some words stand in the file, each after the one before


@contextmanager
def _at(locate: Locator, *words: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        quoted = re.findall(r"'([^']+)'", error.message)[:1]
        raise InputError(f"{locate([*words, *quoted])}: {error.message}") from None


def _check_keys(table: Any, keys: tuple[str, ...]) -> None:
    if not isinstance(table, Mapping):
        raise InputError(f"{table!r:.60} will not do; give one of {', '.join(keys)}")
    for key in table:
        if key not in keys:
            raise InputError(f"{key!r} is unknown; the choices are {', '.join(keys)}")


def _check_names(value: Any) -> None:
    if not all(isinstance(part, str | int | float) for part in (value if isinstance(value, list | tuple) else [value])):
        raise InputError(f"{value!r:.60} will not do; give a name or a list of names")


def _check_table(value: Any, check: Callable[[Any], None]) -> None:
    if not isinstance(value, Mapping):
        raise InputError(f"{value!r:.60} will not do; give a table of names")
    for part in value.values():
        check(part)


def _build(table: Mapping[str, Any], locate: Locator) -> Mapper:
    with _at(locate):
        _check_keys(table, (*ROLES, *SINGLES, *TABLES))
    checks: dict[str, Callable[[Any], None]] = {
        "bins": lambda value: _check_table(value, lambda _: None),
        "column_groups": lambda value: _check_table(value, lambda groups: _check_table(groups, _check_names)),
    } | dict.fromkeys(["groups", "taxonomy"], lambda value: _check_table(value, _check_names))
    fields = {"class_" if key == "class" else key: value for key, value in table.items()}
    for key, value in table.items():
        with _at(locate, key):
            checks.get(key, _check_names)(value)
            if key in SINGLES and not isinstance(value, str):
                raise InputError(f"{value!r:.60} will not do; give one name, in quotes")
    fields["bins"] = {}
    for column, cut in table.get("bins", {}).items():
        with _at(locate, "bins", column):
            cut = {"edges": cut} if isinstance(cut, list | tuple) else cut
            _check_keys(cut, CUTS)
            fields["bins"][column] = Bins(**cut)
    with _at(locate):
        return Mapper(**fields)


def _number(text: str) -> Any:
    try:
        return int(text) if text.strip().isdigit() else float(text)
    except ValueError:
        raise InputError(f"{text!r} is not a number; write it as 12.5") from None


class _Elements:
    """Fills the dictionary from the elements of an XML mapping."""

    def __init__(self) -> None:
        self.table: dict[str, Any] = {}
        self._open: list[tuple[str, list[str]]] = []  # each element, and the list that its children join
        self._text = ""

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        outer, members = self._open[-1] if self._open else ("", [])
        _check_keys({tag: None}, CHILDREN.get(outer, ()) or ("nothing",))
        required, *optional = ATTRIBUTES.get(tag, ("",))
        _check_keys(attributes, (required, *optional))
        if required and required not in attributes:
            raise InputError(f'<{tag}> needs {required}="..."; add it')
        name, table, children = attributes.get(required, ""), self.table, []
        if tag == "bins":
            cuts = {key.replace("-", "_"): text for key, text in attributes.items() if key != "column"}
            edges = [_number(text) for text in cuts.pop("edges", "").replace(",", " ").split()]
            table.setdefault("bins", {})[name] = {"edges": edges} | {key: _number(text) for key, text in cuts.items()}
        elif tag == "group":
            column = attributes.get("column")
            groups = (
                table.setdefault("column_groups", {}).setdefault(column, {})
                if column
                else table.setdefault("groups", {})
            )
            children = groups.setdefault(name, [])
        elif tag == "node":
            members.append(name)
            children = table.setdefault("taxonomy", {}).setdefault(name, [])
        elif tag == "class":
            table["class"] = name
        elif required:
            table.setdefault("items" if tag == "item" else tag, []).append(name)
        if "format" in attributes:
            table["time_format" if tag == "time" else "format"] = attributes["format"]
        self._open.append((tag, children))

    def text(self, text: str) -> None:
        if self._open[-1][0] == "value":
            self._text += text
        elif text.strip():
            raise InputError(f"the text {text.strip()[:40]!r} is out of place; put it in <value> or an attribute")

    def end(self, tag: str) -> None:
        self._open.pop()
        if tag == "value":
            self._open[-1][1].append(self._text.strip())
            self._text = ""


CHILDREN = {
    "": ("mapper",),
    "mapper": ("id", "time", "class", "item", "ignore", "missing", "bins", "group", "taxonomy"),
    "group": ("value",),
    "taxonomy": ("node",),
    "node": ("node", "value"),
}
ATTRIBUTES: dict[str, tuple[str, ...]] = {  # the first is required
    **dict.fromkeys(["id", "class", "item", "ignore"], ("column",)),
    "mapper": ("", "format"),
    "time": ("column", "format"),
    "missing": ("value",),
    "bins": ("column", "edges", "equal-width", "equal-frequency"),
    "group": ("name", "column"),
    "node": ("name",),
}


def _refuse_entity(name: str, *_: object) -> None:
    raise InputError(f"the entity {name!r} is declared, and entities are not expanded; write it out")


def _from_xml(data: bytes, path: str) -> dict[str, Any]:
    parser, elements = expat.ParserCreate(), _Elements()
    parser.StartElementHandler, parser.EndElementHandler = elements.start, elements.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = elements.text, _refuse_entity
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        raise InputError(
            f"{path}, line {error.lineno}: this is not XML ({expat.ErrorString(error.code)}); mend it"
        ) from None
    except (ValueError, LookupError) as error:
        raise InputError(f"{path}, line {parser.CurrentLineNumber}: {error}") from None
    return elements.table


def _from_toml(data: bytes, path: str) -> dict[str, Any]:
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: this is not TOML in UTF-8 ({error}); mend it") from None


def mapper_of(given: Any) -> Mapper:
    """From a Mapper, a dictionary of the TOML form, or the path of a file."""
    if isinstance(given, Mapper):
        return given
    if isinstance(given, Mapping):
        return _build(given, lambda _: "the mapping")
    if not is_path(given):
        raise InputError(f"map={given!r:.40} will not do; give a Mapper or the path of a mapping file")
    path = os.fspath(given)
    with reading_errors(path), open(path, "rb") as file:
        data = file.read()

    def locate(words: list[str]) -> str:
        at = -1
        for word in words:
            found = re.compile(rb"(?<!\w)%b(?!\w)" % re.escape(word.encode())).search(data, max(at, 0))
            at = found.start() if found else at
        return path if at < 0 else f"{path}, line {len(data[: at + 1].splitlines())}"

    is_xml = path.lower().endswith(".xml") or data.lstrip().startswith(b"<")
    return _build((_from_xml if is_xml else _from_toml)(data, path), locate)
