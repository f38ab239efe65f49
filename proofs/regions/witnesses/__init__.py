"""Counterexamples, and the interval of the explored variable that each one covers."""
