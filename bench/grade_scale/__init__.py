"""Measure the grading of configs/classroom.yaml on a model-labelled class."""
