"""The best rules of a file of baskets, with Kingfisher: `python best_rules.py BASKETS JSON OUT`."""

import importlib
import json
import sys

MEASURES = {"p_value": 1, "leverage": 5}
LOOSEST = {"p_value": 1.0, "leverage": 0.0}


def main(baskets: str, task: str, out: str) -> None:
    asked = json.loads(task)
    with open(baskets) as file:
        rows = [list(map(int, line.split())) for line in file]
    found = importlib.import_module("kingfisher_bnb").find_rules_from_data(
        data=rows,
        k=max(map(max, rows)),
        q=asked["top"],
        l_max=asked["max_size"],
        t_type=1,
        m_threshold=LOOSEST[asked["sort_by"]],
        measure_type=MEASURES[asked["sort_by"]],
    )
    with open(out, "w") as file:
        file.writelines(f"{r.antecedent}\t{r.consequent}\t{r.frequency_xa}\t{r.measure_value}\n" for r in found)


if __name__ == "__main__":
    main(*sys.argv[1:])
