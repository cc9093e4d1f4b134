"""Metrics that are built after their papers, as no original program can be run to check them."""
