"""Make the invented data of the worked examples, each with a few planted patterns: `python examples/make.py`."""

import csv
import random
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

Row = tuple[object, ...]
PRICES = {
    "pasta": 1.2, "pesto": 2.8, "parmesan": 4.5, "coffee": 6.9, "filters": 1.5, "bread": 2.1, "milk": 1.1,
    "eggs": 2.6, "apples": 2.4, "rice": 1.9, "soap": 1.7, "tea": 3.2, "charcoal": 7.5, "sausages": 4.2,
}  # fmt: skip
HABITS = {"pasta": {"pesto": 0.6, "parmesan": 0.4}, "coffee": {"filters": 0.5}}
IN_MAY = {"charcoal": {"sausages": 0.8}}


def orders(month: int, habits: dict[str, dict[str, float]]) -> Iterator[Row]:
    draw = random.Random(month)
    for number in range(150):
        basket, day = draw.sample(sorted(PRICES), draw.randint(1, 3)), f"2024-{month:02}-{1 + number // 5:02}"
        basket += [other for item in basket for other, odds in habits.get(item, {}).items() if draw.random() < odds]
        for item in dict.fromkeys(basket):
            yield 1000 * month + number, day, item, draw.choices([1, 2, -1], [30, 8, 1])[0], PRICES[item]


def survey() -> Iterator[Row]:
    draw = random.Random(1)
    for number in range(1, 401):
        age, plan, region = draw.randint(18, 79), draw.choice(["monthly", "yearly"]), draw.choice("NESW")
        called = draw.choices(["no", "yes"], [2, 1])[0]
        odds = 0.1 + 0.55 * (plan == "monthly" and called == "yes") + 0.3 * (age < 30)
        yield number, age, plan, region, called, "yes" if draw.random() < odds else "no"


def log() -> Iterator[Row]:
    draw = random.Random(1)
    for user in range(1, 61):
        time = datetime(2024, 5, 1) + timedelta(minutes=draw.randrange(10_000))
        for _ in range(draw.randint(1, 3)):
            pages = ["home", *draw.sample(["search", "product", "reviews", "help"], draw.randint(1, 3))]
            if draw.random() < (0.7 if "reviews" in pages else 0.1):
                pages += ["cart", "purchase"]
            for page in pages:
                time += timedelta(seconds=draw.randint(10, 300))
                yield f"u{user}", time, page
            time += timedelta(hours=draw.randint(5, 50))


def assay() -> Iterator[Row]:
    draw = random.Random(1)
    cores = ["c1ccccc1", "c1ccncc1", "C1CCCCC1", "c1ccsc1", "C1CCOC1"]
    groups = {"O=[N+]([O-])": 0.9, "NS(=O)(=O)": 0.6, "Cl": 0.1, "OC": 0.1, "CC(=O)": 0.1, "N#C": 0.1}
    for number in range(1, 121):
        group = draw.choice(sorted(groups))
        smiles = group + draw.choice(cores) + draw.choice(["", "C", "CC", "O", "F", "N"])
        yield f"M{number:03}", smiles, int(draw.random() < groups[group])


def write(name: str, header: str, rows: Iterable[Row]) -> None:
    with Path(__file__).with_name(name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(), *rows])


if __name__ == "__main__":
    write("shop-may.csv", "order day product quantity price", orders(5, HABITS | IN_MAY))
    write("shop-june.csv", "order day product quantity price", orders(6, HABITS))
    write("survey.csv", "respondent age plan region called_support left", survey())
    write("log.csv", "user time page", log())
    write("assay.csv", "name smiles active", assay())
