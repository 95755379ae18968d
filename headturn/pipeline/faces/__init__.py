"""Finding a face, which way up it is, and how well it can be read."""
