"""The regions in which a claim holds or fails, over the range of one or two variables."""
