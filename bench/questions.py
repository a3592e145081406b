"""The questions that `paths` puts to the command and to Python alike, beyond all the frequent patterns of a kind."""

from typing import Any, NamedTuple


class Question(NamedTuple):
    command: str
    form: str  # of the input, as in samples.py
    options: dict[str, Any]
    stored: dict[str, Any] | None = None  # the options of a session on that input; the command then gets later records


ORDERS = {"id": "order", "item": "product"}
RETURNED = ORDERS | {"class_": "returned", "target_class": "yes"}
PEOPLE = {"bins": "auto", "class_": "left", "target_class": "True"}
VISITS = {"id": "user", "item": "page", "time": "at", "session_gap": 1800}
LOW, COMMON = {"min_support": "0.3%"}, {"min_support": "2%"}
READING = {"min_support": "1%", "max_size": 1}

QUESTIONS = {
    "target": Question("mine", "sales.csv", RETURNED | {"top": 100}),
    "target with bins, apart": Question("mine", "people.csv", PEOPLE | {"top": 20, "max_overlap": 0.5}),
    "target, filtered": Question("mine", "people.csv", PEOPLE | LOW | {"max_p": 0.01, "min_improvement": 0}),
    "outcome": Question("mine", "sales.csv", ORDERS | {"outcome": "spend", "top": 100}),
    "values": Question("mine", "sales.csv", ORDERS | {"value": ["quantity", "price"], "top": 100, "sort_by": "value"}),
    "best rules": Question("rules", "itemsets", {"top": 100}),
    "rules, filtered": Question("rules", "itemsets", LOW | {"max_size": 4, "max_p": 0.01, "min_improvement": 0}),
    "recommend": Question("recommend", "itemsets", {"k": 3, "min_confidence": 0.3}, LOW | {"max_size": 4}),
    "segments": Question("mine", "sales.csv", ORDERS | {"segment_by": "store", "top": 100}),
    "add": Question("add", "itemsets", {}, COMMON),
    "add to known ids": Question("add", "sales.csv", {}, ORDERS | COMMON),
    "estimate": Question("estimate", "itemsets", LOW | {"time_limit": 2}),
    "visits": Question("mine", "log.csv", VISITS | COMMON | {"min_events": 2}),
    "hops": Question("mine", "graphs", {"min_support": "10%", "max_hops": 2, "max_size": 3}),
    "label sets of trees": Question(
        "mine", "attributes.xml", {"record": "record", "attributes": True, "min_support": "20%", "max_size": 3}
    ),
    "label sets of graphs": Question("mine", "sets.jsonl", {"min_support": "10%", "max_size": 3}),
    "molecules with a target": Question(
        "mine", "assay.csv", {"smiles": "smiles", "class_": "active", "target_class": "1", "top": 20}
    ),
    "read sdf": Question("mine", "chains.sdf", READING),
    "read xes": Question("mine", "log.xes", READING),
    "read partitions": Question("mine", "partitions", READING | {"id": "id", "item": "item"}),
    "read a long delimiter": Question("mine", "colons.dat", READING | {"id": "id", "item": "item", "delimiter": "::"}),
}
