"""Association rules: made from a family, and then read, queried and written like one."""

from vatmine.rules.demands import Demands
from vatmine.rules.measures import Rule
from vatmine.rules.rules import Rules

__all__ = ["Demands", "Rule", "Rules"]
