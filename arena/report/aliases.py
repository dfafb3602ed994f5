"""Decide which bots' names may be published, and invent aliases for the others."""

import hmac
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import count

from arena.common.seeds import MIN_UNGUESSABLE_SEED
from arena.common.text import letters_and_digits, normalised_words
from arena.league.model import LADDER
from arena.results.store.records import LeagueSettings, StoredBot

_ADJECTIVES = """
    Agile Amber Azure Bold Brave Bright Brisk Calm Clever Copper Coral Crafty Crimson Dapper Daring Eager Fearless
    Gallant Gentle Golden Grand Hardy Indigo Jade Jolly Keen Lively Loyal Lucky Merry Mighty Misty Nimble Noble Plucky
    Quick Quiet Royal Scarlet Silver Steady Sunny Swift Valiant Velvet Wily Wise Witty
"""
_ANIMALS = """
    Badger Beaver Bison Condor Crane Cricket Dolphin Dragon Eagle Egret Elk Falcon Ferret Finch Fox Gazelle Gecko
    Griffin Hare Hedgehog Heron Ibex Jaguar Kestrel Koala Lark Lemur Lion Lynx Magpie Marmot Narwhal Ocelot Osprey Otter
    Owl Panda Pelican Phoenix Puffin Raven Salmon Sparrow Stag Swan Tiger Toucan Wolf
"""
_WORDS = (_ADJECTIVES.split(), _ANIMALS.split())
_ATTEMPTS_WITHOUT_A_NUMBER = 10
_MIN_LENGTH_FOR_SUBSTRING_MATCH = 4
_ID_PATTERN = re.compile(r"\d{6}")


def keeps_its_name(bot: StoredBot) -> bool:
    return bot.staff or bot.language == "builtin"


class Aliases:
    """Aliases give each bot and each game the name under which it is published.

    Invented names are derived from the league's secret, so they follow no order and are the same in every report.
    """

    def __init__(
        self,
        settings: LeagueSettings,
        bots: Sequence[StoredBot],
        anonymous: bool,
        earlier_aliases: Mapping[str, str] | None = None,
        safe_names: Collection[str] = (),
    ) -> None:
        """Choose the public name of each bot.

        `earlier_aliases` maps real names to aliases that were given before. One is used only if that bot needs an
        alias.

        `safe_names` are known to be the names of people or teams, even if someone's login is part of them.
        """
        self._safe_names = safe_names
        self._secret = settings.seed
        self._earlier_aliases = earlier_aliases or {}
        self._anonymous = anonymous or settings.uses_aliases
        self._hides_game_ids = self._anonymous and settings.format != LADDER
        self._ids = _IdMatcher(_known_ids(settings, bots))
        hidden = [bot for bot in bots if not keeps_its_name(bot) and self._must_hide(bot.name)]
        hidden_versions = {bot.version for bot in hidden}
        self._public_names = {bot.name: bot.name for bot in bots if bot.version not in hidden_versions}
        # Classmates could guess a small seed and try each other's names, but they do not know each other's code.
        guessable = abs(int(settings.seed)) < MIN_UNGUESSABLE_SEED
        identities = {bot.name: bot.name + (bot.fingerprint if guessable else "") for bot in hidden}
        for name in sorted(identities, key=lambda name: self._digest(identities[name])):
            self._public_names[name] = self._earlier_aliases.get(name) or self._invent(identities[name])

    def name(self, real: str) -> str:
        """Return the public name of the bot with this real name."""
        if real not in self._public_names:  # The bot was withdrawn, and appears in a game that no longer counts.
            if self._must_hide(real):
                self._public_names[real] = self._earlier_aliases.get(real) or self._invent(real)
            else:
                self._public_names[real] = real
        return self._public_names[real]

    def game(self, game_id: int) -> str:
        """Return the public label of a game: its id, or a hash of the id in an anonymous league.

        A league is planned from the sorted names, so an id would show where its players come in the alphabet.
        """
        return self._digest(f"game {game_id}")[:5].hex() if self._hides_game_ids else str(game_id)

    def _must_hide(self, name: str) -> bool:
        may_hold_an_id = bool(_ID_PATTERN.search(name)) or self._ids.occur_in(name)
        return self._anonymous or (may_hold_an_id and name not in self._safe_names)

    def _invent(self, identity: str) -> str:
        taken = [*self._public_names.values(), *self._earlier_aliases.values()]
        return unused_alias(taken, lambda attempt: self._digest(f"{attempt} {identity}"))

    def _digest(self, text: str) -> bytes:
        return hmac.digest(self._secret.encode(), f"alias:{text}".encode(), "sha256")


def unused_alias(taken: Iterable[str], random_bytes: Callable[[int], bytes]) -> str:
    """Return an alias such as "Brave Otter" that is not taken. `random_bytes` is given each attempt's number."""
    in_use = {name.casefold() for name in taken}
    adjectives, animals = _WORDS

    def candidate(attempt: int) -> str:
        number, adjective_index = divmod(int.from_bytes(random_bytes(attempt)), len(adjectives))
        alias = f"{adjectives[adjective_index]} {animals[number % len(animals)]}"
        return alias if attempt < _ATTEMPTS_WITHOUT_A_NUMBER else f"{alias} {attempt}"

    return next(alias for alias in map(candidate, count()) if alias.casefold() not in in_use)


def _known_ids(settings: LeagueSettings, bots: Sequence[StoredBot]) -> set[str]:
    listed = [text for student in settings.roster or () for text in (student.id, *student.aliases)]
    listed += [bot.author.platform_id for bot in bots if bot.author]
    return {text.partition("@")[0].removeprefix("Participant ").casefold() for text in listed} - {""}


class _IdMatcher:
    """An id matcher finds students' ids and logins in a bot's name.

    A long id is found anywhere in the name. A short one is found only as a whole word or number.
    """

    def __init__(self, ids: set[str]) -> None:
        self._logins = {text for text in ids if not any(map(str.isdigit, text))}
        # Numbers match with any punctuation, and with or without their leading zeros.
        self._numbers = {letters_and_digits(text).lstrip("0") for text in ids - self._logins}

    def occur_in(self, name: str) -> bool:
        parts = normalised_words(name)
        numbers = {part.lstrip("0") for part in (*parts, *re.findall(r"\d+", name))}
        return _contains_id(self._logins, name.casefold(), parts) or _contains_id(
            self._numbers, "".join(parts), numbers
        )


def _contains_id(ids: set[str], text: str, parts: Collection[str]) -> bool:
    """Return whether a long id is anywhere in `text`, or a short id is one of `parts`."""
    for student_id in ids:
        searched = text if len(student_id) >= _MIN_LENGTH_FOR_SUBSTRING_MATCH else parts
        if student_id in searched:
            return True
    return False
