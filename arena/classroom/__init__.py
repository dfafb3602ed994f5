"""Grades, feedback, the handout and the search for copies. docs/tutorials/teachers.md is the guide."""
