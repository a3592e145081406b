"""What the layers above share of one run: its state, alphabet, resources and progress."""
