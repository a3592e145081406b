"""The tree of what goes with a label: each pattern unfolds into the nearest patterns that contain it."""

from vatmine.family.view import View
from vatmine.report.generators import Code, parents_of
from vatmine.report.head import head_of
from vatmine.report.lattice import Lattice, counts_of

COMPARED = 500  # patterns, each with each, where a family may lack the steps between them


def _has_every_step(lattice: Lattice) -> bool:
    return lattice.run.holds_all and lattice.family.is_whole_run


def nearest(lattice: Lattice, view: View, size: int | None, k: int) -> tuple[dict[Code, int], bool]:
    """The most frequent of the view's patterns that contain no other, and whether there may be more.

    None is smaller than `size`, if that is known.
    """
    if _has_every_step(lattice):
        for each in [size] if size else sorted(lattice.family.totals.by_size):
            if (head := head_of(lattice.family.log, view.sizes(each, each), k)).patterns.number:
                return counts_of(head.patterns), head.floor >= 0
        return {}, False
    head = head_of(lattice.family.log, view, max(k, COMPARED))
    counts = counts_of(head.patterns)
    further = {large for _, large in lattice.covers([*counts])}
    least = [(code, count) for code, count in counts.items() if code not in further]
    return dict(least[:k]), head.floor >= 0 or len(least) > k


def extensions_among(lattice: Lattice, counts: dict[Code, int]) -> dict[str, object]:
    """For a report: the places of each pattern and one of its extensions, among the first `compared`."""
    codes = [*counts]
    if codes and _has_every_step(lattice):
        pairs = {(small, large) for large, smaller in parents_of(lattice.run, codes).items() for small in smaller}
    else:
        codes = codes[:COMPARED]
        pairs = lattice.covers(codes)
    places = {code: i for i, code in enumerate(codes)}
    links = sorted((places[small], places[large]) for small, large in pairs if small in places)
    return {"links": links, "compared": len(codes), "has_every_step": _has_every_step(lattice)}
