"""The experiments of Toussaint, "Self-adaptive exploration in evolutionary search" (2001)."""

from checks.toussaint.runner import experiment, verify_exact

__all__ = ["experiment", "verify_exact"]
