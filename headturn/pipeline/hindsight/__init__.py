"""Recordings read with hindsight: who is in them, and copies with faces hidden."""
