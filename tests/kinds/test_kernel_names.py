"""The names that kernels use: those of built-in kinds have one value, and those of users' kinds keep theirs."""

import importlib
import pkgutil
from collections import defaultdict

import pytest

from vatmine.vat import driver, emit, frames, hashing
from vatmine.vat.jit import Kernel, ops


@pytest.mark.parametrize("kind", ["itemset", "sequence", "walk", "tree", "graph"])
def test_a_constant_has_one_value_in_a_kind_and_what_it_builds_on(kind):
    package = importlib.import_module(f"vatmine.vat.{kind}")
    own = [importlib.import_module(f"{package.__name__}.{m.name}") for m in pkgutil.iter_modules(package.__path__)]
    values = defaultdict(set)
    for module in [driver, emit, frames, hashing, ops, *own]:
        for name, value in vars(module).items():
            if name.isupper() and not name.startswith("_") and isinstance(value, int):
                values[name].add(value)
    assert "LAST" in values
    assert [name for name in values if len(values[name]) > 1] == []


def test_kinds_that_add_offsets_themselves_still_find_their_names():
    offsets = {"SIZE": 3, "BODY": 10, "END": 11, "SPAN": 0, "WEIGHT": 1, "ENTRY": 2, "LABELS": 0, "LEAST": 2}
    assert {name: getattr(frames, name) for name in offsets} == offsets
    assert frames.NONE == -1
    for name in ["add_member", "append_word", "key_of", "take", "take_members", "top"]:
        assert isinstance(getattr(frames, name), Kernel)
