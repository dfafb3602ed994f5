// This file turns the referee's JSON into a Turn, and calls your strategy. Only main.cpp includes it.
#pragma once

#include "game.hpp"

// Each game has its own adapter.
class KitAdapter {
public:
    explicit KitAdapter(int seed = 0) : random(static_cast<unsigned>(seed)) {}

    static void set_rules(const Json& json) { rules = json; }

    std::size_t decide(const Json& message) {
        return choose({message["view"], message["legal"].items, message["events"].items, rules,
                       message["time_ms"].integer(), message["bank_ms"].integer(), random});
    }

    // Answer a message that is not part of a game. This bot ignores them all.
    static void answer_other(const Json&) {}

private:
    static inline Json rules;
    std::mt19937 random;
};
