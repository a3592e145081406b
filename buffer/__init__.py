"""The memory budget and the LRU page cache. It knows bytes, not patterns."""
