"""Store what a version printed in a game, and read it back.

The text is in `logs`. A row of `log_moves` says which player printed each span of that text, and at which move.
"""

import zlib
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import groupby
from typing import NamedTuple

import msgspec

from arena.referee.logs import GameLogs
from arena.referee.results import GameResult
from arena.results.store.checksums import LOG_MOVES, LOGS, CheckedRows, Row, StorePart
from arena.results.store.errors import decode_json, decompress
from arena.results.store.records import StoredGame
from arena.results.store.schema import LogMovesRow, LogRow
from arena.sandbox.output import NO_MOVE, LogPart, join_log


class _Span(NamedTuple):
    player: int
    move: int
    start: int
    end: int


_SPANS_DECODER = msgspec.json.Decoder(list[_Span])


def log_rows(game: GameResult, seated: Sequence[int]) -> Iterator[tuple[LogRow, LogMovesRow]]:
    """Yield the rows of each version that printed something. If it had several seats, each text gets a heading."""
    texts: dict[int, str] = {}
    spans: dict[int, list[_Span]] = {}
    for player, (seat, parts) in enumerate(zip(game.lineup, game.logs, strict=True)):
        if not (text := join_log(parts)):
            continue
        bot = seated[seat]
        before = f"{texts[bot]}\n" if bot in texts else ""
        if seated.count(bot) > 1:
            before += f"[as player {player}]\n"
        texts[bot] = before + text
        spans.setdefault(bot, []).extend(_spans(player, parts, len(before)))
    for bot, text in texts.items():
        yield (
            LogRow(bot, game.id, zlib.compress(text.encode(), 1)),
            LogMovesRow(bot, game.id, zlib.compress(msgspec.json.encode(spans[bot]), 1)),
        )


def _spans(player: int, parts: Sequence[LogPart], offset: int) -> Iterator[_Span]:
    """Yield the spans of one player's parts, whose joined text is stored from `offset` on."""
    whole = "".join(part.text for part in parts)
    end = offset - (len(whole) - len(whole.lstrip("\n")))  # The stored text has no blank lines at its ends.
    last = offset + len(whole.strip("\n"))
    for move, text in parts:
        start, end = end, end + len(text)
        if not text.isspace():
            yield _Span(player, move, max(offset, start), min(last, end))


def log_text(row: LogRow) -> str:
    return decompress(row.text, f"a log of game {row.game_id}").decode()


def read_game_logs(rows: CheckedRows, games: Sequence[StoredGame], row_ids: Mapping[str, int]) -> dict[int, GameLogs]:
    """Map each game's id to what some versions printed in it, by player. `row_ids` has the id of each version's row.

    A log from before format 3 is one part with no move.
    """
    logs: dict[int, dict[int, list[LogPart]]] = {game.id: {} for game in games}
    for version, bot_id in row_ids.items():
        log_by_game = _find_rows(rows, LOGS, bot_id, logs.keys())
        moves_by_game = _find_rows(rows, LOG_MOVES, bot_id, log_by_game.keys())
        for game in (game for game in games if game.id in log_by_game):
            text = log_text(log_by_game[game.id])
            spans = [_Span(game.versions.index(version), NO_MOVE, 0, len(text))]
            if moves := moves_by_game.get(game.id):
                description = f"the moves of a log of game {game.id}"
                spans = decode_json(_SPANS_DECODER, decompress(moves.spans, description), description)
            for span in spans:
                logs[game.id].setdefault(span.player, []).append(LogPart(span.move, text[span.start : span.end]))
    return {game_id: dict(sorted(parts.items())) for game_id, parts in logs.items()}


def _find_rows(rows: CheckedRows, part: StorePart[Row], bot_id: int, game_ids: Set[int]) -> dict[int, Row]:
    """Return a bot's rows for these games, by game id. Each section is read only once."""
    found: list[Row] = []
    if rows.format < 3:  # An earlier format has one checksum for a bot's whole list.
        found = rows.read_keys(part, [bot_id])
    else:
        for _, group in groupby(sorted(game_ids), lambda game_id: part.section_in_list(bot_id, game_id)):
            ids = list(group)
            found += rows.read_page(part, bot_id, range(ids[0], ids[-1] + 1), 1, False)[0]
    return {row[1]: row for row in found if row[1] in game_ids}
