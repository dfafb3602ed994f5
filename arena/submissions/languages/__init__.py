"""Recognise each language and find its toolchain. `arena --help` loads this file, so it must import nothing."""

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
"""Users see the languages in this order. Each key names a module in this package that defines `LANGUAGE`."""
