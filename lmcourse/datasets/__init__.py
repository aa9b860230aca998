"""The course's real data sets, each with its source, licence and column meanings."""

from lmcourse.datasets.catalogue import Description, describe, load, names

__all__ = ["Description", "describe", "load", "names"]
