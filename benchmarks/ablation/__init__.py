"""The ablation of the tactics of the search."""
