"""The steps of enrolling someone."""
