"""Studies around the paper: other algorithms and precisions, and runs outside its range."""
