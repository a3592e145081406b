"""A hash of each of many strings, for a sort that need only bring equal ones together."""

import numpy as np

from vatmine.vat.hashing import mix
from vatmine.vat.jit import I64, kernel
from vatmine.vat.texts import Texts


@kernel
def hash_each(texts: Texts, hashes: I64) -> None:
    for i in range(len(hashes)):
        digest = word = 0
        for at in range(texts.starts[i], texts.starts[i + 1]):
            word = word << 8 | int(texts.data[at])
            if (at - texts.starts[i]) & 7 == 7:
                digest = mix(digest, word)
        hashes[i] = mix(mix(digest, word), 0)


def hashes_of(texts: Texts) -> I64:
    hashes = np.empty(texts.number, np.int64)
    hash_each(texts, hashes)
    return hashes
