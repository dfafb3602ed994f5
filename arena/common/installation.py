"""Where this copy of arena lies."""

from pathlib import Path

PACKAGE = Path(__file__).parent.parent
PUBLISHED = PACKAGE / "published"
"""The examples and pages that a wheel carries: see pyproject.toml. A clone has them beside the package."""
IMPORT_ROOT = str(PACKAGE.parent)
"""What a fresh interpreter needs on its path to import this very copy."""
