"""Read a bot from a store of format 1, which release 1.0 wrote, and convert it to a StoredBot."""

import re
from dataclasses import dataclass
from pathlib import Path

import msgspec

from arena.common import seeds
from arena.league.bots.author import infer_author
from arena.league.bots.spec import Blame
from arena.league.platforms.registry import receipt_from_file_name
from arena.results.store.errors import DamagedStoreError, decode_json
from arena.results.store.records import LeagueSettings, StoredBot
from arena.results.store.schema import BotRow

_HOST_FAILURE_PREFIXES = ("This host has no `", "Bots cannot see `")


@dataclass(frozen=True)
class _Format1Bot:
    name: str
    version: str
    """In format 1, this field holds the program's fingerprint."""
    language: str
    origin: str
    staff: bool
    identities: tuple[str, ...]
    """This holds a learning platform's id, if there is one, and then the label of the file."""
    excluded_kind: str | None
    excluded: str | None
    blame: Blame = "bot"


_BOT_DECODER = msgspec.json.Decoder(_Format1Bot)


def decode_format1_bot(row: BotRow, settings: LeagueSettings) -> StoredBot:
    details = decode_json(_BOT_DECODER, row.details, "a bot's details")
    if not re.fullmatch(r"0|-?[1-9][0-9]{0,99}", settings.seed):
        raise DamagedStoreError("its seed is not a number")
    author = None
    if details.identities:
        *ids, label = details.identities
        author = infer_author(details.origin, label, "".join(ids))
    return StoredBot(
        version=seeds.version_id(int(settings.seed), row.id, details.version),
        fingerprint=details.version,
        name=details.name,
        author=author,
        receipt=receipt_from_file_name(Path(details.origin)) if author and author.platform_id else None,
        language=details.language,
        origin=details.origin,
        staff=details.staff,
        excluded_kind=details.excluded_kind,
        excluded=details.excluded,
        blame="unclear" if (details.excluded or "").startswith(_HOST_FAILURE_PREFIXES) else details.blame,
    )
