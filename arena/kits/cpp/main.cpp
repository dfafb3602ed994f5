// This file talks to the referee, with one JSON message on each line. Your ideas go in strategy.cpp.
#include <iostream>
#include <map>

#include "game.hpp"

// A bot that does not look ahead may delete the folder `kit`.
#if __has_include("kit/simulate.hpp")
#include "kit/simulate.hpp"
#define KIT_SIMULATES
#endif

namespace {

// "reusable" tells arena that earlier games do not change how this bot plays, so one process can play many tables.
// If the bot also remembers nothing between turns, add "parallel":32: `arena compare` is then faster.
constexpr const char* READY = R"({"ready":true,"reusable":true})";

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

}  // namespace

int main() {
    Rules rules;
    std::map<int, int> seeds;  // Each game number has its own seed.
    for (std::string line; std::getline(std::cin, line);) {
        const Json message = Json::parse(line);
        const std::string& type = message["type"].text;
        if (type == "hello") {
            rules = read_rules(message["rules"]);
            std::cout << READY << std::endl;
        } else if (type == "game_start") {
            seeds[message["game"].integer()] = message["seed"].integer();
        } else if (type == "game_end") {
            seeds.erase(message["game"].integer());
        } else if (type == "turn") {
            const int seed = seeds[message["game"].integer()];
            const std::size_t choice = choose(read_view(message, rules, seed), read_legal(message["legal"]));
            std::cout << R"({"id":)" << message["id"].integer() << R"(,"action":)" << choice << '}' << std::endl;
#ifdef KIT_SIMULATES
        } else if (type == "simulate") {
            kit::simulate(message, read_table(message["position"], rules), read_action(message["action"]), std::cout);
#endif
        }
    }
}
