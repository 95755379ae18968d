"""From photos and folders to people in the gallery."""
