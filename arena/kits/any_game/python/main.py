"""Start the bot. arena.sdk talks to the referee, and your ideas go in strategy.py."""

from strategy import choose

from arena.sdk import run

GAME_NAME = "$game"

if __name__ == "__main__":
    # "reusable" tells arena that earlier games do not change how this bot plays, so one process can play many tables.
    # If the bot also remembers nothing between turns, add parallel=32: `arena compare` is then faster.
    run(choose, reusable=True, game=GAME_NAME)
