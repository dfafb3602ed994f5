"""Whose submission is whose, and grades. docs/teachers.md is the guide."""
