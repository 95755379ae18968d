"""Measures the product and rewrites the tables in docs/accuracy.md."""
