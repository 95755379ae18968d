"""Photos, recordings and cameras, as frames."""
