"""Quantifiers, and instances of lemmas about sequences."""
