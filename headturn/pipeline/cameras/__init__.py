"""Cameras: saving them, following them, what to ignore in their pictures, and their health."""
