// This file answers the `simulate` message of `arena check-model` with model.hpp. A league never sends it.
#pragma once

#include <ostream>

#include "model.hpp"

namespace kit {

// This class draws the cards that the message names.
class GivenChance final : public Chance {
public:
    explicit GivenChance(const Json& given) : chance(given) {}

    int pick(const Cards&, int player) override {
        if (!chance["card"].is_null()) return chance["card"].integer();
        return chance["deal"].items[player].items[dealt[player]++].integer();
    }

private:
    const Json& chance;
    int dealt[MAX_PLAYERS] = {};
};

inline std::ostream& operator<<(std::ostream& out, const Cards& cards) {
    out << '[';
    for (int index = 0; index < cards.size(); ++index) out << (index ? "," : "") << cards.at(index);
    return out << ']';
}

template <typename Numbers>
void write_list(std::ostream& out, const char* before, const Numbers& numbers) {
    const char* comma = "";
    out << before << '[';
    for (int number : numbers) out << std::exchange(comma, ",") << number;
    out << ']';
}

inline void write_move(std::ostream& out, Move move) {
    if (move.type == Move::PLAY) {
        out << R"({"type":"play","cards":[)";
        for (int index = 0; index < move.size; ++index) {
            out << (index ? "," : "") << (index < move.jokers ? JOKER : move.value);
        }
        out << R"(],"value":)" << move.value << '}';
    } else if (move.type == Move::SWAP) {
        out << R"({"type":"swap","with":)" << move.target << '}';
    } else {
        out << (move.type == Move::DRAW ? R"({"type":"draw"})" : R"({"type":"pass"})");
    }
}

inline void write_cards_phase(std::ostream& out, const State& state) {
    out << R"(,"phase":"cards","hands":[)";
    for (int who = 0; who < state.players(); ++who) out << (who ? "," : "") << state.hands[who];
    out << R"(],"pile":)" << state.pile << R"(,"drawn":)" << (state.drawn ? "true" : "false");
    write_list(out, R"(,"bottom":)", state.bottom);
    write_list(out, R"(,"order":)", state.order);
    if (const Top& top = state.top; top.size) {
        out << R"(,"top":{"player":)" << top.player << R"(,"size":)" << top.size << R"(,"value":)" << top.value << '}';
    }
    out << R"(,"trick":{"number":)" << state.trick_number << R"(,"leader":)" << state.leader;
    write_list(out, R"(,"cards":)", state.trick_cards);
    write_list(out, R"(,"sequence":)", state.trick_cards);
    write_list(out, R"(,"to_act":)", state.to_act);
    out << '}';
}

inline void write_position(std::ostream& out, const State& state) {
    out << R"({"round":)" << state.round;
    write_list(out, R"(,"tokens":)", state.tokens);
    write_list(out, R"(,"finished":)", state.finished);
    if (state.over()) {
        out << R"(,"player":null)";
        write_list(out, R"(,"places":)", state.places());
    } else if (state.on_board) {
        out << R"(,"player":)" << state.player << R"(,"phase":"board")";
        write_list(out, R"(,"moves":{"to_move":)", state.to_move);
        write_list(out, R"(,"triggered":)", state.triggered);
        write_list(out, R"(,"crossed":)", state.crossed);
        write_list(out, R"(,"next_order":)", state.next_order);
        out << '}';
    } else {
        out << R"(,"player":)" << state.player;
        write_cards_phase(out, state);
    }
    out << '}';
}

// `table` has the keys that the position shares with a view.
inline void simulate(const Json& message, const View& table, const Action& action, std::ostream& out) {
    const Json& position = message["position"];
    State state = table_of(table);
    state.player = position["player"].integer();
    for (int who = 0; who < state.players(); ++who) state.hands[who] = Cards(position["hands"].items[who].integers());
    state.pile = Cards(position["pile"].integers());
    state.bottom = position["bottom"].integers();

    std::vector<Move> legal;
    state.legal(legal);
    GivenChance chance(message["chance"]);
    state.apply(move_of(action), chance);

    out << R"({"id":)" << message["id"].integer() << R"(,"legal":[)";
    for (std::size_t index = 0; index < legal.size(); ++index) write_move(out << (index ? "," : ""), legal[index]);
    write_position(out << R"(],"position":)", state);
    out << '}' << std::endl;
}

}  // namespace kit
