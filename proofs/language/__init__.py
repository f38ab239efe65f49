"""Untrusted tools on syntax trees: printers and readers."""
