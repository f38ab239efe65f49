"""Kernels for large chains, in nonnegative double-doubles with a priori error bounds."""
