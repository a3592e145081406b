"""Decimals as limbs, against Python's integers."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from support import quick

from vatmine.vat.decimals import LIMB, WORD, limbs_of


@quick(150)
@given(st.data(), st.sampled_from([3, 9, 12, 18, 30]), st.integers(0, 8), st.integers(1, 4))
def test_limbs_are_the_digits_in_their_base(data, digits, places, count):
    drawn = data.draw(st.lists(st.tuples(st.sampled_from([1, -1]), st.integers(0, 10**digits), st.integers(-3, 6))))
    rows = [(sign * (size // WORD), sign * (size % WORD), own) for sign, size, own in drawn]
    units = [(sign, size * 10 ** (places + 6 - own) // 10**6) for sign, size, own in drawn]
    wanted = [[sign * (size // LIMB**k % LIMB) for sign, size in units] for k in range(count)]
    assert limbs_of(np.array(rows, np.int64).reshape(-1, 3), places, count).tolist() == wanted
