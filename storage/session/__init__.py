"""What a session keeps on disk besides its families: its folder, its locks and its records."""
