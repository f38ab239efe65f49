"""The linear program that looks for a `sum`: a goal as a combination of facts."""
