"""The suites on classes and targets. A target is planted: it is likelier in the records that hold one pattern."""

import functools
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import vatmine
from vatmine.experiment.inputs import generated

from .cases import Known, known_cases
from .contest import BASELINE, Bench, Contest, Program, flags_of

PLANTED = {"top": 20, "min_size": 3}  # the last of these patterns
RATE_WITH, RATE_WITHOUT = 0.7, 0.1
MEASURES = ("chi_square", "p_value")


def planted_classes(data: Path) -> Path:
    """A file beside the data, with yes or no for each record."""
    path = data.with_name(f"{data.name}.classes")
    if not path.exists():
        holds = vatmine.mine(data, **PLANTED).matrix()[:, [-1]].toarray().ravel()  # type: ignore[arg-type]
        is_target = np.random.default_rng(1).random(len(holds)) < np.where(holds, RATE_WITH, RATE_WITHOUT)
        path.write_text("\n".join(np.where(is_target, "yes", "no")) + "\n")
    return path


def classes(bench: Bench) -> Iterator[Contest]:
    """Writing all patterns with their counts in two classes, beside writing them with none."""

    def programs(known: Known) -> Iterator[Program]:
        for name, resources in bench.variants().items():
            words = [*known.words(bench, resources), "-o", bench.folder / "patterns.tsv"]
            yield bench.command(f"{name}, two classes", [*words, "--classes", planted_classes(known.plain(bench))])
            yield bench.command(f"{name}, no classes", words, BASELINE)

    for known in known_cases(bench, tiers=["medium"]):
        yield Contest(known.name, functools.partial(programs, known), known.patterns)


def targets(bench: Bench) -> Iterator[Contest]:
    """The top 100 by chi-square and by p with no threshold, in 256M: of --case, or of generated sequences."""

    def programs(source: Known | tuple[str, int], measure: str) -> Iterator[Program]:
        data = source.plain(bench) if isinstance(source, Known) else generated(bench.work / "generated", *source, 1, {})
        asked = {"classes": planted_classes(data), "target_class": "yes", "top": 100, "sort_by": measure}
        budget = bench.options.memory or "256M"
        yield bench.command(
            budget, ["mine", data, *flags_of(asked), "--memory", budget, "-o", bench.folder / "top.tsv"]
        )

    sources: dict[str, Known | tuple[str, int]]
    if bench.options.case:
        sources = {known.case.data.name.split(".")[0]: known for known in known_cases(bench)}
    else:
        sizes = bench.options.records or [1_000_000]
        sources = {f"{n:,} sequences": ("sequences", n) for n in sizes}
    for name, source in sources.items():
        for measure in MEASURES:
            yield Contest(f"{measure}: {name}", functools.partial(programs, source, measure), 100)
