"""The report's drawings, arranged on a canvas in pixels and then painted with Matplotlib. Labels are never markup."""

from dataclasses import dataclass, field
from typing import Any

from vatmine.errors import need
from vatmine.report.scenes import BREAK, HEIGHT, Drawing, Line, Text, height_of, scene, width_of

INK, FAINT, ACCENT, TINT = "#1b2230", "#6b7588", "#1f5fbf", "#e7effc"
ATOMS = {"O": "#c22a1c", "N": "#1f4fd0", "S": "#8a6d00", "P": "#8a6d00"} | dict.fromkeys(
    ["F", "Cl", "Br", "I"], "#17773a"
)
FONTS = ["monospace", "sans-serif"]  # the second has Hebrew, among other scripts
PIXELS_AN_INCH, MARGIN, LARGEST = 96, 8, 60  # the last in inches


def new_axes(ax: Any, **figure: Any) -> Any:
    return ax or need("matplotlib.pyplot", "plot").subplots(layout="constrained", **figure)[1]


def as_scene(drawing: Drawing, upright: bool = False) -> Drawing:
    """A timeline's events are columns; a set is a row, or if `upright` a column."""
    if "box" in drawing:
        return drawing
    groups, is_set = drawing["groups"], drawing["form"] == "set"
    if is_set:
        labels = groups[0] or ["∅"]
        groups = [labels] if upright else [[label] for label in labels]
    texts, lines, left = list[Text](), list[Line](), 0.0
    for group in groups:
        if texts and not is_set:
            lines.append(Line(left, 0, left + 14, 0, "arrow"))
            left += 17
        width = max(map(width_of, group))
        for i, label in enumerate(group):
            texts.append(Text(left + width / 2, (i - (len(group) - 1) / 2) * (HEIGHT + 2), width, label, "node"))
        left += width + 3
    return scene(drawing["form"], texts, lines)


@dataclass
class Canvas:
    """y runs down."""

    texts: list[Text] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    boxes: list[tuple[float, float, float, float, str, str]] = field(default_factory=list)  # with fill and outline

    def place(self, drawing: Drawing, left: float, top: float) -> None:
        dx, dy = left - drawing["box"][0], top - drawing["box"][1]
        self.texts += [Text(x + dx, y + dy, *rest) for x, y, *rest in drawing["texts"]]
        self.lines += [Line(x1 + dx, y1 + dy, x2 + dx, y2 + dy, style) for x1, y1, x2, y2, style in drawing["lines"]]

    def write(self, text: str, x: float, y: float) -> None:
        self.texts.append(Text(x, y, width_of(text, 0), text, "note"))

    def _bounds(self) -> tuple[float, float, float, float]:
        boxes = [(t.x - t.width / 2, t.y - height_of(t.text) / 2, t.width, height_of(t.text)) for t in self.texts] + [
            b[:4] for b in self.boxes
        ]
        left, top = (min(box[i] for box in boxes) - MARGIN for i in (0, 1))
        return left, top, max(x + w for x, _, w, _ in boxes) + MARGIN, max(y + h for _, y, _, h in boxes) + MARGIN

    def paint(self, ax: Any) -> Any:
        left, top, right, bottom = self._bounds()
        if ax is None:
            inch = max(PIXELS_AN_INCH, (right - left) / LARGEST, (bottom - top) / LARGEST)
            figure = need("matplotlib.pyplot", "plot").figure(figsize=((right - left) / inch, (bottom - top) / inch))
            ax = figure.add_axes((0, 0, 1, 1))
        ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
        ax.set_axis_off()
        points = min(ax.bbox.width / (right - left), ax.bbox.height / (bottom - top)) * 72 / ax.figure.dpi  # a pixel's
        for box in self.boxes:
            _box(ax, *box, layer=2)
        for line in self.lines:
            _line(ax, line, points)
        for text in self.texts:
            _text(ax, text, points)
        return ax


def _box(ax: Any, x: float, y: float, width: float, height: float, fill: str, outline: str, layer: int) -> None:
    style = f"round,pad=0,rounding_size={min(4, width / 2)}"
    patch = need("matplotlib.patches", "plot").FancyBboxPatch
    ax.add_patch(patch((x, y), width, height, style, facecolor=fill, edgecolor=outline, linewidth=0.8, zorder=layer))


def _line(ax: Any, line: Line, points: float) -> None:
    """A `wire` runs behind the boxes."""
    look = {"color": FAINT, "linewidth": 1.2 * points, "linestyle": "--" if line.style == "dashed" else "-"}
    head = {"arrowstyle": "-|>" if line.style == "arrow" else "-", "mutation_scale": 13 * points}
    patch = need("matplotlib.patches", "plot").FancyArrowPatch
    ax.add_patch(
        patch(line[:2], line[2:4], shrinkA=0, shrinkB=0, zorder=1 if line.style == "wire" else 3, **look | head)
    )


def _text(ax: Any, text: Text, points: float) -> None:
    x, y, width, label, role = text
    if role in ("node", "edge"):
        height, fill = (height_of(label), TINT) if role == "node" else (height_of(label) - 7, "white")
        _box(ax, x - width / 2, y - height / 2, width, height, fill, "none", layer=4)
    colour = {"atom": ATOMS.get(label, INK), "node": INK}.get(role, FAINT)
    font = {"family": FONTS, "size": 12 * points, "color": colour, "parse_math": False, "usetex": False}
    ax.text(x, y, label.replace(BREAK, "\n"), ha="center", va="center_baseline", zorder=5, **font)
