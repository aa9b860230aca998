"""A one-term course on linear models."""
