"""YAML that people type. Every scalar stays text until its key says what it should be, and knows its line."""
