"""From frame to frame: when to detect, following, association and evidence."""
