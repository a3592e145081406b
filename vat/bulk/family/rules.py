"""Grow association rules, a label of the consequent at a time (Agrawal and Srikant 1994).

A rule is a pair of codes with the count of both sides together; its further columns are the count of each side.
An itemset alone serves as the rule with nothing on its right.
"""

from typing import NamedTuple

import numpy as np

from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.codes import SEPARATOR, append_code, code_at, common_prefix, compare, left_length
from vatmine.vat.hashing import mix
from vatmine.vat.jit import I32, I64, U8, inline, kernel
from vatmine.vat.jit.ops import popcount, shift_right
from vatmine.vat.patterns import Codes

FREE, STAYS, MOVES = range(3)  # whether a label is wanted on the left, or on the right
UNKNOWN = -1
LOW_HALF = 0xFFFFFFFF


class Table(NamedTuple):
    """The counts of itemsets, by hashing. The caller sees to it that there is room."""

    slots: I64  # 0, or half the hash and then an offset in `words`
    words: I32  # from offset 1: for each itemset its count, its length and its labels
    used: I64  # words, then itemsets


def table_for(itemsets: int, labels: int) -> Table:
    slots, words = np.zeros(itemsets * 3 // 2 + 1, np.int64), np.empty(2 * itemsets + labels + 1, np.int32)
    return Table(slots, words, np.array([1, 0], np.int64))


class Source(NamedTuple):
    """Where counts come from. An itemset in neither table is added to `memo` as UNKNOWN, and to `wanted`."""

    known: Table
    memo: Table
    wanted: Codes
    places: I64  # where each wanted count goes in `memo.words`
    asked: I64  # how many are wanted


@inline
def _hash(code: I32) -> int:
    total = 0
    for i in range(len(code)):
        mixed = mix(0, code[i] + 1)
        total += mixed ^ shift_right(mixed, 29)
    return mix(total, 0)


@inline
def _slot(table: Table, code: I32, hashed: int) -> int:
    """The itemset's slot, or the free one that it would take."""
    slot = shift_right(hashed, 33) * len(table.slots) >> 31
    while table.slots[slot]:
        at = table.slots[slot] & LOW_HALF
        if table.slots[slot] - at == hashed << 32 and compare(table.words[at + 2 :][: table.words[at + 1]], code) == 0:
            break
        slot = slot + 1 if slot + 1 < len(table.slots) else 0
    return slot


@inline
def _put(table: Table, slot: int, code: I32, hashed: int, count: int) -> int:
    at = table.used[0]
    table.slots[slot], table.words[at], table.words[at + 1] = hashed << 32 | at, count, len(code)
    for i in range(len(code)):
        table.words[at + 2 + i] = code[i]
    table.used[0] += 2 + len(code)
    table.used[1] += 1
    return int(at)


@kernel
def fill_table(table: Table, codes: Codes, counts: I64) -> None:
    for i in range(len(counts)):
        hashed = _hash(code_at(codes, i))
        _put(table, _slot(table, code_at(codes, i), hashed), code_at(codes, i), hashed, counts[i])


@kernel
def look_up(table: Table, codes: Codes, counts: I64) -> None:
    for i in range(len(counts)):
        at = table.slots[_slot(table, code_at(codes, i), _hash(code_at(codes, i)))] & LOW_HALF
        counts[i] = table.words[at] if at else UNKNOWN


@inline
def _count(source: Source, code: I32) -> int:
    hashed = _hash(code)
    at = source.known.slots[_slot(source.known, code, hashed)] & LOW_HALF
    return int(source.known.words[at]) if at else _recall(source, code, hashed)


@kernel
def _recall(source: Source, code: I32, hashed: int) -> int:
    slot = _slot(source.memo, code, hashed)
    if not source.memo.slots[slot]:
        source.places[source.asked[0]] = _put(source.memo, slot, code, hashed, UNKNOWN)
        append_code(source.wanted, source.asked[0], code)
        source.asked[0] += 1
    return int(source.memo.words[source.memo.slots[slot] & LOW_HALF])


@kernel
def add_near_misses(bitmaps: I64, width: int, codes: Codes, steps: I64, counts: I64) -> None:
    """Count the records that lack exactly one label of each itemset of two or more. A label has `width` words of bits.

    For each prefix of a code, `steps` has the records that hold all its labels, and then those that lack one.
    """
    for word in range(width):
        steps[word], steps[width + word] = -1, 0
    for i in range(len(counts)):
        code = code_at(codes, i)
        for depth in range(common_prefix(code, code_at(codes, i - 1)) if i else 0, len(code)):
            before, after, label = (
                steps[2 * depth * width :],
                steps[2 * (depth + 1) * width :],
                bitmaps[code[depth] * width :],
            )
            for word in range(width):
                after[word] = before[word] & label[word]
                after[width + word] = before[width + word] & label[word] | before[word] & ~label[word]
        lacking, count = steps[(2 * len(code) + 1) * width :], 0
        for word in range(width):
            count += popcount(lacking[word])
        counts[i] += count


@kernel
def unite(pairs: Codes, out: Codes) -> None:
    """Merge the two sides of each pair of disjoint sets."""
    for i in range(len(pairs.starts) - 1):
        pair, at = code_at(pairs, i), out.starts[i]
        middle = left_length(pair)
        left, right = 0, middle + 1
        while left < middle or right < len(pair):
            is_left = right == len(pair) or (left < middle and pair[left] < pair[right])
            out.words[at] = pair[left if is_left else right]
            left, right, at = left + is_left, right + (not is_left), at + 1
        out.starts[i + 1] = at


@inline
def _move(rule: I32, left: int, moved: int, out: I32) -> int:
    """Write the rule with one label taken from its left side to the end of its right. Returns the length."""
    for i in range(left - 1):
        out[i] = rule[i + (i >= moved)]
    out[left - 1] = SEPARATOR
    for i in range(left + 1, len(rule)):
        out[i - 1] = rule[i]
    length = max(len(rule), left + 1)
    out[length - 1] = rule[moved]
    return length


@kernel
def grow_rules(rules: Patterns, source: Source, wishes: U8, above: int, below: int, strict: bool, out: Patterns) -> int:
    """Each rule's children with confidence at least above / below (or with `strict`, more). They are right only if no
    count was wanted. Moving a label to the right never raises the confidence, so a rule that fails has no children."""
    number, at = 0, 0
    for i in range(len(rules.counts)):
        rule = code_at(rules.codes, i)
        left = left_length(rule)
        last = rule[len(rule) - 1] if left < len(rule) else -1
        for moved in range(left if left > 1 else 0):
            if rule[moved] < last or wishes[rule[moved]] == STAYS:
                continue
            child = out.codes.words[at:]
            length = _move(rule, left, moved, child)
            antecedent = _count(source, child[: left - 1])
            if antecedent > 0 and rules.counts[i] * below >= above * antecedent + strict:
                out.extra[2 * number], out.extra[2 * number + 1] = antecedent, _count(source, child[left:length])
                out.sizes[number], out.counts[number] = rules.sizes[i], rules.counts[i]
                number, at = number + 1, at + length
                out.codes.starts[number] = at
            if wishes[rule[moved]] == MOVES:  # labels move in order, so a later one would leave this one behind
                break
    return number
