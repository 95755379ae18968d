"""Classifiers that represent a probe by the atoms of a dictionary."""
