"""Text files that are not tables."""
