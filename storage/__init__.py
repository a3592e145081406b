"""vatmine."""
