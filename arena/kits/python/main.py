"""Starts the bot. arena.sdk speaks the protocol; your ideas go in strategy.py."""

from strategy import choose

from arena.sdk import run

if __name__ == "__main__":
    # "reusable" promises that earlier games do not change its play, so that one process can play many tables.
    # If it keeps nothing from turn to turn either, add parallel=32: `arena compare` is then faster.
    run(choose, reusable=True)
