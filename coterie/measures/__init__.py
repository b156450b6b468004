"""Measures of partitions and of nodes."""
