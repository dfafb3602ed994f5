"""Rosters and grades. docs/teachers.md is the guide."""
