"""Play one game between bot scripts, as psyleague's users would: with no sandbox, no time limit and no replay."""

import json
import os
import subprocess
import sys

from arena.games.bouffon.game import Bouffon


def main() -> None:
    game = Bouffon({})
    bots = [
        subprocess.Popen([sys.executable, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) for path in sys.argv[1:]
    ]

    def send(player: int, expects_reply: bool, **message: object) -> dict[str, int]:
        bot = bots[player]
        assert bot.stdin and bot.stdout
        os.write(bot.stdin.fileno(), json.dumps(message).encode() + b"\n")
        return json.loads(bot.stdout.readline()) if expects_reply else {}

    players = range(len(bots))
    for player in players:
        send(player, True, type="hello", protocol=1, game=game.name, rules=game.rules)
        send(player, False, type="game_start", you=player, players=len(bots), seed=0)
    state = game.start(len(bots), os.urandom(32))
    events_sent = [0] * len(bots)
    turns = [0] * len(bots)
    while (player := state.player) is not None:
        legal, choice = state.legal(), 0
        if len(legal) > 1:
            events = state.events_for(player, events_sent[player])
            events_sent[player] = len(state.events)
            turns[player] += 1
            turn = {"id": turns[player], "view": state.view(player), "events": events, "legal": legal}
            choice = send(player, True, type="turn", **turn)["action"]
        state.apply(legal[choice])
    for bot in bots:
        bot.communicate()
    ranks = [place - 1 for place in state.places()]
    print(json.dumps({"ranks": ranks, "errors": [0] * len(bots), "test_data": {}, "player_data": [{} for _ in bots]}))


if __name__ == "__main__":
    main()
