"""The search for certificates of claims about a model. Nothing here is trusted."""
