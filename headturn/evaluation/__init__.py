"""Data sets, protocols, reports and benchmarks."""
