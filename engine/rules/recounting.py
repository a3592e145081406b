"""The columns of rules in other records than those that they came from."""

import numpy as np

from vatmine.rules.measures import RuleColumns
from vatmine.rules.timed import EventLift
from vatmine.storage.forks import cached_property
from vatmine.vat.bulk.family.batches import Patterns, plain
from vatmine.vat.bulk.family.codes import sides


class RecountedColumns(RuleColumns):
    @cached_property
    def _event_lift(self) -> EventLift:
        return EventLift(self)

    def counted(self, batch: Patterns) -> Patterns:
        if not self.run.records:
            return plain(batch.codes, batch.sizes, 0, len(self.stored))
        both, left, right = map(self.run.db.counts, (self.wholes(batch), *sides(batch.codes)))
        rules = Patterns(batch.codes, batch.sizes, both, np.column_stack([left, right]).ravel())
        if self.has_value:
            return self.with_values(rules)
        return self._event_lift.added_to(rules) if self.run.kind.is_timed else rules
