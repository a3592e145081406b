"""Which attribute of a NetworkX graph's nodes holds their labels."""

from typing import Any

from vatmine.readers.source import Job

USUAL = ("label", "labels", "node_label", "element", "symbol", "atom", "type", "node_type")


def label_attribute(network: Any, job: Job) -> str:
    """`label`, unless no node has it, nodes are mere positions, and all have one other attribute with a usual name."""
    nodes = [data for _, data in network.nodes(data=True)]
    if not nodes or any("label" in data for data in nodes):
        return "label"
    shared = [str(name) for name in nodes[0] if all(isinstance(data.get(name), str | int) for data in nodes)]
    usual = [name for name in shared if name.casefold() in USUAL]
    if len(usual) == 1 and set(network) in (set(range(len(nodes))), set(range(1, len(nodes) + 1))):
        job.note(f"{job.name}: nodes have no 'label', so they are labelled by {usual[0]!r}")
        return usual[0]
    if shared:
        name = (usual or shared)[0]
        job.note(f"{job.name}: nodes have no 'label', so each is its own; to mine {name!r}, copy it to 'label'")
    return "label"
