"""Keep, for each record, the best rules that apply to it and that each name another label.

Rules are numbered best first, so the better of two is the one with the lower number.
"""

from typing import NamedTuple

from vatmine.vat.bulk.family.codes import holds
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.records import Records

VACANT = 1 << 62


class Offers(NamedTuple):
    """Antecedent i has the rules `first + rules[starts[i]:starts[i + 1]]`, which ascend."""

    first: int
    starts: I64
    rules: I64
    labels: I32  # of each rule's consequent, by `rules`' numbers


class Slots(NamedTuple):
    """`k` for each record, best first. One that is not filled has the rule VACANT."""

    k: int
    rules: I64
    labels: I32


@inline
def _offer(rules: I64, labels: I32, rule: int, label: int) -> None:
    """The rule takes the slot of the same label, or else the last, and then moves up to its place."""
    slot = 0
    while slot < len(rules) - 1 and rules[slot] != VACANT and labels[slot] != label:
        slot += 1
    if rules[slot] > rule:
        while slot > 0 and rules[slot - 1] > rule:
            rules[slot], labels[slot] = rules[slot - 1], labels[slot - 1]
            slot -= 1
        rules[slot], labels[slot] = rule, label


@kernel
def fill_slots(offers: Offers, antecedents: I64, holders: I64, records: Records, only_new: bool, slots: Slots) -> None:
    """Record `holders[i]` contains `antecedents[i]`. With `only_new`, no label that it holds is offered to it."""
    for i in range(len(holders)):
        record, start = holders[i], holders[i] * slots.k
        rules, labels = slots.rules[start : start + slots.k], slots.labels[start : start + slots.k]
        for at in range(offers.starts[antecedents[i]], offers.starts[antecedents[i] + 1]):
            rule = offers.first + offers.rules[at]
            if rule > rules[slots.k - 1]:
                break
            label = offers.labels[offers.rules[at]]
            if not (only_new and holds(records.labels[records.starts[record] : records.starts[record + 1]], label)):
                _offer(rules, labels, rule, label)
