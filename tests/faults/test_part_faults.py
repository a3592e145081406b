"""Each phase that works in parts, with a checkpoint at each step, when a write fails or is the last before a kill."""

import itertools
import os
import random
from contextlib import suppress
from pathlib import Path

import pytest
from slices import call, cramp

import vatmine
from vatmine.run import parts
from vatmine.storage.backends.flat import FlatStorage
from vatmine.storage.family import log
from vatmine.vat.bulk.family import batches

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::DeprecationWarning")]
JOB = "mine a.dat --algorithm apriori --min-count 2 --only closed --sort --page-size 256 --threads 1"
KEPT = "--store flat --checkpoint-interval 0"
PHASES = ["bookmark", "open page", "to replace", "join", "sorted"]  # a state that each brings to its checkpoints


def with_fault(line, step, is_kill):
    """If no write was the one at fault: for each, the phase of the last checkpoint before it."""
    steps, phases, phase, keep = itertools.count(), [], [None], parts.KeptParts.keep

    def keeping(kept):
        keep(kept)
        phase[0] = [name for name in PHASES if name in kept._entry["state"]][-1]

    def faulty(write):
        def attempt(*given):
            if next(steps) == step:
                if is_kill:
                    os._exit(9)
                raise vatmine.StorageError("the disk is full")
            phases.append(phase[0])
            return write(*given)

        return attempt

    if is_kill and (child := os.fork()):
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
        return None
    try:
        with pytest.MonkeyPatch.context() as patch, suppress(vatmine.StorageError):
            for name in ("put", "delete", "commit"):
                patch.setattr(FlatStorage, name, faulty(getattr(FlatStorage, name)))
            patch.setattr(parts.KeptParts, "keep", keeping)
            call(line)
            return phases
    finally:
        if is_kill:
            os._exit(0)


@pytest.mark.parametrize("is_kill", [False, True] if hasattr(os, "fork") else [False])
def test_a_fault_in_any_phase_loses_nothing(is_kill, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = random.Random(0)
    Path("a.dat").write_text("".join(f"{' '.join(rng.sample('abcdefg', 4))} page{i}\n" for i in range(100)))
    call(f"{JOB} -o whole.tsv")
    cramp(monkeypatch, labels=2000)
    monkeypatch.setattr(batches, "BATCH", 16)
    monkeypatch.setattr(log, "PAGE_BYTES", 300)
    monkeypatch.setattr(parts, "RARITY", 0)
    monkeypatch.setattr(os, "fsync", lambda _: None)
    phases = with_fault(f"{JOB} {KEPT} --session s -o out.tsv", None, False)
    writes = [[step for step, each in enumerate(phases) if each == phase] for phase in PHASES]
    for step in {own[len(own) * eighths // 8] for own in writes for eighths in ((2, 6) if is_kill else (1, 7))}:
        line, output = f"{JOB} {KEPT} --session s{step} -o {step}.tsv", Path(f"{step}.tsv")
        assert with_fault(line, step, is_kill) is None
        assert not output.exists() or output.read_bytes() == Path("whole.tsv").read_bytes()
        call(line.replace(" --checkpoint-interval 0", ""))
        assert output.read_bytes() == Path("whole.tsv").read_bytes()
        assert vatmine.open(f"s{step}").verify() == [] and not Path(f"s{step}/parts").exists()
