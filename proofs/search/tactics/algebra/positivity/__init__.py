"""Tactics for rational functions and radicals in several variables, on dense polynomials."""
