"""What a genotype-phenotype map does to exploration: Definitions 3 and 4 and their notions."""
