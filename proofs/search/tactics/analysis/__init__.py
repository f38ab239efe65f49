"""Tactics that know exp, log and derivatives."""
