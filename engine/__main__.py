"""`python -m vatmine` is the command."""

from vatmine.cli import main

main()
