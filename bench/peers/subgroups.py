"""The best subgroups of a table by WRAcc, with pysubgroup: `python subgroups.py TABLE JSON OUT`."""

import importlib
import json
import sys


def main(table: str, task: str, out: str) -> None:
    pandas, subgroups, asked = (
        importlib.import_module("pandas"),
        importlib.import_module("pysubgroup"),
        json.loads(task),
    )
    data = pandas.read_csv(table, dtype=object, keep_default_na=False)
    target = subgroups.BinaryTarget(asked["class"], asked["target_class"])
    selectors = subgroups.create_selectors(data, ignore=[asked["class"]])
    quality, depth = subgroups.StandardQF(1), len(data.columns) - 1
    search = subgroups.SubgroupDiscoveryTask(data, target, selectors, quality, asked["top"], depth)
    found = subgroups.DFS(subgroups.BitSetRepresentation).execute(search)
    with open(out, "w") as file:
        file.writelines(f"{description}\t{score}\n" for score, description in found.to_descriptions())


if __name__ == "__main__":
    main(*sys.argv[1:])
