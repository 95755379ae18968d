"""What the window shows, without Qt. It changes on the GUI thread only; other threads post their results."""
