"""Describe what is tuned, against which opponents and under which rules."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import msgspec

from arena.league.bots.spec import BotSpec
from arena.league.setup import Setup
from arena.workbench.tune.parameters import Parameter, Values, as_env

# These keys of a description have hashes as their values. Like all its keys, they are stored in the journal.
_FILES_KEY = "files"
_OPPONENTS_KEY = "opponents"
_GAME_CODE_KEY = "game version"


@dataclass(frozen=True)
class TuningSpec:
    """A tuning spec holds everything that must stay the same for a tuning to continue in a later run."""

    bot: BotSpec
    """The bot's environment does not include the variables that are tuned."""
    parameters: Sequence[Parameter]
    opponents: Sequence[BotSpec]
    sizes: tuple[int, ...]
    setup: Setup

    @property
    def start(self) -> Values:
        return {parameter.name: parameter.start for parameter in self.parameters}

    def env_for(self, values: Values) -> dict[str, str]:
        """Return the bot's whole environment with these values of the parameters."""
        return {**self.bot.program.env, **as_env(values)}

    def description(self) -> dict[str, str]:
        """Return the spec as texts by key, for the journal. The order of the command's options does not matter."""
        program = self.bot.program
        game = self.setup.game
        settings = {"the bot's args": program.args, "the bot's env": dict(program.env), "seats": self.sizes}
        settings |= {f"rules.{key}": value for key, value in game.rules.items()}
        settings |= {f"limits.{key}": value for key, value in vars(self.setup.limits).items()}
        return {
            _FILES_KEY: self.bot.fingerprint,
            _OPPONENTS_KEY: " ".join(sorted(opponent.fingerprint for opponent in self.opponents)),
            _GAME_CODE_KEY: game.version,
            "game": game.load().name,
            **{f"the parameter {parameter.name}": parameter.range_text for parameter in self.parameters},
            **{key: msgspec.json.encode(value, order="sorted").decode() for key, value in settings.items()},
        }

    def changes_since(self, before: Mapping[str, str]) -> list[str]:
        """Return a phrase for each way in which this spec differs from an earlier description."""
        now = self.description()
        changed = [key for key in {**before, **now} if before.get(key) != now.get(key)]
        if "game" in changed:
            return [f"the game was {before['game']}, and is now {now['game']}"]
        # The args and the env are part of the bot's fingerprint, so it changes with them even if the files do not.
        if any(key.startswith("the bot's") for key in changed):
            changed = [key for key in changed if key != _FILES_KEY]
        phrases_for_hashes = {
            _FILES_KEY: f"the files of {self.bot.name} changed, or how it is built or run",
            _OPPONENTS_KEY: f"the opponents changed, or their files: {', '.join(bot.name for bot in self.opponents)}",
            _GAME_CODE_KEY: "the game's code changed",
        }
        return [phrases_for_hashes.get(key) or _describe_change(key, before.get(key), now.get(key)) for key in changed]


def _describe_change(key: str, before: str | None, now: str | None) -> str:
    if before is None:
        return f"{key} is new"
    return f"{key} is gone" if now is None else f"{key} was {before}, and is now {now}"


def json_digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()
