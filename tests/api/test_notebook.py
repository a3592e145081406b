"""The shop's example in a real Jupyter kernel: what is shown, progress, an interrupt, and going on."""

import random
from pathlib import Path

import pytest

manager = pytest.importorskip("jupyter_client.manager")
pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def cell(tmp_path):
    """Runs code, and gives what was shown, printed and raised. It interrupts once some text has been printed."""
    kernel, client = manager.start_new_kernel(kernel_name="python3", cwd=str(tmp_path))

    def run(code, interrupt_at=None):
        out = {"text/html": "", "text/plain": "", "printed": "", "raised": []}

        def take(message):
            content, before = message["content"], out["printed"]
            out.update(content.get("data", {}), raised=content.get("traceback", out["raised"]))
            out["printed"] += content.get("text", "")
            if interrupt_at and interrupt_at in out["printed"] and interrupt_at not in before:
                kernel.interrupt_kernel()

        client.execute_interactive(code, output_hook=take, timeout=300, stop_on_error=False)
        return out

    yield run
    client.stop_channels()
    kernel.shutdown_kernel(now=True)


def test_a_notebook(cell, tmp_path):
    may, june = (str(EXAMPLES / f"shop-{month}.csv") for month in ("may", "june"))
    (refusal,) = cell(f"import vatmine; vatmine.mine({may!r})")["raised"]
    assert "Try `id='order', item='product'`" in refusal
    cell(f"asked = dict(data={may!r}, id='order', item='product', where='quantity>0', min_count=5)")
    assert "20 of 32 patterns in 149 records" in cell("family = vatmine.mine(**asked); family")["text/html"]
    tested = cell(f"family.rules(0.5, test={june!r}).top(1)")
    assert "<td>charcoal</td><td>sausages</td>" in tested["text/html"] and "a tie" in tested["text/html"]
    assert "Note: only rows with quantity>0" in tested["printed"]
    assert "family.rules(0.5" in tested["printed"]
    assert "<td>2024-W19</td>" in cell("vatmine.mine(**asked, segment_by='day:week')")["text/html"]
    assert "loosen" in cell("family.rules(1, min_lift=99)")["text/html"]

    rng = random.Random(0)
    (tmp_path / "dense.dat").write_text("\n".join(" ".join(map(str, rng.sample(range(90), 60))) for _ in range(300)))
    endless = "vatmine.mine('dense.dat', min_count=2, only='closed', min_size=50, session='run', progress=True)"
    for code in (endless, "vatmine.open('run').resume(progress=True)"):
        assert "vatmine.open('run').resume()" in "".join(cell(code, interrupt_at="mining")["raised"][-2:])
    stopped = cell("vatmine.open('run').family()")
    assert "so far" in stopped["text/plain"] and "unfinished" in stopped["text/html"]
    assert cell("len(family), len(vatmine.mine('run', min_count=150, max_size=1))")["text/plain"] == "(32, 90)"
