"""Itemsets with values, from the definition. A basket is a list of (item, value), in which an item may repeat."""

from fractions import Fraction
from itertools import combinations


def valued_itemsets(baskets):
    """The count and the value of each itemset that some basket holds."""
    found = {}
    for basket in baskets:
        items = sorted({item for item, _ in basket})
        for itemset in (each for size in range(len(items)) for each in combinations(items, size + 1)):
            count, value = found.get(itemset, (0, 0))
            found[itemset] = count + 1, value + sum(Fraction(worth) for item, worth in basket if item in itemset)
    return found


def rows_of(baskets):
    return [{"id": id, "item": item, "v": worth} for id, basket in enumerate(baskets) for item, worth in basket]


COLUMNS = {"id": "id", "item": "item", "value": "v"}
