"""Draw the public pages. This package is given values that hold only what is public, and cannot reach a store."""
