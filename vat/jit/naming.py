"""The address at which another process finds a kernel: `module:name` or `module:name.field`."""

import sys

from vatmine.vat.jit.definition import Definition


def address_of(kernel: Definition) -> str | None:
    """A global of some module, or a field of a named tuple that is one. None if no import leads to the kernel."""
    if kernel.function.__module__ == "__main__":
        return None
    for module in [kernel.function.__module__, *list(sys.modules)]:
        scope = getattr(sys.modules.get(module), "__dict__", {})
        if module == "__main__" or not scope.get("__file__"):
            continue
        for name, value in list(scope.items()):
            if value is kernel:
                return f"{module}:{name}"
            if issubclass(type(value), tuple):
                for field, part in zip(getattr(value, "_fields", ()), value, strict=False):
                    if part is kernel:
                        return f"{module}:{name}.{field}"
    return None
