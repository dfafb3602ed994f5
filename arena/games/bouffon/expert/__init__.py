"""Provide `builtin:expert`, which was trained by self-play. Start with `bot.py`, or with docs/guides/expert.md."""
