"""A picture for each setting that a sweep varies: time, peak memory, spilled bytes and patterns against it."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vatmine.buffer.budget import MB
from vatmine.errors import need
from vatmine.experiment.results import Results, Row, median
from vatmine.experiment.sweep import QUESTION, SIZES, Sweep
from vatmine.options.checks import exact_fraction, size_in_bytes

PANELS = {
    "seconds": ("seconds", 1),
    "peak_memory": ("peak memory (MB)", MB),
    "spilled_bytes": ("spilled (MB)", MB),
    "patterns": ("patterns", 1),
}
MOST_NAMED = 12  # series in a legend


def _places(axis: str, values: list[str]) -> list[float] | None:
    """Where the values lie on a logarithmic scale; None if they are names, or one is 0."""
    if axis not in (*QUESTION, *SIZES, "threads"):
        return None
    places = [float(size_in_bytes(value, axis) if axis in SIZES else exact_fraction(value, axis)) for value in values]
    return places if all(places) else None


def _draw(panel: Any, axis: str, values: list[str], series: dict[str, list[float]]) -> None:
    places = _places(axis, values)
    for number, (name, heights) in enumerate(series.items()):
        if places:
            panel.plot(*zip(*sorted(zip(places, heights, strict=True)), strict=True), marker="o", label=name)
        else:
            width = 0.8 / len(series)
            panel.bar([at - 0.4 + (number + 0.5) * width for at in range(len(values))], heights, width, label=name)
    if places:
        panel.set_xscale("log")
    panel.set_xticks(places or range(len(values)), values)
    panel.minorticks_off()
    panel.set_xlabel(axis.replace("_", " "))
    drawn = [height for heights in series.values() for height in heights if height >= 0]
    if places and drawn and 0 < 20 * min(drawn) < max(drawn):
        panel.set_yscale("log")
    else:
        panel.set_ylim(bottom=0)


def _height(rows: list[Row], column: str) -> float:
    value = median(rows, column)
    return float("nan") if value is None else value / PANELS[column][1]


def plot(sweep: Sweep, results: Results, folder: Path) -> Iterator[Path]:
    """Medians are drawn. A point with no good run leaves a gap."""
    for axis in sweep.varied:
        figure = need("matplotlib.figure", "plot").Figure(figsize=(15, 3.8), layout="constrained")
        series: dict[str, list[list[Row]]] = defaultdict(list)
        for point in sweep.points():
            name = ", ".join(f"{other} {point[other]}" for other in sweep.varied if other != axis)
            series[name].append(results.of(point))
        for panel, (column, (label, _)) in zip(figure.subplots(1, len(PANELS)), PANELS.items(), strict=True):
            heights = {name: [_height(rows, column) for rows in points] for name, points in series.items()}
            _draw(panel, axis, sweep.axes[axis], heights)
            panel.set_ylabel(label)
        if 1 < len(series) <= MOST_NAMED:
            figure.legend(*panel.get_legend_handles_labels(), loc="outside right center", fontsize="small")
        figure.savefig(path := folder / f"{axis}.png", dpi=100)
        yield path
