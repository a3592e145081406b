"""Tests that a rule, or a pattern with a target, must pass to be more than chance or an echo of a shorter one."""

from fractions import Fraction
from typing import Any

from vatmine.errors import InputError
from vatmine.options import checks
from vatmine.options.option import Number, Option, Options, Text, choice, options

CORRECTIONS = ("bonferroni", "holm", "fdr", "none")


def _level(value: Any, name: str) -> Fraction:
    if not (level := checks.share(value, name)):
        raise InputError(f"--max-p {value} is out of range; give more than 0, such as 0.05")
    return level


def _difference(value: Any, name: str) -> Fraction:
    if abs(difference := checks.exact_fraction(value, name)) > 1:
        raise InputError(f"--min-improvement {value} is out of range; give a difference of shares, such as 0 or 5%")
    return difference


@options
class Chance(Options):
    section = "Chance and redundancy"

    max_p: Option[Number, Fraction | None] = Option(
        "LEVEL", "Keep rows that are significant at this level, such as 0.01, by Fisher's exact test.", _level
    )
    correct: Text = choice(CORRECTIONS, "How --max-p allows for the number of tests; by default, bonferroni.")
    min_improvement: Option[Number, Fraction | None] = Option(
        "SHARE", "Keep rows whose confidence or rate beats that of every shorter one by more than this.", _difference
    )

    def __post_init__(self) -> None:
        if self.correct and self.max_p is None:
            raise InputError("--correct belongs with --max-p; add --max-p 0.05, say")

    @property
    def tests_rows(self) -> bool:
        return self.max_p is not None or self.min_improvement is not None

    def check_target(self, target_class: str | None) -> None:
        if self.tests_rows and target_class is None:
            option = "--min-improvement" if self.max_p is None else "--max-p"
            raise InputError(
                f"{option} tests rules, or patterns with a target; use vatmine rules, or mine with --target-class"
            )

    def check_without_threshold(self) -> None:
        if self.max_p is not None:
            raise InputError(
                "--max-p needs a threshold, which says how many tests there are; give --min-support or --min-count"
            )
