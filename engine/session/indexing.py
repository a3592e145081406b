"""The labels' VATs of a session: found in it, or built on first use, a stripe and a commit at a time."""

from collections.abc import Iterator
from functools import partial

from vatmine.run.resources import Resources
from vatmine.session.manifest import Manifest
from vatmine.session.stored import StoredSession
from vatmine.storage.label_vats import LabelVats, write_stripe
from vatmine.storage.session.dataset import Dataset
from vatmine.storage.session.stripes import stripes_of

BYTES_A_ROW = 40  # while a stripe is sorted
LONGEST_STRIPE = 1 << 23  # rows; a longer one would be slow to heed a signal


def _stripes(session: StoredSession, data: Dataset, resources: Resources | None = None) -> Iterator[list[int]]:
    """In order, up to the first that is missing. With resources, that is built."""
    stored, page = stripes_of(data.stored_pages, session.manifest.stripes), 0
    while page < data.facts.pages:
        if page not in stored:
            if not resources:
                return
            resources.progress.show("indexing", page, "pages", page / data.facts.pages)
            lacking = range(page, min((first for first in stored if first > page), default=data.facts.pages))
            stripe = write_stripe(data, lacking, min(resources.budget.work // BYTES_A_ROW, LONGEST_STRIPE))
            session.change(partial(Manifest.with_stripe, stripe=stripe))
            stored[page] = stripe
        yield stored[page]
        page += len(stored[page])


def label_vats(session: StoredSession, data: Dataset, resources: Resources) -> LabelVats | None:
    """None if the session lacks some and cannot be written now."""
    stripes = list(_stripes(session, data))
    if sum(map(len, stripes)) < data.facts.pages:
        with session.writing_if_possible() as may_write:
            if not may_write or data.facts.edition not in session.manifest.editions:
                return None
            try:
                stripes = list(_stripes(session, data, resources))
            finally:
                resources.progress.clear()
    return LabelVats(data, stripes)
