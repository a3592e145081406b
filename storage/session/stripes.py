"""A stripe is a list of consecutive root pages, by their stored numbers, whose labels' VATs are kept together.

It serves every edition of the data that has all those pages.
"""

import hashlib
from collections.abc import Iterable, Sequence


def prefix_of(stripe: list[int]) -> str:
    return f"vats/{hashlib.sha256(' '.join(map(str, stripe)).encode()).hexdigest()[:16]}/"


def stripes_of(pages: Sequence[int], stripes: Iterable[list[int]]) -> dict[int, list[int]]:
    """Those that serve the edition with these pages, by their first page in it. Of two that begin alike, the longer."""
    places = {number: page for page, number in enumerate(pages)}
    firsts = ((places[stripe[0]], stripe) for stripe in sorted(stripes, key=len) if stripe[0] in places)
    return {page: stripe for page, stripe in firsts if list(pages[page : page + len(stripe)]) == stripe}
