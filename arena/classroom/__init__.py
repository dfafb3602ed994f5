"""Grades. docs/teachers.md is the guide."""
