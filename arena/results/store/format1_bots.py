"""A bot as format 1 describes it, and the version that this stands for."""

import re
from dataclasses import dataclass
from pathlib import Path

import msgspec

from arena.common import seeds
from arena.league.bots.author import author_of
from arena.league.bots.spec import Blame
from arena.league.platforms.registry import receipt_in_name
from arena.results.store.failures import Damage, decoded
from arena.results.store.records import Settings, StoredBot
from arena.results.store.schema import BotRow

_BLAMES_THE_HOST = ("This host has no `", "Bots cannot see `")


@dataclass(frozen=True)
class _Details:
    name: str
    version: str
    """The program's fingerprint."""
    language: str
    origin: str
    staff: bool
    identities: tuple[str, ...]
    """A platform's id, if there is one, and then the file's label."""
    excluded_kind: str | None
    excluded: str | None
    blame: Blame = "bot"


_DETAILS = msgspec.json.Decoder(_Details)


def version_in(row: BotRow, settings: Settings) -> StoredBot:
    details = decoded(_DETAILS, row.details, "a bot's details")
    if not re.fullmatch(r"0|-?[1-9][0-9]{0,99}", settings.seed):
        raise Damage("its seed is not a number")
    author = None
    if details.identities:
        *ids, label = details.identities
        author = author_of(details.origin, label, "".join(ids))
    return StoredBot(
        version=seeds.version_id(int(settings.seed), row.id, details.version),
        fingerprint=details.version,
        name=details.name,
        author=author,
        receipt=receipt_in_name(Path(details.origin)) if author and author.platform_id else None,
        language=details.language,
        origin=details.origin,
        staff=details.staff,
        excluded_kind=details.excluded_kind,
        excluded=details.excluded,
        blame="unclear" if (details.excluded or "").startswith(_BLAMES_THE_HOST) else details.blame,
    )
