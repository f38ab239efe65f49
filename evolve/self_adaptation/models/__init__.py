"""The exploration models of section II and appendix A, as parts for the loop of Definition 1."""
