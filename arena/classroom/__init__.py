"""Provide a teacher's tools: grades, feedback, the handout and the search for copies.

The guide is docs/tutorials/teachers.md.
"""
