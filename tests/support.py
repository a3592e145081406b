"""What many tests share."""

import json
import os
import subprocess
import sys

from hypothesis import HealthCheck, Phase, settings

import vatmine

# Pages of a few entries, no cache, no class that fits an arena unless it is minute, and a pause after every two steps.
TINY = {"page_size": 64, "buffer_size": 0, "arena_size": 400, "quantum": 2, "threads": 2}
COMMAND = [sys.executable, "-m", "vatmine"]
SOAKING = bool(os.environ.get("SOAK"))  # by tests/soak


def quick(examples):
    return settings(
        max_examples=examples * (3 if SOAKING else 1),
        derandomize=not SOAKING,
        print_blob=SOAKING,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.explicit, Phase.generate],
    )


def counts_of(family):
    found = [(each.pattern, each.count) for each in family]
    assert len(found) == len(dict(found)) == len(family), "a pattern is there twice, or the totals are wrong"
    return dict(found)


def mined(data, **options):
    return counts_of(vatmine.mine(data, **options))


def command(*args, status=0, **more):
    done = subprocess.run([*COMMAND, *map(str, args)], capture_output=True, text=True, **more)
    assert done.returncode == status, done.stderr
    return done


def summary_of(*args, **more):
    return json.loads(command(*args, "--json", **more).stdout)
