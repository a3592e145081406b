"""Rows on their way to being records: their cells, their times, and their grouping by id."""
