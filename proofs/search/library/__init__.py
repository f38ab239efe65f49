"""Finds the library lemmas that mention the atoms of a goal, and proves their instances."""
