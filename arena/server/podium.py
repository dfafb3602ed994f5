"""What the reveal shows of a final: the places, and the game to watch."""

from arena.classroom.marks import Marker
from arena.league.grading import Grading
from arena.league.model import BY_SCORE
from arena.report.aliases import Aliases
from arena.results.ratings.standings import margin_of
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredGame
from arena.server.final_results import Place


def places_and_top_table(store: StoreReader, aliases: Aliases) -> tuple[list[Place], StoredGame | None]:
    """The places are among the students, as their grades have them."""
    grading = store.settings.grading or Grading()
    students = [bot for bot in store.playing() if bot.is_graded_under(grading)]
    if store.settings.grading is None:  # Then the league's own `bots` are nobody's work.
        students = [bot for bot in students if bot.receipt]
    marker = Marker(store, grading, students)
    rows, places, ranks = {row["bot"]: row for row in marker.standings.rows()}, [], {}
    for bot in students:
        rank, row = marker.marks(bot.name).rank, rows[bot.name]
        if marker.standings.by != BY_SCORE:
            figure = f"rating {row['rating']:.1f}"
        else:
            figure = "no score" if row["score"] is None else f"{row['score']:.1%} ±{100 * margin_of(row):.1f}"
        places.append(Place(rank.rank, rank.best, rank.worst, aliases.name(bot.name), figure))
        ranks[bot.version] = rank.rank
    order = {row["version"]: row["rank"] for row in rows.values()}
    top_table = _top_table(store, min(ranks, key=ranks.__getitem__), order) if ranks else None
    return sorted(places, key=lambda place: (place.rank, place.name)), top_table


def _top_table(store: StoreReader, winner: str, order: dict[str, int]) -> StoredGame | None:
    """The winner among the best that it met, in a game that was played out and, if there is one, that it won."""

    def merit(game: StoredGame) -> tuple[bool, float, bool]:
        others = [order[version] for version in game.versions if version != winner]
        return bool(game.faults), sum(others) / len(others), game.places[game.versions.index(winner)] != 1

    return min(store.games_of(store.bot(winner)), key=merit, default=None)
