"""What is tuned, against whom and under which rules: all that has to stay the same for a tuning to go on."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import msgspec

from arena.league.bots.spec import BotSpec
from arena.league.setup import Setup
from arena.workbench.tune.parameters import Parameter, Values, as_env

_FILES, _OPPONENTS, _GAME_CODE = "files", "opponents", "game version"


@dataclass(frozen=True)
class Subject:
    bot: BotSpec
    """Without the variables that are tuned."""
    parameters: Sequence[Parameter]
    opponents: Sequence[BotSpec]
    sizes: tuple[int, ...]
    setup: Setup

    @property
    def start(self) -> Values:
        return {parameter.name: parameter.start for parameter in self.parameters}

    def env_for(self, values: Values) -> dict[str, str]:
        return {**self.bot.program.env, **as_env(values)}

    def description(self) -> dict[str, str]:
        """The order of the options plays no part."""
        program, game = self.bot.program, self.setup.game
        settings = {"the bot's args": program.args, "the bot's env": dict(program.env), "seats": self.sizes}
        settings |= {f"rules.{key}": value for key, value in game.rules.items()}
        settings |= {f"limits.{key}": value for key, value in vars(self.setup.limits).items()}
        return {
            _FILES: self.bot.fingerprint,
            _OPPONENTS: " ".join(sorted(opponent.fingerprint for opponent in self.opponents)),
            _GAME_CODE: game.version,
            "game": game.load().name,
            **{f"the parameter {parameter.name}": parameter.as_written for parameter in self.parameters},
            **{key: msgspec.json.encode(value, order="sorted").decode() for key, value in settings.items()},
        }

    def changes_since(self, before: Mapping[str, str]) -> list[str]:
        now = self.description()
        changed = [key for key in {**before, **now} if before.get(key) != now.get(key)]
        if "game" in changed:
            return [f"the game was {before['game']}, and is now {now['game']}"]
        if any(key.startswith("the bot's") for key in changed):  # They are part of its fingerprint.
            changed = [key for key in changed if key != _FILES]
        of_hashes = {
            _FILES: f"the files of {self.bot.name} changed, or how it is built or run",
            _OPPONENTS: f"the opponents changed, or their files: {', '.join(bot.name for bot in self.opponents)}",
            _GAME_CODE: "the game's code changed",
        }
        return [of_hashes.get(key) or _change(key, before.get(key), now.get(key)) for key in changed]


def _change(what: str, before: str | None, now: str | None) -> str:
    if before is None:
        return f"{what} is new"
    return f"{what} is gone" if now is None else f"{what} was {before}, and is now {now}"


def digest_of(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()
