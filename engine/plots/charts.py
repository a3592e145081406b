"""The four plots."""

from typing import Any

import numpy as np

from vatmine.errors import InputError, need
from vatmine.family.columns import Found
from vatmine.family.family import Family
from vatmine.options.checks import one_of, whole
from vatmine.options.labels import members_of, node_text
from vatmine.plots.canvas import ACCENT, FAINT, Canvas, as_scene, new_axes
from vatmine.report.drawing import Artist, listing, network
from vatmine.report.head import head_of
from vatmine.report.lattice import Lattice, why_not
from vatmine.report.overview import counted
from vatmine.report.scenes import Drawing, Line, tree_scene, width_of
from vatmine.rules.rules import Rules
from vatmine.vat.patterns import codes_of

BAR, BETWEEN, BETWEEN_ROWS, CAPTION = 220, 14, 56, 20  # pixels


def _node_texts(pattern: Any) -> list[str]:
    return [node_text(map(str, members_of(node))) for node in pattern.labels]


def _drawing_of(pattern: Any, kind: str | None) -> Drawing:
    if hasattr(pattern, "parents"):
        return tree_scene(_node_texts(pattern), pattern.parents)
    if hasattr(pattern, "edges"):
        edges = [(a, b, str(label)) for a, b, label in pattern.edges]
        return network(_node_texts(pattern), edges, pattern.directed)
    if kind == "sequence" or (kind is None and all(isinstance(event, tuple) for event in pattern)):
        return listing("timeline", [[*map(str, event)] for event in pattern])
    if kind == "walk":
        return listing("timeline", [[str(step)] for step in pattern])
    return listing("set", [[*map(str, pattern)]])


def _figures(count: int, support: float) -> str:
    return f"{count:,} ({100 * support:.3g}%)"


def plot_pattern(found: Found, ax: Any = None, *, kind: str | None = None) -> Any:
    """One pattern with its count. A walk is a tuple, as an itemset is, so it gets arrows only with `kind="walk"`."""
    canvas, drawing = Canvas(), as_scene(_drawing_of(found.pattern, kind))
    width, height = drawing["box"][2:]
    canvas.place(drawing, 0, 0)
    canvas.write(_figures(found.count, found.support), width / 2, height + CAPTION / 2)
    return canvas.paint(ax)


def _plot_sizes(family: Family, ax: Any) -> Any:
    by_size, ax = family.summary.by_size, new_axes(ax)
    numbers = [float(number) for number in by_size.values()]
    ax.bar([*by_size], numbers, color=ACCENT, log=bool(numbers) and max(numbers) > 1000 * min(numbers))
    ax.set(xlabel="size", ylabel="patterns", title=counted(family.total, "pattern"))
    ax.xaxis.get_major_locator().set_params(integer=True)
    return ax


def plot_family(family: Family, ax: Any = None, *, show: str = "patterns", top: int = 12) -> Any:
    """The `top` most frequent patterns with bars for their counts or, with `show="sizes"`, the patterns by size."""
    one_of(show, "show", ("patterns", "sizes"))
    if show == "sizes":
        return _plot_sizes(family, ax)
    patterns, canvas, y = head_of(family.log, family.view, whole(top, "top")).patterns, Canvas(), float(CAPTION)
    canvas.write(f"{patterns.number:,} of {counted(family.total, 'pattern')}, by count", BAR / 2, 0)
    counts = patterns.counts.tolist()
    for drawing, count in zip(map(as_scene, Artist(family.run).patterns(patterns.codes)), counts, strict=True):
        (width, height), length = drawing["box"][2:], BAR * count / max(counts[0], 1)
        canvas.place(drawing, -width - BETWEEN, y)
        canvas.boxes.append((0, y + height / 2 - 7, length, 14, ACCENT, "none"))
        text = _figures(count, count / max(family.run.records, 1))
        canvas.write(text, length + width_of(text) / 2, y + height / 2)
        y += height + BETWEEN / 2
    return canvas.paint(ax)


def plot_lattice(family: Family, ax: Any = None, *, nodes: int = 20) -> Any:
    """The Hasse diagram of the most frequent closed patterns, with their counts."""
    if reason := why_not(family):
        raise InputError(reason)
    diagram, canvas = Lattice(family).first(whole(nodes, "nodes")), Canvas()
    drawings = [as_scene(each, upright=True) for each in Artist(family.run).patterns(codes_of(diagram.counts))]
    counts = [f"{count:,}" for count in diagram.counts.values()]
    sizes = np.array(
        [(max(d["box"][2], width_of(n)) + 8, d["box"][3] + CAPTION + 4) for d, n in zip(drawings, counts, strict=True)]
    )
    rows, tops, y = diagram.rows(), {}, float(CAPTION)
    widest = max((sizes[row, 0].sum() + BETWEEN * len(row) for row in rows), default=0)
    canvas.write(counted(len(counts), "closed pattern"), widest / 2, 0)
    for row in rows:
        gap, x = (widest - sizes[row, 0].sum()) / len(row), 0.0
        for node in row:
            width, height = sizes[node]
            tops[node] = middle, _ = x + (gap + width) / 2, y
            canvas.boxes.append((middle - width / 2, y, width, height, "white", FAINT))
            canvas.place(drawings[node], middle - drawings[node]["box"][2] / 2, y + 4)
            canvas.write(counts[node], middle, y + height - CAPTION / 2)
            x += gap + width
        y += sizes[row, 1].max() + BETWEEN_ROWS
    canvas.lines += [Line(tops[a][0], tops[a][1] + sizes[a, 1], *tops[b], "wire") for a, b in diagram.numbered_edges()]
    return canvas.paint(ax)


def plot_rules(rules: Rules, ax: Any = None, *, top: int = 5000) -> Any:
    """Support against confidence, coloured by lift, for the `top` most frequent rules."""
    batch, ax = head_of(rules.log, rules.view, whole(top, "top")).patterns, new_axes(ax)
    numbers = rules.columns.numbers(batch)
    by_lift = np.argsort(numbers["lift"])
    support, confidence, lift = (numbers[name][by_lift] for name in ("support", "confidence", "lift"))
    extreme = np.maximum(lift, 1 / lift).max(initial=1.01)
    scale = need("matplotlib.colors", "plot").LogNorm(1 / extreme, extreme)
    points = ax.scatter(support, confidence, 22, lift, cmap="coolwarm", norm=scale, edgecolors=FAINT, linewidths=0.3)
    bar = ax.figure.colorbar(points, ax=ax, label="lift", ticks=extreme ** np.linspace(-1, 1, 5), format="%.3g")
    bar.minorticks_off()
    ax.set(xlabel="support", ylabel="confidence", title=f"{batch.number:,} of {counted(rules.total, 'rule')}, by count")
    return ax
