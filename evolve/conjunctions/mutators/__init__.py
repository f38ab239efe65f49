"""Valiant's mutator, and the neighbourhoods that turn it into particular algorithms."""
