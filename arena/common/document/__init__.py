"""Read YAML that people type by hand.

Every scalar stays text until the code that reads its key asks for a type. Every value knows its line, for errors.
"""
