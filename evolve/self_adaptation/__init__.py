"""The mechanisms of Toussaint, "Self-adaptive exploration in evolutionary search" (2001)."""
