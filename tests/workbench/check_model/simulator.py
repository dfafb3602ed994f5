"""Simulate the game as docs/reference/simulate.md describes it, without any of arena's code.

Set FAULT to plant one mistake in the rules.
"""

import json
import sys

FAULT = ""


def legal_actions(position, rules):
    if position["phase"] == "board":
        barred = [position["player"]]
        if FAULT != "swaps with a crossed token":
            barred += position["moves"]["crossed"]
        return [{"type": "swap", "with": other} for other in range(len(position["order"])) if other not in barred]
    hand = position["hands"][position["player"]]
    top = position["top"]
    plays = []
    sizes = [top["size"]] if top else range(1, 6 if FAULT == "plays five cards" else 5)
    for value in range(top["value"] + 1 if top else 1, rules["deck"]["values"] + 1):
        jokers = hand.count(0) if value <= rules["joker_max"] or FAULT == "has no ceiling for jokers" else 0
        for size in sizes:
            for used in range(max(0, size - hand.count(value)), min(size, jokers) + 1):
                if used < size or FAULT != "never plays jokers alone":
                    plays.append({"type": "play", "cards": [value] * (size - used) + [0] * used, "value": value})
    if not top or (plays and rules["must_beat"] and (not position["drawn"] or FAULT == "must play after a draw")):
        return plays
    has_pile = position["pile"] or position["bottom"] or FAULT == "draws from an empty pile"
    actions = [*plays, {"type": "pass"}]
    if has_pile and not plays and not position["drawn"]:
        actions.append({"type": "draw"})
    return actions


def apply(position, action, chance, rules):
    player, tokens = position["player"], position["tokens"]
    position["drawn"] = action["type"] == "draw"
    if action["type"] == "swap":
        tokens[player], tokens[action["with"]] = tokens[action["with"]], tokens[player]
        if FAULT == "forgets used squares at a swap":
            position["moves"]["triggered"] = []
        move_tokens(position, chance, rules)
    elif action["type"] == "draw":
        if chance["card"] is None:
            position["hands"][player].append(
                position["bottom"].pop(-1 if FAULT == "draws the last card put back" else 0)
            )
        else:
            position["pile"].remove(chance["card"])
            position["hands"][player].append(chance["card"])
    else:
        if action["type"] == "play":
            play(position, action, rules)
        advance_trick(position, chance, rules)


def play(position, action, rules):
    player, trick = position["player"], position["trick"]
    for card in action["cards"]:
        position["hands"][player].remove(card)
    trick["cards"] += action["cards"]
    trick["sequence"] = trick.get("sequence", []) + action["cards"]
    position["top"] = {"player": player, "size": len(action["cards"]), "value": action["value"]}
    if rules["trick"] == "until_all_pass" and FAULT != "plays one lap":
        trick["to_act"] = players_with_cards_after(position, player)
    if not position["hands"][player]:
        position["finished"].append(player)
        if FAULT == "ends the trick when one is out":
            trick["to_act"] = []


def players_with_cards_after(position, player):
    index = position["order"].index(player)
    return [other for other in position["order"][index + 1 :] + position["order"][:index] if position["hands"][other]]


def advance_trick(position, chance, rules):
    trick, winner = position["trick"], position["top"]["player"]
    players_with_cards = [player for player in position["order"] if position["hands"][player]]
    if trick["to_act"] and (len(players_with_cards) > 1 or FAULT == "finishes the last trick"):
        position["player"] = trick["to_act"].pop(0)
    elif len(players_with_cards) == 1 or trick["number"] >= rules["max_tricks"] + (FAULT == "allows one more trick"):
        position["finished"] += sorted(players_with_cards, key=lambda player: len(position["hands"][player]))
        position["moves"] = {
            "to_move": position["finished"][:],
            "triggered": [],
            "crossed": [],
            "next_order": position["finished"][:],
        }
        position["phase"] = "board"
        move_tokens(position, chance, rules)
    else:
        if rules["returned_cards"] == "bottom":
            position["bottom"] += trick["sequence"]
        else:
            position["pile"] += trick["cards"]
        orphan = players_with_cards[0 if rules["orphan_lead"] == "first_position" else -1]
        if FAULT == "passes the orphan lead clockwise":
            orphan = players_with_cards_after(position, winner)[0]
        start_trick(position, winner if position["hands"][winner] else orphan, trick["number"] + 1)


def start_trick(position, leader, number):
    position["player"], position["top"] = leader, None
    position["trick"] = {
        "number": number,
        "leader": leader,
        "cards": [],
        "to_act": players_with_cards_after(position, leader),
    }


def move_tokens(position, chance, rules):
    moves, tokens = position["moves"], position["tokens"]
    while moves["to_move"]:
        steps = min(len(moves["to_move"]), 7 if FAULT == "moves seven at most" else 8)
        position["player"] = player = moves["to_move"].pop(0)
        tokens[player] += steps
        has_partner = len(moves["crossed"]) < len(tokens) - 1 or FAULT == "waits for an impossible swap"
        if trigger_square(position, player, rules) == "swap" and has_partner:
            return
        if tokens[player] > rules["board"]["star"] - (FAULT == "wins on the star"):
            moves["crossed"].append(player)
    if moves["crossed"] or position["round"] >= rules["max_rounds"] + (FAULT == "allows one more round"):
        end_game(position)
    else:
        deal(position, chance["deal"], rules["deck"])


def trigger_square(position, player, rules):
    moves, tokens = position["moves"], position["tokens"]
    square = next((entry for entry in rules["board"]["squares"] if entry["square"] == tokens[player]), None)
    if square is None or (tokens[player] in moves["triggered"] and FAULT != "uses a square twice"):
        return None
    moves["triggered"].insert(0, tokens[player])
    effect, order = square["effect"], moves["next_order"]
    if f"ignores {effect}" == FAULT:
        return None
    if effect == "bouffon":
        order[order.index(player)], order[-1] = order[-1], player
    tokens[player] = square.get("to", tokens[player] + {"forward": 5, "back": -4}.get(effect, 0))
    if FAULT != "goes below the start":
        tokens[player] = max(0, tokens[player])
    if FAULT == "chains effects" and effect not in ("swap", "bouffon"):
        return trigger_square(position, player, rules)
    return effect


def end_game(position):
    crossed, tokens = position["moves"]["crossed"], position["tokens"]
    if FAULT == "ranks the crossed by square":
        crossed.sort(key=lambda player: -tokens[player])
    macarons = sorted(position["finished"]) if FAULT == "breaks ties by number" else position["finished"]
    not_crossed = [player for player in macarons if player not in crossed]
    ranking = crossed + sorted(not_crossed, key=lambda player: -tokens[player])
    position["player"], position["places"] = None, [ranking.index(player) + 1 for player in range(len(tokens))]


def deal(position, hands, deck):
    pile = [*range(1, deck["values"] + 1)] * deck["copies"] + [0] * deck["jokers"]
    for hand in hands:
        for card in hand:
            pile.remove(card)
    position.update(phase="cards", round=position["round"] + 1, hands=hands, pile=pile, bottom=[], finished=[])
    position["order"] = position["moves"]["next_order"]
    start_trick(position, position["order"][0], 1)


def answer(reply):
    print(json.dumps(reply))


def main():
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "hello":
            rules = message["rules"]
            print(json.dumps({"ready": True}))
        elif message["type"] == "simulate":
            position = message["position"]
            legal = legal_actions(position, rules)
            apply(position, message["action"], message["chance"], rules)
            answer({"id": message["id"], "legal": legal[::-1], "position": position})


if __name__ == "__main__":
    main()
