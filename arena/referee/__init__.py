"""Play games between seats, and judge what bots do. This package knows nothing about any particular game."""
