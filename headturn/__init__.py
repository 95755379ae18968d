"""Headturn learns a face from one photo and keeps naming it, however the head turns."""
