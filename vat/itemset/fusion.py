"""Pattern fusion (Zhu, Yan, Han, Yu and Cheng 2007): leap to very large closed itemsets.

A pattern is known by its records, a row of bits. The large sub-patterns of a colossal pattern have nearly its records,
so they lie in a small ball around any one of them, and fusing that ball gives the whole in a few steps.
"""

import numpy as np

CORE = 0.7  # one fusion keeps at least this share of the seed's records, unless even the nearest pattern does not
ROUNDS = 3
WORK = 60_000_000  # words of the pool that one round may look at, in first steps
FEWEST_SEEDS, MOST_SEEDS = 100, 2000


def ones(rows: np.ndarray) -> np.ndarray:
    return np.asarray(np.bitwise_count(rows).sum(axis=-1, dtype=np.int64))


def _climb(
    seed: np.ndarray, pool: np.ndarray, items: int, least: int, rng: np.random.Generator
) -> list[tuple[int, np.ndarray]]:
    """Fuse the seed with its ball again and again. Gives the size and the records of each closed set on the way."""
    live, sizes, held, closure, path = np.arange(len(pool)), ones(pool), seed, 0, []
    while (count := int(ones(held))) >= least:
        together = ones(pool[live] & held)
        closure += int((live[together == count] < items).sum())
        path.append((closure, held))
        fusable = (together >= least) & (together < count)
        live, together = live[fusable], together[fusable]
        if not len(live):
            break
        nearness = together / (count + sizes[live] - together) * rng.uniform(0.95, 1, len(live))
        ball = np.bitwise_and.accumulate(pool[live[np.argsort(-nearness)[:64]]] & held)
        held = ball[max(0, int((ones(ball) >= max(least, CORE * count)).sum()) - 1)]
    return path


def fuse(items: np.ndarray, within: np.ndarray, least: int, sizes: range, wanted: int, seed: int) -> list[np.ndarray]:
    """Up to `wanted` of the largest closed sets found among the records `within`, as arrays of labels."""
    rng, pool = np.random.default_rng(seed), items
    best: list[tuple[int, np.ndarray]] = []
    for _ in range(ROUNDS):
        number = min(len(pool), max(FEWEST_SEEDS, wanted, min(MOST_SEEDS, WORK // max(1, pool.size))))
        for each in rng.choice(len(pool), number, replace=False):
            best += [found for found in _climb(pool[each] & within, pool, len(items), least, rng) if found[0] in sizes]
            if len(best) > 4 * wanted:
                best = _largest(best, wanted)
        best = _largest(best, wanted)
        pool = np.vstack([items, *(held for _, held in best)])
    return [np.flatnonzero(ones(items & held) == ones(held)) for _, held in best]


def _largest(found: list[tuple[int, np.ndarray]], wanted: int) -> list[tuple[int, np.ndarray]]:
    distinct = {held.tobytes(): (size, held.copy()) for size, held in found}
    return sorted(distinct.values(), key=lambda each: (-each[0], -int(ones(each[1]))))[:wanted]
