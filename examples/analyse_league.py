"""Ask a league's results some questions with pandas.

python examples/analyse_league.py results/league              results that are already stored
python examples/analyse_league.py results/sample --play 200   play a league of built-in bots there first
"""

import argparse
from pathlib import Path

import pandas as pd  # type: ignore[import-untyped, unused-ignore]

import arena

SEED = 0x5EED_5EED_5EED_5EED_5EED  # Fixed, so that the sample league repeats.


def play_sample(folder: Path, games: int) -> arena.Results:
    bots = ["builtin:random", "builtin:greedy", "builtin:heuristic"]
    return arena.run({"bots": bots, "seats": [2, 3], "games_per_bot": games, "seed": SEED}, out=folder)


def seats_played(results: arena.Results) -> pd.DataFrame:
    """Return a row for each player of each game. `beaten` is the share of the opponents that finished below."""
    games = pd.DataFrame(results.games())[["id", "bots", "places"]]
    games["seats"] = games["bots"].map(len)
    rows = games.explode(["bots", "places"], ignore_index=True).rename(columns={"bots": "bot", "places": "place"})
    rows["player"] = rows.groupby("id").cumcount()
    rows["place"] = rows["place"].astype(int)
    rows["beaten"] = (rows["seats"] - rows.groupby("id")["place"].rank()) / (rows["seats"] - 1)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="a league's results")
    parser.add_argument("--play", type=int, metavar="GAMES", help="games for each bot and table size")
    options = parser.parse_args()

    try:
        results = play_sample(options.folder, options.play) if options.play else arena.load(options.folder)
    except arena.InputError as error:
        parser.error(str(error))
    rows = seats_played(results)

    print("Standings")
    print(
        pd.DataFrame(results.standings())[["bot", "mu", "sigma", "games", "win_rate"]].round(2).to_string(index=False)
    )
    print("\nShare of rivals beaten, by table size")
    print(rows.pivot_table("beaten", index="bot", columns="seats").round(2).to_string())
    print("\nShare of rivals beaten, by starting seat")
    print(rows.pivot_table("beaten", index="player", columns="seats").round(2).to_string(na_rep=""))


if __name__ == "__main__":
    main()
