"""Tracks into visits, with their arrivals and departures, and strangers into groups."""
