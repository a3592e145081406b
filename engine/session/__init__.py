"""A session: its manifest, reading its input, and taking each of its runs through its stages."""
