"""The `explore` operation: region maps of a claim, their evidence on disk and their views."""

from checks.regions.exploration import Exploration
from checks.regions.runner import explore
from checks.regions.thresholds import verify_thresholds

__all__ = ["Exploration", "explore", "verify_thresholds"]
