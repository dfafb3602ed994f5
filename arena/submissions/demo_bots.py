"""Recognise arena's own sample bots, which need no sandbox.

They are identified by the hash of their files, so no other bot can pretend to be one.
"""

from arena.league.bots.spec import BotSpec

DEMO_SOURCE_HASHES = {
    "63329e7c2a210638efcbb2997e0c9cca4febb1b8bbbfc23bd18b4d396647b369",  # cautious
    "d08e9762e56dff13f7ff3736f05cc53603a346b5b2695378b36a11e724257671",  # collector.py
    "3e936047620a16b04063261ac194a93adef42ef8e39590171fdc7bbe0d187523",  # first_legal.py
    "c91abca2a00f0de5fdb892c856af4748475c0912eab60991fed9cad4c4ea97e0",  # high_roller.py
    "ba10721b37451cba6909491af6faebd12e5bbdd37370c6d39ee0487f61c766b9",  # liars_dice
    "7a61108cbf4281a3e9672e5f914533d183a30763f997eaf145395f980374b893",  # lowest.js
    "9e102f925066b975f31043100c07c14a62b4a7be6b940de7cbf2eef88e7c1a43",  # planner.py
    "ce3d51ea08a8dbe7464747259822d89e01ac42bc2cfaeaf5d02ba3478b94b272",  # shedder.c
    "57c93182f09dbc865bdf3aca8fc40526f15d7e99553de84b729a12c625bb7b76",  # watcher.py
}


def is_demo_bot(bot: BotSpec) -> bool:
    """Return whether this is an unchanged sample bot with no extra commands, environment variables or dependencies."""
    program = bot.program
    return program.source in DEMO_SOURCE_HASHES and not (
        bot.commands_from_league or program.env or program.dependencies
    )
