"""Where this copy of arena lies."""

from pathlib import Path

PACKAGE = Path(__file__).parent
IMPORT_ROOT = str(PACKAGE.parent)
"""What a fresh interpreter needs on its path to import this very copy."""
