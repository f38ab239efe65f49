"""Diochnos (2021): certified parameters, truth tables, exact times, runs and studies."""
