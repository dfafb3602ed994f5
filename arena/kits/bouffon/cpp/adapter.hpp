// This file turns the referee's JSON into the types of game.hpp, and calls your strategy. Only main.cpp includes it.
#pragma once

#include <iostream>

#include "game.hpp"

// A bot that does not look ahead may delete the folder `kit`.
#if __has_include("kit/simulate.hpp")
#include "kit/simulate.hpp"
#define KIT_SIMULATES
#endif

namespace {

Rules read_rules(const Json& json) {
    const Json& deck = json["deck"];
    Rules rules;
    rules.deck = {deck["values"].integer(), deck["copies"].integer(), deck["jokers"].integer()};
    rules.hand_size = json["hand_size"].integer();
    rules.joker_max = json["joker_max"].integer();
    rules.must_beat = json["must_beat"].is_true();
    rules.trick = json["trick"].text;
    rules.returned_cards = json["returned_cards"].text;
    rules.orphan_lead = json["orphan_lead"].text;
    rules.board.star = json["board"]["star"].integer();
    for (const Json& square : json["board"]["squares"].items) {
        rules.board.squares.push_back({square["square"].integer(), square["effect"].text, square["to"].integer(-1)});
    }
    rules.max_tricks = json["max_tricks"].integer();
    rules.max_rounds = json["max_rounds"].integer();
    return rules;
}

// Read what everyone can see: the keys that a view shares with a position of `arena check-model`.
View read_table(const Json& json, const Rules& rules) {
    View view;
    view.phase = json["phase"].text;
    view.round = json["round"].integer();
    view.drawn = json["drawn"].is_true();
    if (const Json& top = json["top"]; !top.is_null()) {
        view.top = Top{top["player"].integer(), top["size"].integer(), top["value"].integer()};
    }
    if (const Json& trick = json["trick"]; !trick.is_null()) {
        view.trick = Trick{trick["number"].integer(), trick["leader"].integer(), trick["cards"].integers(),
                           trick["to_act"].integers(), trick["sequence"].integers()};
    }
    view.order = json["order"].integers();
    view.finished = json["finished"].integers();
    view.tokens = json["tokens"].integers();
    if (const Json& moves = json["moves"]; !moves.is_null()) {
        view.moves = Moves{moves["to_move"].integers(), moves["triggered"].integers(), moves["crossed"].integers(),
                           moves["next_order"].integers()};
    }
    view.rules = rules;
    return view;
}

View read_view(const Json& turn, const Rules& rules, int seed) {
    const Json& json = turn["view"];
    View view = read_table(json, rules);
    view.you = json["you"].integer();
    view.hand = json["hand"].integers();
    view.hand_sizes = json["hand_sizes"].integers();
    view.pile = json["pile"].integer();
    view.events = turn["events"].items;
    view.time_ms = turn["time_ms"].integer();
    view.bank_ms = turn["bank_ms"].integer();
    view.seed = seed;
    return view;
}

Action read_action(const Json& json) {
    return {json["type"].text, json["cards"].integers(), json["value"].integer(), json["with"].integer(-1)};
}

std::vector<Action> read_legal(const Json& json) {
    std::vector<Action> legal;
    for (const Json& item : json.items) legal.push_back(read_action(item));
    return legal;
}

Rules league_rules;

// Each game has its own adapter.
class KitAdapter {
public:
    explicit KitAdapter(int game_seed = 0) : seed(game_seed) {}

    static void set_rules(const Json& json) { league_rules = read_rules(json); }

    std::size_t decide(const Json& turn) const {
        return choose(read_view(turn, league_rules, seed), read_legal(turn["legal"]));
    }

    // Answer a message that is not part of a game.
    static void answer_other([[maybe_unused]] const Json& message) {
#ifdef KIT_SIMULATES
        if (message["type"].text != "simulate") return;
        const View table = read_table(message["position"], league_rules);
        kit::simulate(message, table, read_action(message["action"]), std::cout);
#endif
    }

private:
    int seed;
};

}  // namespace
