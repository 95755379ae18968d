"""The neural networks and their files."""
