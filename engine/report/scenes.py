"""Trees, graphs and molecules as lines and texts, in pixels, which the page and Matplotlib only have to paint.

Texts are set in a monospaced font of 12 pixels, so their widths are known here.
"""

import textwrap
import unicodedata
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any, NamedTuple

from vatmine.kinds.graph_pattern import ELEMENTS
from vatmine.report.layout import Pairs, graph_places, molecule_places, tree_places
from vatmine.vat.jit import F64

Drawing = dict[str, Any]
Edge = tuple[int, int, str]
CELL, HEIGHT, PADDING, GAP = 7.3, 20, 5, 10
WIDEST, LINE, BREAK = 32, 14, "\u2028"  # a label wraps after so many letters, into lines this high, at this mark
TREE_STEP, BOND_LENGTH, LANE = 36, 34, 4
BONDS = {"-": ["solid"], "=": ["solid"] * 2, "#": ["solid"] * 3, ":": ["solid", "dashed"]}


class Text(NamedTuple):
    x: float  # of the centre
    y: float
    width: float
    text: str
    role: str  # node, edge or atom


class Line(NamedTuple):
    x1: float
    y1: float
    x2: float
    y2: float
    style: str  # solid, dashed or arrow


def wrapped(label: str) -> str:
    return BREAK.join(textwrap.wrap(label, WIDEST, expand_tabs=False, replace_whitespace=False, drop_whitespace=False))


def width_of(label: str, padding: float = PADDING) -> float:
    cells = (sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in line) for line in label.split(BREAK))
    return CELL * max(cells) + 2 * padding


def height_of(label: str) -> float:
    return HEIGHT + LINE * label.count(BREAK)


def scene(form: str, texts: Sequence[Text], lines: Sequence[Line]) -> Drawing:
    """`box` is the left, top, width and height."""
    left, right = min(t.x - t.width / 2 for t in texts) - 2, max(t.x + t.width / 2 for t in texts) + 2
    top = min(t.y - height_of(t.text) / 2 for t in texts) - 2
    bottom = max(t.y + height_of(t.text) / 2 for t in texts) + 2
    return {
        "form": form,
        "box": [round(value) for value in (left, top, right - left, bottom - top)],
        "texts": [[*map(round, text[:3]), *text[3:]] for text in texts],
        "lines": [[*(round(float(value), 1) for value in line[:4]), line.style] for line in lines],
    }


def _between(a: Text, b: Text, aside: float = 0) -> tuple[complex, complex]:
    """The ends of a line from the edge of one box to that of another, moved sideways by `aside`."""
    start, end = complex(a.x, a.y), complex(b.x, b.y)
    along = (end - start) / (abs(end - start) or 1)
    near, far = (
        1 / max(abs(along.real) * 2 / box.width, abs(along.imag) * 2.2 / height_of(box.text), 1e-9) for box in (a, b)
    )
    return start + along * (near + aside * 1j), end - along * (far - aside * 1j)


def _line(ends: tuple[complex, complex], style: str) -> Line:
    return Line(ends[0].real, ends[0].imag, ends[1].real, ends[1].imag, style)


def tree_scene(labels: Sequence[str], parents: Sequence[int]) -> Drawing:
    labels = list(map(wrapped, labels))
    step = TREE_STEP - HEIGHT + max(map(height_of, labels))
    places = tree_places(parents, [width_of(label) + GAP for label in labels])
    nodes = [
        Text(x, depth * step, width_of(label), label, "node")
        for (x, depth), label in zip(places.tolist(), labels, strict=True)
    ]
    pairs = [(nodes[parent], node) for parent, node in zip(parents[1:], nodes[1:], strict=True)]
    return scene(
        "tree",
        nodes,
        [Line(a.x, a.y + height_of(a.text) / 2, b.x, b.y - height_of(b.text) / 2, "solid") for a, b in pairs],
    )


def _shape(edges: Sequence[Edge]) -> Pairs:
    return tuple(sorted({(min(a, b), max(a, b)) for a, b, _ in edges if a != b}))


def _placed(labels: Sequence[str], places: F64, padding: float, role: str) -> list[Text]:
    return [Text(x, y, width_of(t, padding), t, role) for (x, y), t in zip(places.tolist(), labels, strict=True)]


def graph_scene(labels: Sequence[str], edges: Sequence[Edge], directed: bool) -> Drawing:
    """Edges with the same two ends run side by side, and a loop is a text over its vertex."""
    labels, edges = list(map(wrapped, labels)), [(a, b, wrapped(label)) for a, b, label in edges]
    longest = max((width_of(label, 1) for *_, label in edges if label), default=0)
    across = max(map(width_of, labels)) + longest + (30 if directed else 18)
    places = graph_places(len(labels), _shape(edges)) * [
        across,
        min(across, 70) + 2 * (max(map(height_of, labels)) - HEIGHT),
    ]
    nodes, texts, lines = _placed(labels, places, PADDING, "node"), [], []
    bundles: dict[tuple[int, int], list[Edge]] = {}
    for edge in edges:
        bundles.setdefault((min(edge[:2]), max(edge[:2])), []).append(edge)
    for (low, high), bundle in bundles.items():
        for lane, (start, _, label) in enumerate(bundle):
            if low == high:
                x, y, label = nodes[low].x, nodes[low].y - HEIGHT * (lane + 1), f"↻{label}"
            else:
                ends = _between(nodes[low], nodes[high], 14 * (lane - (len(bundle) - 1) / 2))
                lines.append(_line(ends if start == low else ends[::-1], "arrow" if directed else "solid"))
                x, y = sum(ends).real / 2, sum(ends).imag / 2
            if label:
                texts.append(Text(x, y, width_of(label, 1), label, "edge"))
    return scene("graph", [*texts, *nodes], lines)


def is_molecule(vertices: Sequence[str], edges: Sequence[Edge]) -> bool:
    """Whether the labels are those that the SMILES reader gives, and RDKit is there to place the atoms."""
    simple = 0 < len(edges) == len(_shape(edges))
    chemical = all(label in BONDS for *_, label in edges) and all(label in ELEMENTS for label in vertices)
    return simple and chemical and find_spec("rdkit") is not None


def molecule_scene(atoms: Sequence[str], bonds: Sequence[Edge]) -> Drawing:
    """Every atom is named, since a fragment's ends say nothing about hydrogens."""
    nodes = _placed(atoms, molecule_places(len(atoms), _shape(bonds)) * BOND_LENGTH, 3, "atom")
    lines = [
        _line(_between(nodes[a], nodes[b], LANE * (lane - (len(BONDS[bond]) - 1) / 2)), style)
        for a, b, bond in bonds
        for lane, style in enumerate(BONDS[bond])
    ]
    return scene("molecule", nodes, lines)
