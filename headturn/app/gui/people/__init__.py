"""Everyone who is enrolled, and a page for each."""
