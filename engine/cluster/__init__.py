"""Mining on a Dask cluster: workers search frontier entries and return blocks, and this process alone commits."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

from vatmine.cluster.dispatch import Dispatcher
from vatmine.cluster.link import Link, connected
from vatmine.cluster.messages import Job
from vatmine.options.resources import Allowance
from vatmine.run.run import Run
from vatmine.search.checkpoints import Checkpointer
from vatmine.search.plan import Plan
from vatmine.storage.backends import open_storage
from vatmine.storage.session import folder as vault
from vatmine.storage.session.locks import temp_folder
from vatmine.vat.search.workspace import Goal

__all__ = ["check_cluster", "mine_on_cluster"]


def check_cluster(allowance: Allowance) -> None:
    """Refuse an unreachable scheduler, or a worker of another version, before any input is read."""
    with connected(allowance) as client:
        Link(client, allowance, None)


@contextmanager
def _shared_folder(run: Run) -> Iterator[Path]:
    """A session with the run's records in flat files, which any number of machines may read at once."""
    folder, allowance = run.session.folder, run.resources.allowance
    if folder and allowance.store == "flat":
        yield folder.absolute()
        return
    parent = folder or allowance.temp_dir
    with temp_folder(Path(parent) if parent else None) as copy:
        vault.create(copy, "flat")
        with open_storage("flat", copy / "store", durable=False) as store:
            for key in run.data.keys():
                store.put(key, run.data.storage.get(key))
            store.commit(
                json.dumps(
                    {"data": vars(run.data.facts), "input": vars(run.session.input), "pending": None, "runs": []}
                ).encode()
            )
        yield copy


def mine_on_cluster(plan: Plan, goal: Goal, results: Checkpointer) -> None:
    run, allowance = plan.run, plan.run.resources.allowance
    with ExitStack() as stack:
        client = stack.enter_context(connected(allowance))
        job = Job.of(run, goal, stack.enter_context(_shared_folder(run)))
        link = stack.enter_context(closing(Link(client, allowance, job)))
        miner = stack.enter_context(closing(Dispatcher(run, partial(plan.database, goal), results, link, goal)))
        miner.run(link.lanes)
