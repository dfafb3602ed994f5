// These types describe what a player can see. Players are numbered from 0, and cards are sorted.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "json.hpp"

constexpr int JOKER = 0;

struct Deck {
    int values = 0, copies = 0, jokers = 0;
};

struct Square {
    int square = 0;
    std::string effect;
    int to = -1;  // Where a green or purple square leads.
};

struct Board {
    int star = 0;
    std::vector<Square> squares;
};

struct Rules {
    Deck deck;
    int hand_size = 0;
    int joker_max = 0;
    bool must_beat = true;
    std::string trick;           // "one_lap" or "until_all_pass".
    std::string returned_cards;  // "shuffled" or "bottom".
    std::string orphan_lead;     // "first_position" or "last_position".
    Board board;
    int max_tricks = 0;
    int max_rounds = 0;
};

struct Top {
    int player = 0, size = 0, value = 0;
};

struct Trick {
    int number = 0;
    int leader = 0;
    std::vector<int> cards;     // The cards played in this trick so far.
    std::vector<int> to_act;    // The players who act after you, if all of them pass.
    std::vector<int> sequence;  // The cards in the order played, under `returned_cards: bottom`.
};

struct Moves {
    std::vector<int> to_move, triggered, crossed, next_order;
};

struct View {
    int you = 0;
    std::string phase;  // "cards", or "board" when you must choose a swap.
    int round = 0;
    std::vector<int> hand;
    std::vector<int> hand_sizes;  // The number of cards in each player's hand.
    int pile = 0;
    bool drawn = false;          // Whether you have just drawn.
    std::optional<Top> top;      // The play to beat. Empty if you lead.
    std::optional<Trick> trick;  // Empty at a swap.
    std::vector<int> order;      // The players by position. The last is the Bouffon.
    std::vector<int> finished;   // The players who have a macaron, in the order of their macarons.
    std::vector<int> tokens;     // Each player's square.
    std::optional<Moves> moves;  // Empty except at a swap.
    Rules rules;
    std::vector<Json> events;  // What you saw happen since your last turn.
    int time_ms = 0;           // The time allowed for this move.
    int bank_ms = 0;           // The extra time left in this game, for moves that take longer.
    int seed = 0;              // A seed for your own random numbers. It stays the same all game.
};

struct Action {
    std::string type;        // "play", "pass", "draw" or "swap".
    std::vector<int> cards;  // Empty unless it is a play.
    int value = 0;           // The value that the cards count as.
    int target = -1;         // The other player in a swap.

    int jokers() const {
        int count = 0;
        for (int card : cards) count += card == JOKER;
        return count;
    }
};

std::size_t choose(const View& view, const std::vector<Action>& legal);
