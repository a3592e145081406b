"""The search for itemsets with values, after EFIM (Zida, Fournier-Viger, Lin, Wu and Tseng 2017).

Its bounds count only gains, so they hold with negative values too. Nothing is folded, as each item changes the value.
"""
