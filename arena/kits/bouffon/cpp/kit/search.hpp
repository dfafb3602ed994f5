// This is a small Monte Carlo search: guess the hidden cards, try each action, and play to the end of the round.
#pragma once

#include "model.hpp"

namespace kit {

// Under some rules a round can be very long. A playout then stops after this many steps, and is scored there.
constexpr int LONGEST_PLAYOUT = 400;

// Score a move in a playout: go out if possible, else play whole sets, lowest first, and keep the jokers.
inline int haste(const State& state, Move move) {
    if (move.type == Move::SWAP) return state.tokens[move.target];
    if (move.type != Move::PLAY) return move.type == Move::DRAW ? -1000 : -2000;
    const Cards& hand = state.hands[state.player];
    if (move.size == hand.size()) return 1000 + move.value;
    const bool whole_set = move.size > move.jokers && move.size - move.jokers == hand.count(move.value);
    return 500 * whole_set - 100 * move.jokers - move.value;
}

// Score a state, from -1 for a sure last place to 1 for a sure win.
inline double outlook(const State& state, int you) {
    const int rivals = state.players() - 1;
    if (state.over()) return 1 - 2.0 * (state.places()[you] - 1) / rivals;
    double total = 0;
    for (int token : state.tokens) {
        const double lead = state.tokens[you] - token;
        total += lead / (10 + (lead < 0 ? -lead : lead));  // Each further square of a lead counts for less.
    }
    return total / rivals;
}

// Play until the next deal. `moves` is only a buffer, which saves allocations.
inline void play_out(State& state, int round, Random& random, std::vector<Move>& moves) {
    for (int step = 0; step < LONGEST_PLAYOUT && !state.over() && state.round == round; ++step) {
        state.legal(moves);
        Move best = moves[0];
        for (Move move : moves) {
            if (haste(state, move) > haste(state, best)) best = move;
        }
        state.apply(best, random);
    }
}

// Return the index of the action with the best mean outlook. The actions share the playouts; each gets at least one.
// The budget is a count and the seed comes from the view, so the same view always gives the same choice.
inline std::size_t search(const View& view, const std::vector<Action>& legal, int playouts) {
    std::uint64_t seed = static_cast<std::uint64_t>(view.seed);
    for (int number : {view.round, view.trick ? view.trick->number : 0, view.pile}) seed = seed * 10007 + number;
    Random random(seed);

    std::vector<double> totals(legal.size());
    std::vector<Move> moves;
    State state(view.rules);
    for (int done = 0; done < playouts; done += static_cast<int>(legal.size())) {
        // Every action meets the same cards and the same luck, so that fewer playouts tell them apart.
        const State imagined = imagine(view, random);
        const Random luck(static_cast<std::uint64_t>(random.below(1 << 30)));
        for (std::size_t index = 0; index < legal.size(); ++index) {
            Random same_luck = luck;
            state = imagined;
            state.apply(move_of(legal[index]), same_luck);
            play_out(state, view.round, same_luck, moves);
            totals[index] += outlook(state, view.you);
        }
    }

    std::size_t best = 0;
    for (std::size_t index = 1; index < legal.size(); ++index) {
        if (totals[index] > totals[best]) best = index;
    }
    return best;
}

}  // namespace kit
