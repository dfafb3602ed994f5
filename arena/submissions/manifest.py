"""Read a bot's manifest, which is its own bot.yaml."""

from dataclasses import dataclass

from arena.common.document.parser import parse_document
from arena.common.errors import InputError
from arena.league.bots.spec import UnusableBotError
from arena.league.bots.tree import Tree, follow_links

# Notepad adds the .txt.
MANIFEST_NAMES = ("bot.yaml", "bot.yml", "bot.yaml.txt")


@dataclass(frozen=True)
class Manifest:
    name: str | None = None
    build: str | None = None
    run: str | None = None
    entry: str | None = None


def read_manifest(tree: Tree) -> Manifest:
    for path in sorted(path for path in tree if path.lower() in MANIFEST_NAMES):
        if isinstance(content := tree.get(follow_links(tree, path) or ""), bytes):
            try:
                fields = parse_document(content, path).mapping("name", "entry", "build", "run")
                return Manifest(
                    name=fields["name"].text() if "name" in fields else None,
                    build=fields["build"].command() if "build" in fields else None,
                    run=fields["run"].command() if "run" in fields else None,
                    entry=fields["entry"].text("Name one of the bot's files.") if "entry" in fields else None,
                )
            except InputError as error:
                raise UnusableBotError(str(error)) from None
    return Manifest()
