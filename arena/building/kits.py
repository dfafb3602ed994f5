"""The starter kits, which also show whether this host's toolchains work."""

import hashlib
from pathlib import Path

from arena.bots.spec import BotSpec, Program
from arena.bots.tree import Tree
from arena.installation import PACKAGE
from arena.languages.detection import detect

KITS = PACKAGE / "kits"


def kit_files(language: str) -> dict[str, Path]:
    """By their paths within the kit."""
    kit = KITS / language
    files = sorted(path for path in kit.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(kit).as_posix(): path for path in files}


def kit_bot(language: str) -> tuple[BotSpec, Tree]:
    """Its source has a name of its own, so that it never shares a build with a student's unchanged kit."""
    tree: Tree = {name: path.read_bytes() for name, path in kit_files(language).items()}
    source = hashlib.sha256(f"kit:{language}".encode()).hexdigest()
    return BotSpec(f"{language} kit", Program(detect(tree), source)), tree
