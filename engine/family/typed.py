"""A pattern as the user of a command types it: its JSON form, or labels between blanks, quoted as in a shell."""

import json
import shlex
from typing import Any

from vatmine.errors import InputError, remark
from vatmine.family.lookup import Encoded
from vatmine.run.alphabet import known_label
from vatmine.run.run import Run

ARROW = "->"


def _is_known(run: Run, label: Any) -> bool:
    return run.alphabet.find(label) is not None or len(run.with_labels([label]).alphabet) > 0


def _events(words: list[str]) -> list[list[str]]:
    events: list[list[str]] = [[]]
    for word in words:
        if word == ARROW:
            events.append([])
        else:
            events[-1].append(word)
    return events


def pattern_of(run: Run, text: str, option: str) -> Any:
    """Text that is one label of the data, blanks and all, is that label, unless each of its words is a label too."""
    is_label = _is_known(run, text)
    try:
        if text.lstrip().startswith(("[", "{")) and not is_label:
            return json.loads(text)
        words = shlex.split(text)
    except ValueError as error:
        if is_label:
            return [text]
        raise InputError(f"{option} {text!r}: {error}; write it like 'a b', or as in a .jsonl file") from None
    if is_label and len(words) > 1 and all(_is_known(run, word) for word in words):
        one, several = json.dumps([text], ensure_ascii=False), json.dumps(words, ensure_ascii=False)
        raise InputError(f"{option} {text!r} could be one label or several; write {one} or {several}")
    if is_label:
        return [text]
    return _events(words) if ARROW in words and run.kind.has_rules and not run.kind.is_set else words


def known_pattern(run: Run, text: str, option: str) -> Any:
    """A label that the data lacks is refused by name."""
    pattern = pattern_of(run, text, option)
    for label in Encoded(run, pattern).labels:
        if run.alphabet.find(label) is None:
            known_label(run.data, label, option)
    return pattern


def any_pattern(run: Run, text: str, option: str) -> Any:
    """A label that the data lacks is named in a note."""
    pattern = pattern_of(run, text, option)
    if unknown := [label for label in Encoded(run, pattern).labels if not _is_known(run, label)]:
        remark(f"{option}: the data has no label {' or '.join(map(repr, unknown))}")
    return pattern
