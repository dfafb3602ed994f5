"""Starts the bot. arena.sdk speaks the protocol; your ideas go in strategy.py."""

from strategy import choose

from arena.sdk import run

if __name__ == "__main__":
    run(choose)
