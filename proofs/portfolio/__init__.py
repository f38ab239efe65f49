"""Decides claims: combines the search, the refuter and z3, and runs them in worker processes."""
