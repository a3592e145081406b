"""The itemset search with sums by class and of outcomes. A class is held as rows or as masks."""
