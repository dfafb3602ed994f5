"""Recognises each language, and knows its toolchain."""
