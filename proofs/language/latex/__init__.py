"""Reads LaTeX as claims. Nothing is executed, and a formula with two readings is refused."""
