"""The built-in bots for this game. They use only what `arena.sdk` exports, from the modules that define it."""
