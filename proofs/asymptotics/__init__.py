"""Searches for certificates of claims with `eventually`."""
