"""The starter kits as bots, which show whether this host's toolchains work."""

import hashlib

from arena.league.bots.spec import BotSpec, Program
from arena.league.bots.tree import Tree
from arena.submissions.languages.detection import detect
from arena.submissions.languages.kits import kit_tree


def kit_bot(language: str) -> tuple[BotSpec, Tree]:
    """Its source has a name of its own, so that it never shares a build with a student's unchanged kit."""
    tree = kit_tree(language)
    source = hashlib.sha256(f"kit:{language}".encode()).hexdigest()
    return BotSpec(f"{language} kit", Program(detect(tree), source)), tree
