"""Provide this game's built-in bots. They use only what `arena.sdk` exports, from the modules that define it."""
