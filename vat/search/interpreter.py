"""Run the driver as the Python that it is written in, so that its hooks may be any Python."""

from types import CellType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

from vatmine.vat.frames import Search
from vatmine.vat.jit import Kernel


def interpreted(value: Any, copies: dict[Any, FunctionType] | None = None) -> Any:
    """A kernel of a search as a function, which calls the others as functions too. Anything else is left as it is."""
    copies = {} if copies is None else copies
    if not isinstance(value, Kernel) or value.parameters[:1] != [Search]:
        return value
    if value not in copies:
        function, scope = value.function, dict[str, Any]()
        cells = tuple(CellType(interpreted(cell.cell_contents, copies)) for cell in function.__closure__ or ())
        copies[value] = FunctionType(function.__code__, scope, closure=cells)
        scope |= _named(function.__globals__, function.__code__.co_names, copies)
    return copies[value]


def _named(scope: dict[str, Any], names: tuple[str, ...], copies: dict[Any, FunctionType]) -> dict[str, Any]:
    found = {name: interpreted(scope[name], copies) for name in names if name in scope}
    for name, value in found.items():
        if isinstance(value, ModuleType):
            found[name] = SimpleNamespace(**_named(vars(value), tuple(set(names) - {name}), copies))
    return found
