"""Lemmas that any claim may cite: claim files, with stored certificates or Coq proofs."""
