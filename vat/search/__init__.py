"""What the search of every kind shares."""
