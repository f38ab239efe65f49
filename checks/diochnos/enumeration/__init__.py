"""Every hypothesis against every target, from truth tables, compared with the catalogue."""

from checks.diochnos.enumeration.results import Enumeration, Enumerations, Gap
from checks.diochnos.enumeration.verification import enumerate_pairs, verify_enumeration

__all__ = ["Enumeration", "Enumerations", "Gap", "enumerate_pairs", "verify_enumeration"]
