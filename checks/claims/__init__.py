"""Claims in, verdicts out: what `prove`, `check` and `export` do."""
