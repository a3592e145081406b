"""The itemset kernels.

Members stand in order of falling count, and a member is extended by those before it. Where closed or maximal sets are
wanted, the frequent items after it follow as inactive members, since they bear on the verdict. A class is held as
`rows`, `masks`, `commons`, `profiles` or `columns`, whichever is cheapest for its width and its number of records.
"""
