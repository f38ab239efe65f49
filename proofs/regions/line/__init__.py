"""The real line: exact points, intervals, and the solution of conditions in one variable."""
