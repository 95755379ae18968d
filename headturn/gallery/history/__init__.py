"""Visits at cameras, kept in a file of their own beside the gallery."""
