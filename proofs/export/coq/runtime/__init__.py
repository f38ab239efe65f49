"""Runtime theorems for Coq, stated on bit strings.

theory/Process.v and statement.py are trusted. Coq generates the obligations from the certificate's
argument, replays their proofs, and derives the statement by proof rules that it has proved.
"""
