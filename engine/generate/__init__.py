"""Synthetic data in the native formats, as a stream of blocks of whole records.

A seed and a shape give the same bytes on every machine, and the first n records do not depend on `records`.
The shape options are those of `vatmine.generate.shapes.SHAPES`.
"""

from collections.abc import Iterator

from vatmine.generate.shapes import Option, check, settle

__all__ = ["graphs", "itemsets", "sequences", "trees"]


def generate(model: str, records: int, seed: int, shape: dict[str, float]) -> Iterator[bytes]:
    """Options are checked now; records are drawn as the blocks are read."""
    check("records", records, Option(0, 0, 10**15, "", ""))
    check("seed", seed, Option(0, 0, 2**64 - 1, "", ""))
    from vatmine.generate.models import stream  # it loads NumPy, which the command's help does not need

    return stream(model, int(records), int(seed), settle(model, shape))


def itemsets(records: int, seed: int = 0, **shape: float) -> Iterator[bytes]:
    """Baskets after the IBM Quest model (Agrawal and Srikant 1994), in the fimi format."""
    return generate("itemsets", records, seed, shape)


def sequences(records: int, seed: int = 0, **shape: float) -> Iterator[bytes]:
    """Sequences after the IBM Quest model (Agrawal and Srikant 1995), in the spmf format."""
    return generate("sequences", records, seed, shape)


def trees(records: int, seed: int = 0, **shape: float) -> Iterator[bytes]:
    """Subtrees of one master tree, after Zaki (2002), in the trees format."""
    return generate("trees", records, seed, shape)


def graphs(records: int, seed: int = 0, **shape: float) -> Iterator[bytes]:
    """Connected graphs after Kuramochi and Karypis (2001), in the gspan format."""
    return generate("graphs", records, seed, shape)
