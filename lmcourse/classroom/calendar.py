"""The weeks of a term, and times that are given by week and day."""
