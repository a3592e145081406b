"""A thinned search: depth first, but through a random few of the members at each depth.

A member that is drawn with chance p stands for 1 / p such members, so the weighted totals are unbiased whatever the
chances (Knuth 1975). They are steadiest if a chance is proportional to what lies below. That is guessed in three ways,
and each guess hands out a third of WIDTH among the members of a depth that have been met so far.

What is found with a weight of 1 goes to the search's own totals, which are exact. The rest goes to `figures`: a head,
and then a row for each frame on the stack.
"""

import math

from vatmine.vat import frames
from vatmine.vat.emit import GRID, OVERFLOW
from vatmine.vat.frames import LISTING, MAX_SIZE, MIN_SIZE, OVERFLOWED, Search, count_of
from vatmine.vat.jit import F64, inline, kernel

# The head. The caller sets the first two.
WIDTH = 0  # about how many members are drawn at each depth
IS_SET = 1  # 1 if a member is extended only by the members before it
DEPTH = 2
SKIPPED = 3  # members
PATTERNS, LABELS, ENTRIES, EFFORT = range(4, 8)  # weighted: patterns, their sizes, entries, and the entries' counts
VARIANCE = 8  # of PATTERNS
TICKS, WEIGHTED_TICKS = 9, 10
LONGEST, ITS_COUNT = 11, 12  # the largest size among the weighted patterns
HEAD = 13

# A row.
CREDIT = 0  # the caller sets it at random below 1; a member is drawn each time that the chances bring it to 1
WEIGHT = 1
CHANCE = 2  # of the member that is being searched; 0 if none is
BEFORE = 3  # PATTERNS when that was drawn
PARENT_TICKS = 4  # that the step to this frame took; 0 for the bottom one
PROMISE = 5  # how many patterns the frame would have if its members were independent
GUESSED = 6  # for each guess, its sum over the members met at this depth
GUESSES = 3
ROW = GUESSED + GUESSES

SURE = 0.7  # a greater chance is made 1
HEAVIEST = 1e100  # weights and numbers of patterns, so that their squares are floats
MOST_DOUBLINGS, MOST_PROMISE = 100, 300.0  # powers of 2 and of e, so that a guess is a float
DEAREST = 16  # times its parent's ticks; a step that takes longer was held up, which its weight must not multiply
SAMPLE_BYTES = 1 << 14  # of patterns, which show how long a row is


@inline
def row_of(s: Search, figures: F64) -> F64:
    return figures[HEAD + ROW * int(figures[DEPTH]) :]


@inline
def _guesses(s: Search, figures: F64, frame: int, member: int) -> tuple[float, float, float]:
    """That all members are alike; that a few long records make the patterns; that many short ones do."""
    partners = 1.0 + (member if figures[IS_SET] else frames.active(s, frame))
    slack = 0.1 + math.log(max(1.0, count_of(s, frame, member) / s.registers[frames.FLOOR]))
    return 1.0, row_of(s, figures)[PROMISE] * partners**3, (slack * partners) ** 2


@inline
def _promise(s: Search, frame: int) -> float:
    """Chernoff's bound, tried at the powers 2 and 16."""
    if frames.is_bottom(s, frame):
        return 1.0
    records = count_of(s, frames.parent(s, frame), frames.origin(s, frame))
    slack = math.log(max(1.0, records / s.registers[frames.FLOOR]))
    low, high = 2 * slack, 16 * slack
    for member in range(frames.active(s, frame)):
        share = count_of(s, frame, member) / records
        low += math.log1p(share**2)
        high += math.log1p(share**16)
    return math.exp(min(low, high, MOST_PROMISE))


@inline
def _heft(s: Search, row: F64, frame: int) -> float:
    """Each folded label doubles all that is below."""
    return float(row[WEIGHT] * 2.0 ** min(frames.folded(s, frame), MOST_DOUBLINGS))


