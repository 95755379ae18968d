"""Descriptors: what turns a face, or a synthesised view, into a probe or an atom."""
