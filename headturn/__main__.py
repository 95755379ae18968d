"""`python -m headturn`."""

from headturn.app.cli import main

main()
