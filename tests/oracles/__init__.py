"""Slow, plainly right miners, written from the definitions and sharing no code with the product."""
