// A turn holds all that you can see, as JSON. The README shows a real one, and json.hpp has the functions to read it.
#pragma once

#include <random>
#include <vector>

#include "json.hpp"

struct Turn {
    const Json& view;                 // What you can see now.
    const std::vector<Json>& legal;   // Your actions.
    const std::vector<Json>& events;  // What you saw happen since your last turn.
    const Json& rules;
    int time_ms;           // The time allowed for this move.
    int bank_ms;           // The extra time left in this game, for moves that take longer.
    std::mt19937& random;  // It is seeded for each game, so that a game can be repeated.
};

std::size_t choose(const Turn& turn);
