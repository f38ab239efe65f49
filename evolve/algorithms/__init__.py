"""From a declared model to its exact Markov chain and to runs. Knows no particular problem."""
