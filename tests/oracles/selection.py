"""The definitions of closed, maximal and generator patterns."""


def left_out(only, frequent, pairs, records):
    """`pairs` are every (p, q) of frequent patterns where p is a proper sub-pattern of q."""
    return {
        None: set(),
        "closed": {p for p, q in pairs if frequent[p] == frequent[q]},
        "maximal": {p for p, _ in pairs},
        "generators": {q for p, q in pairs if frequent[p] == frequent[q]}
        | {p for p in frequent if frequent[p] == len(records)},
    }[only]
