import numpy as np
import pytest

from vatmine.storage.backends import open_storage
from vatmine.storage.metatable import MetaTable
from vatmine.storage.placement import PagePlacement, Persistence
from vatmine.storage.search.gather import Gatherer
from vatmine.vat.records import NO_WORDS
from vatmine.vat.search.classes import class_of


@pytest.mark.parametrize("page_words", [8, 1000])
def test_small_pages_share_bundles_which_go_with_the_last_of_them(page_words):
    store = open_storage("memory", None, limit=1 << 20)
    placement = PagePlacement(store, store, 0, Persistence.BUFFERED)
    tables = [MetaTable(number, class_of(0, NO_WORDS, 0, NO_WORDS), None, placement, 1) for number in range(5)]
    shares = [[3, 1, 10], [], [3, 1, 12, 3, 1, 13, 3, 1, 14], [3, 1, 15], [3, 1, 16]]
    gatherer = Gatherer(tables, placement, 1 << 20, page_words)
    gatherer.add(0, np.array(list(map(len, shares))), np.concatenate(shares).astype(np.int32))
    gatherer.flush()
    assert len(list(store.keys())) == (4 if page_words == 8 else 1)
    for table, share in zip(tables, shares, strict=True):
        assert [word for page in table.pages() for word in page] == share
        table.drop()
    assert list(store.keys()) == []
