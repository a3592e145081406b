"""What the tests of sequences, multisets and walks share."""

import random

from hypothesis import strategies as st
from support import TINY

seeds = st.integers(0, 1 << 30).map(random.Random)
tunings = st.sampled_from([{}, {}, TINY, {"quantum": 1, "threads": 2}, {"order": "breadth"}])


def questions(rng, labels):
    present = rng.sample(sorted(set(labels)), len(set(labels)))
    included, min_size = rng.choice([0, 0, 0, 1, 2]), rng.choice([1, 1, 1, 2, 3])
    return {
        "min_count": rng.choice([1, 2, 2, 3]),
        "only": rng.choice([None, "closed", "maximal", "generators"]),
        "min_size": min_size,
        "max_size": rng.choice([None, None, min_size, min_size + 2]),
        "include": present[:included],
        "exclude": present[included : included + rng.choice([0, 0, 1])],
    }
