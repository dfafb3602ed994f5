"""A simulator that follows docs/reference/simulate.md and shares no code with arena. FAULT plants one mistake."""

import json
import sys

FAULT = ""


def legal_in(at, rules):
    if at["phase"] == "board":
        barred = [at["player"], *([] if FAULT == "swaps with a crossed token" else at["moves"]["crossed"])]
        return [{"type": "swap", "with": other} for other in range(len(at["order"])) if other not in barred]
    hand, top, plays = at["hands"][at["player"]], at["top"], []
    sizes = [top["size"]] if top else range(1, 6 if FAULT == "plays five cards" else 5)
    for value in range(top["value"] + 1 if top else 1, rules["deck"]["values"] + 1):
        jokers = hand.count(0) if value <= rules["joker_max"] or FAULT == "has no ceiling for jokers" else 0
        for size in sizes:
            for used in range(max(0, size - hand.count(value)), min(size, jokers) + 1):
                if used < size or FAULT != "never plays jokers alone":
                    plays.append({"type": "play", "cards": [value] * (size - used) + [0] * used, "value": value})
    if not top or (plays and rules["must_beat"] and (not at["drawn"] or FAULT == "must play after a draw")):
        return plays
    has_pile = at["pile"] or at["bottom"] or FAULT == "draws from an empty pile"
    return [*plays, {"type": "pass"}, *([{"type": "draw"}] if has_pile and not plays and not at["drawn"] else [])]


def apply(at, action, chance, rules):
    player, tokens = at["player"], at["tokens"]
    at["drawn"] = action["type"] == "draw"
    if action["type"] == "swap":
        tokens[player], tokens[action["with"]] = tokens[action["with"]], tokens[player]
        if FAULT == "forgets used squares at a swap":
            at["moves"]["triggered"] = []
        move_tokens(at, chance, rules)
    elif action["type"] == "draw":
        if chance["card"] is None:
            at["hands"][player].append(at["bottom"].pop(-1 if FAULT == "draws the last card put back" else 0))
        else:
            at["pile"].remove(chance["card"])
            at["hands"][player].append(chance["card"])
    else:
        if action["type"] == "play":
            play(at, action, rules)
        go_on(at, chance, rules)


def play(at, action, rules):
    player, trick = at["player"], at["trick"]
    for card in action["cards"]:
        at["hands"][player].remove(card)
    trick["cards"] += action["cards"]
    trick["sequence"] = trick.get("sequence", []) + action["cards"]
    at["top"] = {"player": player, "size": len(action["cards"]), "value": action["value"]}
    if rules["trick"] == "until_all_pass" and FAULT != "plays one lap":
        trick["to_act"] = holders_after(at, player)
    if not at["hands"][player]:
        at["finished"].append(player)
        if FAULT == "ends the trick when one is out":
            trick["to_act"] = []


def holders_after(at, player):
    position = at["order"].index(player)
    return [other for other in at["order"][position + 1 :] + at["order"][:position] if at["hands"][other]]


def go_on(at, chance, rules):
    trick, winner = at["trick"], at["top"]["player"]
    holders = [player for player in at["order"] if at["hands"][player]]
    if trick["to_act"] and (len(holders) > 1 or FAULT == "finishes the last trick"):
        at["player"] = trick["to_act"].pop(0)
    elif len(holders) == 1 or trick["number"] >= rules["max_tricks"] + (FAULT == "allows one more trick"):
        at["finished"] += sorted(holders, key=lambda player: len(at["hands"][player]))
        at["moves"] = {"to_move": at["finished"][:], "triggered": [], "crossed": [], "next_order": at["finished"][:]}
        at["phase"] = "board"
        move_tokens(at, chance, rules)
    else:
        if rules["returned_cards"] == "bottom":
            at["bottom"] += trick["sequence"]
        else:
            at["pile"] += trick["cards"]
        orphan = holders[0 if rules["orphan_lead"] == "first_position" else -1]
        if FAULT == "passes the orphan lead clockwise":
            orphan = holders_after(at, winner)[0]
        start_trick(at, winner if at["hands"][winner] else orphan, trick["number"] + 1)


def start_trick(at, leader, number):
    at["player"], at["top"] = leader, None
    at["trick"] = {"number": number, "leader": leader, "cards": [], "to_act": holders_after(at, leader)}


def move_tokens(at, chance, rules):
    moves, tokens = at["moves"], at["tokens"]
    while moves["to_move"]:
        steps = min(len(moves["to_move"]), 7 if FAULT == "moves seven at most" else 8)
        at["player"] = player = moves["to_move"].pop(0)
        tokens[player] += steps
        has_partner = len(moves["crossed"]) < len(tokens) - 1 or FAULT == "waits for an impossible swap"
        if trigger(at, player, rules) == "swap" and has_partner:
            return
        if tokens[player] > rules["board"]["star"] - (FAULT == "wins on the star"):
            moves["crossed"].append(player)
    if moves["crossed"] or at["round"] >= rules["max_rounds"] + (FAULT == "allows one more round"):
        end_game(at)
    else:
        deal(at, chance["deal"], rules["deck"])


def trigger(at, player, rules):
    moves, tokens = at["moves"], at["tokens"]
    square = next((each for each in rules["board"]["squares"] if each["square"] == tokens[player]), None)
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
        return trigger(at, player, rules)
    return effect


def end_game(at):
    crossed, tokens = at["moves"]["crossed"], at["tokens"]
    if FAULT == "ranks the crossed by square":
        crossed.sort(key=lambda player: -tokens[player])
    macarons = sorted(at["finished"]) if FAULT == "breaks ties by number" else at["finished"]
    ranking = crossed + sorted((each for each in macarons if each not in crossed), key=lambda each: -tokens[each])
    at["player"], at["places"] = None, [ranking.index(player) + 1 for player in range(len(tokens))]


def deal(at, hands, deck):
    pile = [*range(1, deck["values"] + 1)] * deck["copies"] + [0] * deck["jokers"]
    for hand in hands:
        for card in hand:
            pile.remove(card)
    at.update(phase="cards", round=at["round"] + 1, hands=hands, pile=pile, bottom=[], finished=[])
    at["order"] = at["moves"]["next_order"]
    start_trick(at, at["order"][0], 1)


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
            legal = legal_in(position, rules)
            apply(position, message["action"], message["chance"], rules)
            answer({"id": message["id"], "legal": legal[::-1], "position": position})


if __name__ == "__main__":
    main()
