"""Arrays in, arrays out: geometry, synthesis, dictionaries and classifiers."""
