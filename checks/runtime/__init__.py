"""A model's claims against its exact chain and its runs."""
