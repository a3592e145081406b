"""A family as a web page: a report in one file, or the explorer, which is the same page with a server behind it."""

from vatmine.report.file import write_report

__all__ = ["write_report"]
