"""Write patterns and rules to files and streams, a bounded batch at a time."""

from vatmine.writers.base import Writer
from vatmine.writers.targets import FORMATS, Target, check_target, open_writer

__all__ = ["FORMATS", "Target", "Writer", "check_target", "open_writer"]
