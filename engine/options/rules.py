"""What a rule must meet, checked before any work is done."""

from fractions import Fraction
from typing import Any

from vatmine.errors import InputError
from vatmine.options import checks
from vatmine.options.chance import Chance
from vatmine.options.option import (
    Labels,
    Number,
    Option,
    Options,
    Switch,
    Whole,
    labels,
    leading_options,
    options,
    switch,
    whole,
)

LARGEST_COUNT = 1 << 31
SIDES = ("antecedent", "consequent", "consequent_in", "max_antecedent", "max_consequent")
_NO_SIDES = "rules come from itemsets or sequences; leave it out"
NOT_FOR_RULES = {  # options of `mine`, and what to do instead
    "class_": "rules have no counts by class; ask for --consequent 'COL=VALUE', or leave the column out with --ignore",
    "target_class": "rules have no target class; ask for --consequent 'COL=VALUE'",
    "classes": "rules have no counts by class; leave it out",
    "outcome": "rules have no mean outcome; leave the column out with --ignore",
    "outcomes": "rules have no mean outcome; leave it out",
    "occurrences": "rules count records; leave it out",
    **dict.fromkeys(
        [
            "unordered",
            "directed",
            "max_hops",
            "label_sets",
            "attributes",
            "source",
            "target",
            "record",
            "smiles",
            "skip_invalid",
        ],
        _NO_SIDES,
    ),
}


def refuse_for_rules(given: dict[str, Any]) -> None:
    for name, remedy in NOT_FOR_RULES.items():
        if given.get(name, False) is not False:
            raise InputError(f"{checks.flag(name)} does not apply: {remedy}")


def _lift(value: Any, name: str) -> Fraction:
    if not 0 <= (lift := checks.exact_fraction(value, name)) <= LARGEST_COUNT:
        raise InputError(f"--min-lift {value} is out of range; give a number from 0 up, such as 1.2")
    return lift


@leading_options
class _Confidence(Options):
    section = "Which rules"

    min_confidence: Option[Number, Fraction] = Option(
        "SHARE", "Keep rules that hold this often: 0.6 or 60%.", checks.share, Fraction(0), is_common=True
    )


@options
class Strength(_Confidence):
    min_lift: Option[Number, Fraction] = Option("RATIO", "Keep rules with at least this lift.", _lift, Fraction(0))


@options
class Demands(Chance, Strength):
    section = Strength.section

    antecedent: Labels = labels("The left side has this label, or all of several.")
    consequent: Labels = labels("The right side has this label, or all of several.")
    consequent_in: Labels = labels("The right side holds only labels from among these.")
    max_antecedent: Whole = whole("N", "The left side has at most N labels.")
    max_consequent: Whole = whole("N", "The right side has at most N labels.")
    minimal: Switch = switch("Only the rules from which all the others follow.")

    def largest_size(self, is_set: bool) -> int | None:
        """Of both sides together; None if either has no limit."""
        limits = [self.max_consequent, len(self.consequent_in) if is_set else None]
        right = min(filter(None, limits), default=None)
        return min(self.max_antecedent + right, checks.LARGEST) if self.max_antecedent and right else None
