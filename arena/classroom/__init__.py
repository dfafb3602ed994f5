"""Grades. docs/tutorials/teachers.md is the guide."""
