"""Measure `arena similar` on a model-labelled class."""
