"""Recognise each language and find its toolchain. `arena --help` loads this file, so it must import nothing."""

KIT_LANGUAGES = (
    "python",
    "javascript",
    "java",
    "c",
    "cpp",
    "rust",
    "go",
    "csharp",
)
"""These languages have a starter kit."""
LANGUAGE_KEYS = (*KIT_LANGUAGES, "kotlin")
"""Users see the languages in this order. Each key names a module in this package that defines `LANGUAGE`."""
