"""Data and servers for the tests of the report, the explorer and the plots."""

import json
import random
import re
import threading
import warnings
from contextlib import contextmanager
from unittest.mock import patch
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import networkx as nx
import pytest

import vatmine
from vatmine.report import write_report
from vatmine.report.server import Explorer
from vatmine.search.miner import Miner

AWKWARD = ["</script>", "<img src=x onerror=alert(1)>", '"it\'s", $x^$', "שלום עולם", "<!-- &amp;  two"]
WORDS = ["bread", "butter", "milk", "oat milk", "tea", "jam", "eggs"]
OPTIONS = {
    "itemset": {},
    "multiset": {"kind": "multiset"},
    "sequence": {"kind": "sequence"},
    "walk": {"kind": "walk"},
    "tree": {"kind": "tree"},
    "graph": {"kind": "graph"},
}
opener = build_opener(ProxyHandler({}))


def baskets(number=60, seed=4):
    """Butter brings bread, and jam with tea brings both, so that there are exact rules."""
    chance, made = random.Random(seed), []
    for _ in range(number):
        items = {word for word in WORDS if chance.random() < 0.45} or {"milk"}
        items |= {"butter"} if {"jam", "tea"} <= items else set()
        made.append(sorted(items | {"bread"} if "butter" in items else items))
    return made


def records_of(kind, labels, number=12, seed=2):
    chance, made = random.Random(seed), []
    for _ in range(number):
        drawn = chance.choices(labels, k=5)
        if kind in ("tree", "graph"):
            graph = nx.DiGraph() if kind == "tree" else nx.Graph()
            graph.add_nodes_from((i, {"label": label}) for i, label in enumerate(drawn))
            graph.add_edges_from(
                (chance.randrange(i), i, {"label": labels[0]} if kind == "graph" else {}) for i in range(1, 5)
            )
            made.append(graph)
        else:
            made.append([drawn[:2], *([label] for label in drawn[2:])] if kind == "sequence" else drawn)
    return made


def family_of(kind, labels="abc", **options):
    return vatmine.mine(records_of(kind, labels), **{"min_count": 2, "threads": 1} | OPTIONS[kind] | options)


def report_of(family, folder, **options):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "the report holds")
        return write_report(family, folder / "report.html", **options)


def content_of(family, folder, **options):
    page = report_of(family, folder, **options).read_text("utf-8")
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])["parts"][0]


@contextmanager
def exploring(folder, **options):
    with vatmine.open(folder, read_only=True, threads=1) as session:
        explorer = Explorer(session, **options)
        thread = threading.Thread(target=explorer.serve)
        thread.start()
        try:
            yield explorer.address
        finally:
            explorer.stop()
            thread.join()


def fetch(address, path, **parameters):
    with opener.open(f"{address}{path}?{urlencode(parameters, doseq=True)}") as response:
        return response.read().decode()


def ask(address, path, **parameters):
    return json.loads(fetch(address, path, **parameters))


def leave_unfinished(folder):
    """Stop a run at a checkpoint after its first step, which finds the label that every record holds."""

    def stop(miner, *_):
        step = miner.first_step()
        miner._results.accept(step.blocks)
        miner.frontier.push(step.released)
        miner._checkpoint()
        raise vatmine.Stopped("stopped")

    with patch.object(Miner, "run", stop), pytest.raises(vatmine.Stopped):
        vatmine.mine([[*basket, "bag"] for basket in baskets()], min_count=8, session=folder)
