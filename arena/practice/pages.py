"""Render the page on which people play, and the replay of their finished game."""

from pathlib import Path

from arena.games.interface import Game
from arena.games.registry import blaming_game
from arena.practice.opponents import Opponents, default_opponents, hint_bot
from arena.practice.saved_game import MAX_NAME_LENGTH, SavedGame
from arena.report.site.assets import TEXT_VIEWER, join_files, join_scripts, read_viewer_files
from arena.report.site.public import Heading, PublicForfeit, PublicGame
from arena.report.site.rendering import STATIC, render
from arena.report.site.replay import ReplayRenderer, guide_sections

_TEMPLATES = Path(__file__).with_name("templates")
_OWN_STATIC = Path(__file__).with_name("static")
_SHARED_SCRIPTS = ("guide.js", "player/elements.js", "player/panels.js")
_OWN_SCRIPTS = ("tray.js", "connection.js", "new-game.js", "result.js", "pace.js", "game.js")


def is_played_as_text(game: Game) -> bool:
    """Return whether the game has no viewer, or has one that only draws replays."""
    return game.viewer is None or not Path(game.viewer, "play.js").is_file()


class PracticePages:
    def __init__(self, title: str, game: Game) -> None:
        self.game = game
        with blaming_game(game.name):
            self._heading = Heading(title, game.title or game.name, game, measures_luck=game.luck_model() is not None)
        self.replays = ReplayRenderer(self._heading)
        folder = TEXT_VIEWER if is_played_as_text(game) else Path(game.viewer or "")
        files = read_viewer_files(folder, "viewer", title) | read_viewer_files(folder, "play", title)
        scripts = [*(STATIC / name for name in _SHARED_SCRIPTS), *(_OWN_STATIC / name for name in _OWN_SCRIPTS)]
        self.assets = self.replays.assets | {
            "table.css": f"{files['viewer.css']}\n{files['play.css']}",
            "table.js": f"{files['viewer.js']}\n{files['play.js']}",
            "practice.css": join_files([_OWN_STATIC / "practice.css"]),
            "practice.js": join_scripts(scripts),
        }

    def play_page(self, opponents: Opponents, if_unreachable: str, home: str = "", form_token: str = "") -> bytes:
        """Return the page. It holds nothing of the game under way, which its script asks for.

        `if_unreachable` tells the player what to do when the server does not answer.
        """
        game = self.game
        guide = guide_sections(game)
        config = {
            "rules": game.rules,
            "bots": [{"key": key, "name": opponent.name} for key, opponent in opponents.items()],
            "defaultBots": default_opponents(game),
            "hintBot": hint_bot(game),
            "hasGuide": bool(guide),
            "maxNameLength": MAX_NAME_LENGTH,
            "ifUnreachable": if_unreachable,
            "formToken": form_token,
        }
        return render(
            "play.html",
            _TEMPLATES,
            title=self._heading.league,
            game_title=self._heading.game_title,
            guide=guide,
            measures_luck=False,  # That part of the guide is about a replay's lines.
            table_sizes=range(game.min_players, game.max_players + 1),
            home=home,
            config=config,
        )

    def replay_page(self, saved: SavedGame | None) -> bytes | None:
        """Return the replay, or None unless the game is over: it shows every hidden card."""
        if saved is None or saved.ending is None:
            return None
        ending, review = saved.ending, saved.review
        forfeits = [PublicForfeit(fault.player, fault.kind, fault.event) for fault in saved.faults]
        forecasts = review.forecasts if review else []
        game = PublicGame(
            "(practice)", saved.names, ending.places, forfeits, ending.events, forecasts, tuple(saved.people)
        )
        choices = [choice for person in review.people for choice in person.costly_choices] if review else []
        return self.replays.page(game, {}, choices=choices, logs=ending.logs, home="./")
