"""Decides which names may be published, and makes up the others."""

import hmac
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import count

from arena.common.seeds import GUESSABLE_BELOW
from arena.common.text import squash, words
from arena.league.model import LADDER
from arena.results.store.records import Settings, StoredBot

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
_TRIES_WITHOUT_A_NUMBER = 10
_SHORTEST_WITHIN_A_WORD = 4
_LIKE_AN_ID = re.compile(r"\d{6}")


def keeps_its_name(bot: StoredBot) -> bool:
    return bot.staff or bot.language == "builtin"


class Aliases:
    """Drawn from the league's secret, so they follow no order and are the same in every report."""

    def __init__(
        self,
        settings: Settings,
        bots: Sequence[StoredBot],
        anonymous: bool,
        lasting: Mapping[str, str] | None = None,
        harmless: Collection[str] = (),
    ) -> None:
        """`lasting` has, by name, the aliases that were given before. They are used where one is needed.

        `harmless` names are known to be people's or teams' own, even if someone's login is part of them.
        """
        self._harmless = harmless
        self._secret, self._lasting = settings.seed, lasting or {}
        self._anonymous = anonymous or settings.anonymous
        self._hides_game_ids = self._anonymous and settings.format != LADDER
        self._ids = _Ids(_known_ids(settings, bots))
        hidden = [bot for bot in bots if not keeps_its_name(bot) and self._must_hide(bot.name)]
        self._public = {bot.name: bot.name for bot in bots if bot not in hidden}
        # Classmates could guess a small seed and try each other's names, but they do not know each other's code.
        guessable = abs(int(settings.seed)) < GUESSABLE_BELOW
        identities = {bot.name: bot.name + (bot.fingerprint if guessable else "") for bot in hidden}
        for name in sorted(identities, key=lambda name: self._digest(identities[name])):
            self._public[name] = self._lasting.get(name) or self._invent(identities[name])

    def name(self, real: str) -> str:
        if real not in self._public:  # A withdrawn bot, in a game that was set aside.
            self._public[real] = (self._lasting.get(real) or self._invent(real)) if self._must_hide(real) else real
        return self._public[real]

    def game(self, game_id: int) -> str:
        """A league is planned from the sorted names, so an id tells where its players come in the alphabet."""
        return self._digest(f"game {game_id}")[:5].hex() if self._hides_game_ids else str(game_id)

    def _must_hide(self, name: str) -> bool:
        may_hold_an_id = bool(_LIKE_AN_ID.search(name)) or self._ids.are_in(name)
        return self._anonymous or (may_hold_an_id and name not in self._harmless)

    def _invent(self, identity: str) -> str:
        taken = [*self._public.values(), *self._lasting.values()]
        return unused_alias(taken, lambda attempt: self._digest(f"{attempt} {identity}"))

    def _digest(self, text: str) -> bytes:
        return hmac.digest(self._secret.encode(), f"alias:{text}".encode(), "sha256")


def unused_alias(taken: Iterable[str], draw: Callable[[int], bytes]) -> str:
    """`draw` gives the random bytes of each attempt."""
    in_use, (adjectives, animals) = {name.casefold() for name in taken}, _WORDS

    def candidate(attempt: int) -> str:
        number, first = divmod(int.from_bytes(draw(attempt)), len(adjectives))
        alias = f"{adjectives[first]} {animals[number % len(animals)]}"
        return alias if attempt < _TRIES_WITHOUT_A_NUMBER else f"{alias} {attempt}"

    return next(alias for alias in map(candidate, count()) if alias.casefold() not in in_use)


def _known_ids(settings: Settings, bots: Sequence[StoredBot]) -> set[str]:
    listed = [text for student in settings.roster or () for text in (student.id, *student.aliases)]
    listed += [bot.author.platform_id for bot in bots if bot.author]
    return {text.partition("@")[0].removeprefix("Participant ").casefold() for text in listed} - {""}


class _Ids:
    """A long one is found anywhere in a name, and a short one only as a word or a number of its own."""

    def __init__(self, known: set[str]) -> None:
        self._logins = {text for text in known if not any(map(str.isdigit, text))}
        # However they are punctuated, and with or without their leading zeros.
        self._numbers = {squash(text).lstrip("0") for text in known - self._logins}

    def are_in(self, name: str) -> bool:
        parts = words(name)
        numbers = {part.lstrip("0") for part in (*parts, *re.findall(r"\d+", name))}
        return _any_in(self._logins, name.casefold(), parts) or _any_in(self._numbers, "".join(parts), numbers)


def _any_in(ids: set[str], text: str, parts: Collection[str]) -> bool:
    return any(known in (text if len(known) >= _SHORTEST_WITHIN_A_WORD else parts) for known in ids)
