"""Renderers of a map's JSON: terminal text, a figure and an HTML card."""
