"""Train `builtin:expert` by self-play."""
