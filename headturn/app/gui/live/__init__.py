"""The live view and its panels."""
