"""Where results go: files, and other programs."""
