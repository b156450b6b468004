"""Coterie finds the communities in a social network."""
