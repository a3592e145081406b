"""Users' kernels, compiled in fresh processes and fresh caches."""

import os
import subprocess
import sys

import pytest

SETTINGS = """
import numpy as np
from vatmine.vat.jit import inline

STEP = {step}
LARGE = np.zeros(140_000, np.int64)  # Numba would keep an array of over a million bytes by its address
LARGE[70_000] = 100 * STEP
STRIDED = np.arange(20)[::2]

@inline
def scaled(x: int) -> int:
    return 10 * STEP * x
"""
KERNELS = """
import settings
from vatmine.vat.jit import kernel

@kernel
def total(x: int) -> int:
    shortest = min(range(x, 5))
    return settings.STEP + settings.scaled(shortest) + settings.LARGE[70_000 * x] + 1000 * settings.STRIDED[x]
"""


@pytest.fixture
def run(tmp_path):
    def run(script, **settings):
        env = os.environ | {"VATMINE_CACHE": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"} | settings
        done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.split()

    (tmp_path / "settings.py").write_text(SETTINGS.format(step=1))
    (tmp_path / "mine.py").write_text(KERNELS)
    return run


def test_a_child_compiles_what_is_reached_through_a_module_and_an_edit_is_noticed(run, tmp_path):
    script = "import mine, sys; print(mine.total(1), 'numba' in sys.modules)"
    assert run(script, NUMBA_DISABLE_JIT="1") == ["2111", "False"]
    files = {path: path.stat().st_mtime_ns for path in (tmp_path / "cache").iterdir()}
    assert run(script) == ["2111", "False"]
    assert files == {path: path.stat().st_mtime_ns for path in (tmp_path / "cache").iterdir()}
    (tmp_path / "settings.py").write_text(SETTINGS.format(step=2))
    assert run(script) == ["2222", "False"]


def test_a_script_is_compiled_though_its_numba_is_disabled(run):
    script = f"import numba\n{KERNELS}\nprint(total(1), numba.config.DISABLE_JIT)"
    assert run(script, NUMBA_DISABLE_JIT="1") == ["2111", "1"]


def test_bounds_are_checked_on_request(run):
    script = """
import numpy as np
from vatmine.vat.jit import I32, inline, kernel

@inline
def read(values: I32, at: int) -> int:
    return values[at]

@kernel
def outer(values: I32, at: int) -> int:
    return read(values[1:], at)

for at in (1, 2, -1):
    try:
        print(outer(np.arange(3, dtype=np.int32), at))
    except IndexError:
        print("refused")
"""
    assert run(script, NUMBA_BOUNDSCHECK="1") == ["2", "refused", "refused"]
