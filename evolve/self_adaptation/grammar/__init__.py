"""The grammar encoding of section V: exact for small genotypes, compiled for long runs."""
