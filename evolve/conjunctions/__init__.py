"""The (1+1) EA on monotone conjunctions of Diochnos (2021), in three implementations.

`reference` follows the paper's listings on bit strings, `lumped` is the exact chain on counts of
good and bad variables, and `fast` simulates that chain. Each is tested against the others.
"""
