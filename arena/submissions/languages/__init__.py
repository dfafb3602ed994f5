"""Recognises each language, and knows its toolchain. `arena --help` loads this file, so it imports nothing."""

LANGUAGE_KEYS = (
    "python",
    "javascript",
    "java",
    "c",
    "cpp",
    "rust",
    "go",
    "csharp",
)
"""In the order shown to people. Each names a module here that defines `LANGUAGE`."""