@kernel
def meet(s: Search, figures: F64, weight: float) -> None:
    """Start the row of the top frame, which stands for so many."""
    frame, row = s.registers[frames.FRAME], row_of(s, figures)
    row[WEIGHT], row[PROMISE] = weight, _promise(s, frame)
    heft = _heft(s, row, frame)
    for member in range(frames.next_member(s, frame), frames.member_limit(s, frame)):
        even, long, short = _guesses(s, figures, frame, member)
        row[GUESSED] += heft * even
        row[GUESSED + 1] += heft * long
        row[GUESSED + 2] += heft * short


@inline
def _draw_in(s: Search, figures: F64, frame: int) -> bool:
    """Move the frame's NEXT to a member that is drawn, if one is."""
    row = row_of(s, figures)
    scale = figures[WIDTH] * _heft(s, row, frame) / GUESSES
    for member in range(frames.next_member(s, frame), frames.member_limit(s, frame)):
        even, long, short = _guesses(s, figures, frame, member)
        chance = scale * (even / row[GUESSED] + long / row[GUESSED + 1] + short / row[GUESSED + 2])
        if chance > SURE or row[CREDIT] + chance >= 1:
            frames.set_next_member(s, frame, member)
            row[CHANCE], row[BEFORE] = 1.0 if chance > SURE else chance, figures[PATTERNS]
            return True
        row[CREDIT] += chance
        figures[SKIPPED] += 1
    return False


@kernel
def draw(s: Search, figures: F64) -> bool:
    """Go to the next member to search, and have the search report it as its weight asks. False at the end."""
    while True:
        frame, row = s.registers[frames.FRAME], row_of(s, figures)
        if row[CHANCE]:  # after Horvitz and Thompson, for a sample in stages
            figures[VARIANCE] += (1 - row[CHANCE]) * (figures[PATTERNS] - row[BEFORE]) ** 2
            row[CREDIT] += row[CHANCE] - 1
            row[CHANCE] = 0
        if _draw_in(s, figures, frame):
            s.registers[LISTING] = GRID if row[WEIGHT] > row[CHANCE] else 0
            s.registers[frames.STORING] &= s.registers[frames.WRITTEN] < SAMPLE_BYTES
            return True
        if frames.is_bottom(s, frame):
            return False
        s.registers[frames.FRAME] = frames.parent(s, frame)
        figures[DEPTH] -= 1


@inline
def _add_entries(s: Search, figures: F64, at: int, weight: float) -> None:
    """Those of one tally. Each stands for a pattern with each subset of its folded labels."""
    size, folded, entries, counts = s.totals[at], s.totals[at + 1], s.totals[at + 2], s.totals[at + 3]
    figures[ENTRIES] += weight * entries
    figures[EFFORT] += weight * counts
    ways = weight * entries
    for chosen in range(min(folded, s.registers[MAX_SIZE] - size) + 1):
        if size + chosen >= s.registers[MIN_SIZE]:
            figures[PATTERNS] += ways
            figures[LABELS] += ways * (size + chosen)
        ways *= (folded - chosen) / (chosen + 1)
    if size + folded > figures[LONGEST]:
        figures[LONGEST], figures[ITS_COUNT] = size + folded, counts // entries


@kernel
def weigh(s: Search, figures: F64, frame: int, first_tally: int, ticks: int) -> bool:
    """After the drawn member of this frame was searched, one level down. False if the figures can hold no more."""
    row = row_of(s, figures)
    weight = row[WEIGHT] / row[CHANCE]
    figures[TICKS] += ticks
    own_ticks = min(ticks, DEAREST * row[PARENT_TICKS]) if row[PARENT_TICKS] else ticks
    figures[WEIGHTED_TICKS] += weight * own_ticks
    if s.registers[LISTING]:
        for tally in range(first_tally, s.registers[OVERFLOWED]):
            _add_entries(s, figures, OVERFLOW + 4 * tally, weight)
        s.registers[OVERFLOWED] = first_tally
    if max(weight, figures[PATTERNS]) >= HEAVIEST or len(row) < 2 * ROW:
        return False
    if s.registers[frames.FRAME] > frame:
        figures[DEPTH] += 1
        meet(s, figures, weight)
        row_of(s, figures)[PARENT_TICKS] = own_ticks
    else:
        s.registers[frames.FRAME] = frame
    return True
