"""Each phase that works in parts, with a checkpoint at each step, when a write fails or is the last before a kill."""

import itertools
import os
import random
from contextlib import suppress
from pathlib import Path

import pytest
from pyarrow import parquet
from slices import call, cramp

import vatmine
from vatmine.rules import strides
from vatmine.run import parts
from vatmine.session import segment_runs
from vatmine.storage.backends.flat import FlatStorage
from vatmine.storage.family import log
from vatmine.vat.bulk.family import batches

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::DeprecationWarning")]
JOB = "mine a.dat --algorithm apriori --min-count 2 --only closed --sort --page-size 256 --threads 1"
KEPT = "--store flat --checkpoint-interval 0"
RULES = "rules a.dat --min-count 12 --threads 1"
SEGMENTS = "mine a.csv --id id --item item --segment-by shop --algorithm apriori --min-count 2 --threads 1"
# For each job, its file, and for each phase how the name of a state starts that it brings to its checkpoints.
JOBS = {
    JOB: ("tsv", ["bookmark", "open page", "to replace", "join", "sorted"]),
    f"{RULES} --max-p 1 --correct fdr --top 60": ("parquet", ["making rules", "testing", "ranking", "writer"]),
    RULES: ("parquet", ["rules done"]),
    f"{SEGMENTS} --only closed --sort": ("csv", ["join", "segments"]),
}


def with_fault(line, step, is_kill, names):
    """If no write was the one at fault: for each, the phase of the last checkpoint before it."""
    steps, phases, phase, keep = itertools.count(), [], [None], parts.KeptParts.keep

    def keeping(kept):
        keep(kept)
        phase[0] = [None, *(name for name in names if any(x.startswith(name) for x in kept._entry["state"]))][-1]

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


def content(path):
    """Rules that are not sorted come in any order."""
    return sorted(parquet.read_table(path).to_pylist(), key=str) if path.suffix == ".parquet" else path.read_bytes()


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("is_kill", [False, True] if hasattr(os, "fork") else [False])
def test_a_fault_in_any_phase_loses_nothing(job, is_kill, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = random.Random(0)
    Path("a.dat").write_text("".join(f"{' '.join(rng.sample('abcdefg', 4))} page{i}\n" for i in range(100)))
    rows = (f"{i % 2},{i},{item}\n" for i in range(40) for item in rng.sample("abcdefg", 4))
    Path("a.csv").write_text("shop,id,item\n" + "".join(rows))
    extension, names = JOBS[job]
    call(f"{job} -o whole.{extension}")
    whole = content(Path(f"whole.{extension}"))
    if job == JOB:
        cramp(monkeypatch, labels=2000)
    monkeypatch.setattr(strides, "MOST_PATTERNS", 16)
    monkeypatch.setattr(segment_runs, "FEW_PATTERNS", 0)
    monkeypatch.setattr(batches, "BATCH", 16)
    monkeypatch.setattr(log, "PAGE_BYTES", 300)
    monkeypatch.setattr(parts, "RARITY", 0)
    monkeypatch.setattr(os, "fsync", lambda _: None)
    phases = with_fault(f"{job} {KEPT} --session s -o out.{extension}", None, False, names)
    writes = [[step for step, each in enumerate(phases) if each == phase] for phase in names]
    eighths = ((2, 6) if is_kill else (1, 7)) if job == JOB else ((5,) if is_kill else (3,))
    for step in {own[len(own) * eighth // 8] for own in writes for eighth in eighths}:
        output = Path(f"{step}.{extension}")
        line = f"{job} {KEPT} --session s{step} -o {output}"
        assert with_fault(line, step, is_kill, names) is None
        assert not output.exists() or content(output) == whole
        call(line.replace(" --checkpoint-interval 0", ""))
        assert content(output) == whole
        assert vatmine.open(f"s{step}").verify() == [] and not Path(f"s{step}/parts").exists()
