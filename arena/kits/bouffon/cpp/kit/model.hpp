// The forward model plays a whole game with nothing hidden, under any rules. After a change, run `arena check-model .`
#pragma once

#include <stdexcept>
#include <utility>

#include "../game.hpp"
#include "cards.hpp"

namespace kit {

constexpr int MAX_PLAYERS = 8, MAX_PLAY = 4, NOBODY = -1;

// A Move is an Action that is cheap to make and to copy.
struct Move {
    enum Type { PLAY, PASS, DRAW, SWAP } type = PASS;
    int value = 0, size = 0, jokers = 0;  // These describe a play. `size` includes the jokers.
    int target = NOBODY;                  // This is the other player in a swap.
};

inline Move move_of(const Action& action) {
    const int size = static_cast<int>(action.cards.size());
    if (action.type == "play") return {Move::PLAY, action.value, size, action.jokers()};
    if (action.type == "swap") return {Move::SWAP, 0, 0, 0, action.target};
    return {action.type == "draw" ? Move::DRAW : Move::PASS};
}

// This list holds up to eight players or squares, in order. Unlike a vector, it is copied without allocating.
class Row {
public:
    Row() = default;
    explicit Row(const std::vector<int>& numbers) {
        for (int number : numbers) push(number);
    }

    int size() const { return length; }
    bool empty() const { return length == 0; }
    const int* begin() const { return items; }
    const int* end() const { return items + length; }
    int operator[](int index) const { return items[index]; }
    int& operator[](int index) { return items[index]; }
    bool has(int number) const { return index_of(number) < length; }
    void push(int number) { items[length++] = number; }

    int index_of(int number) const {
        int index = 0;
        while (index < length && items[index] != number) ++index;
        return index;
    }

    int pop_front() {
        const int first = items[0];
        for (int index = 1; index < MAX_PLAYERS; ++index) items[index - 1] = items[index];
        --length;
        return first;
    }

    // Sort with the lowest key first. Equal keys keep their order.
    template <typename Key>
    void sort_from(int start, Key key) {
        for (int next = start + 1; next < length; ++next) {
            for (int at = next; at > start && key(items[at]) < key(items[at - 1]); --at) {
                std::swap(items[at], items[at - 1]);
            }
        }
    }

private:
    int items[MAX_PLAYERS] = {};
    int length = 0;
};

// A list has one item for each player, unless it is a list of players. The names are the same as in View.
struct State {
    const Rules* rules;
    int player = NOBODY;  // This player decides next. It is NOBODY once the game is over.
    int round = 0;
    Row order, finished, tokens;

    Cards hands[MAX_PLAYERS];
    Cards pile;               // This is the shuffled part of the pile.
    std::vector<int> bottom;  // Under `returned_cards: bottom`, these cards lie below it, in drawing order.
    std::vector<int> trick_cards;  // They are in the order in which they were played.
    int trick_number = 0, leader = 0;
    Row to_act;
    Top top;  // Its size is 0 while nothing has been led.
    bool drawn = false;

    bool on_board = false;  // It is true from the last card to the next deal: `player` must choose a swap.
    Row to_move, triggered, crossed, next_order;

    // Make an empty table. `new_game` and `imagine` give one that is ready to play. The rules must outlive the state.
    explicit State(const Rules& given)
        : rules(&given),
          joker_top(given.joker_max < given.deck.values ? given.joker_max : given.deck.values),
          one_lap(given.trick == "one_lap"),
          returns_to_bottom(given.returned_cards == "bottom"),
          first_position_leads(given.orphan_lead == "first_position") {}

    // Start a game for 2 to 8 players, with the first round dealt. The rules must outlive the state.
    static State new_game(const Rules& rules, int players, Chance& chance) {
        State state(rules);
        if (players < 2 || players > MAX_PLAYERS) throw std::invalid_argument("A game needs 2 to 8 players.");
        if (players * rules.hand_size > state.deck().size()) {
            throw std::invalid_argument("The deck has too few cards for this number of players.");
        }
        for (int who = 0; who < players; ++who) {
            state.next_order.push(who);
            state.tokens.push(0);
        }
        state.deal(chance);
        return state;
    }
    static State new_game(const Rules&&, int, Chance&) = delete;  // Temporary rules would not outlive the state.

    // Return the rules that a league has unless it changes them.
    static const Rules& default_rules() {
        static const Rules defaults{
            .deck = {.values = 10, .copies = 5, .jokers = 10},
            .hand_size = 5,
            .joker_max = 10,
            .must_beat = true,
            .trick = "one_lap",
            .returned_cards = "shuffled",
            .orphan_lead = "first_position",
            .board = {.star = 40,
                      .squares = {{5, "forward"}, {8, "swap"}, {11, "bouffon"}, {13, "green", 19}, {18, "back"},
                                  {22, "swap"}, {24, "forward"}, {27, "bouffon"}, {32, "purple", 26}, {37, "back"}}},
            .max_tricks = 200,
            .max_rounds = 200,
        };
        return defaults;
    }

    int players() const { return order.size(); }
    bool over() const { return player == NOBODY; }

    Cards deck() const {
        Cards cards;
        cards.add(JOKER, rules->deck.jokers);
        for (int value = 1; value <= rules->deck.values; ++value) cards.add(value, rules->deck.copies);
        return cards;
    }

    // Replace `moves` with the legal ones, in the referee's order. Pass the same vector again to avoid allocations.
    void legal(std::vector<Move>& moves) const {
        moves.clear();
        if (over()) return;
        if (on_board) {
            for (int other = 0; other < players(); ++other) {
                if (other != player && !crossed.has(other)) moves.push_back({Move::SWAP, 0, 0, 0, other});
            }
            return;
        }
        add_plays(moves);
        if (top.size == 0) return;
        const bool can_beat = !moves.empty();
        if (!can_beat || drawn || !rules->must_beat) moves.push_back({Move::PASS});
        if (!can_beat && !drawn && !(pile.empty() && bottom.empty())) moves.push_back({Move::DRAW});
    }

    // Make a legal move, and go on to the next decision. Tricks end, tokens move and cards are dealt on the way.
    void apply(Move move, Chance& chance) {
        drawn = move.type == Move::DRAW;
        if (move.type == Move::DRAW) {
            draw(player, chance);
        } else if (move.type == Move::SWAP) {
            std::swap(tokens[player], tokens[move.target]);
            move_tokens(chance);
        } else {
            if (move.type == Move::PLAY) play(move);
            if (finished.size() == players() - 1) {
                end_round(chance);
            } else if (to_act.empty()) {
                end_trick(chance);
            } else {
                player = to_act.pop_front();
            }
        }
    }

    // End this round without playing its cards. `macarons` lists every player, in the order of their macarons.
    // The tokens then move, up to the next decision: a swap, or the first lead of the next round.
    void award_macarons(const std::vector<int>& macarons, Chance& chance) {
        if (on_board) throw std::logic_error("This round already has its macarons. Check `on_board` first.");
        const Row given = static_cast<int>(macarons.size()) == players() ? Row(macarons) : Row();
        for (int who : order) {
            if (!given.has(who)) throw std::invalid_argument("The macarons must list every player once.");
        }
        gather_trick();
        drawn = false;
        finished = given;
        start_moves(chance);
    }

    // Return each player's place, from 1, once the game is over.
    Row places() const {
        Row ranking = crossed, result;
        for (int who : finished) {
            if (!crossed.has(who)) ranking.push(who);
        }
        ranking.sort_from(crossed.size(), [this](int who) { return -tokens[who]; });
        for (int who = 0; who < players(); ++who) result.push(ranking.index_of(who) + 1);
        return result;
    }

private:
    int joker_top;
    bool one_lap, returns_to_bottom, first_position_leads;

    void add_plays(std::vector<Move>& moves) const {
        const Cards& hand = hands[player];
        const int smallest = top.size ? top.size : 1, largest = top.size ? top.size : MAX_PLAY;
        for (int value = top.value + 1; value <= rules->deck.values; ++value) {
            const int held = hand.count(value), jokers = value <= joker_top ? hand.count(JOKER) : 0;
            for (int size = smallest; size <= largest && size <= held + jokers; ++size) {
                for (int used = size > held ? size - held : 0; used <= size && used <= jokers; ++used) {
                    moves.push_back({Move::PLAY, value, size, used});
                }
            }
        }
    }

    void draw(int who, Chance& chance) {
        if (pile.empty()) {
            hands[who].add(bottom.front());
            bottom.erase(bottom.begin());
        } else {
            const int card = chance.pick(pile, who);
            pile.remove(card);
            hands[who].add(card);
        }
    }

    void play(Move move) {
        for (int index = 0; index < move.size; ++index) {
            const int card = index < move.jokers ? JOKER : move.value;
            hands[player].remove(card);
            trick_cards.push_back(card);
        }
        top = {player, move.size, move.value};
        if (!one_lap) to_act = holders_after(player);
        if (hands[player].empty()) finished.push(player);
    }

    // Return the other players who hold cards, clockwise.
    Row holders_after(int who) const {
        Row holders;
        const int position = order.index_of(who);
        for (int step = 1; step < players(); ++step) {
            const int other = order[(position + step) % players()];
            if (!hands[other].empty()) holders.push(other);
        }
        return holders;
    }

    Row holders_by_position() const {
        Row holders;
        for (int who : order) {
            if (!hands[who].empty()) holders.push(who);
        }
        return holders;
    }

    void start_trick(int who) {
        ++trick_number;
        player = leader = who;
        to_act = holders_after(who);
    }

    void gather_trick() {
        for (int card : trick_cards) {
            if (returns_to_bottom) {
                bottom.push_back(card);
            } else {
                pile.add(card);
            }
        }
        trick_cards.clear();
        top = {};
    }

    void end_trick(Chance& chance) {
        if (trick_number >= rules->max_tricks) return end_round(chance);
        int next = top.player;
        if (hands[next].empty()) {
            const Row holders = holders_by_position();
            next = holders[first_position_leads ? 0 : holders.size() - 1];
        }
        gather_trick();
        start_trick(next);
    }

    void end_round(Chance& chance) {
        gather_trick();
        const int already_out = finished.size();
        for (int who : holders_by_position()) finished.push(who);
        finished.sort_from(already_out, [this](int who) { return hands[who].size(); });
        start_moves(chance);
    }

    void start_moves(Chance& chance) {
        on_board = true;
        to_move = next_order = finished;
        triggered = crossed = to_act = Row();
        move_tokens(chance);
    }

    // This stops early when a player has to choose a swap.
    void move_tokens(Chance& chance) {
        while (!to_move.empty()) {
            const int steps = to_move.size();  // Macaron k of n moves n - k + 1 squares.
            player = to_move.pop_front();
            tokens[player] += steps;
            if (const Square* square = unused_square(tokens[player])) {
                triggered.push(square->square);
                if (square->effect == "swap" && crossed.size() < players() - 1) return;
                obey(*square);
            }
            if (tokens[player] > rules->board.star) crossed.push(player);
        }
        if (crossed.empty() && round < rules->max_rounds) {
            deal(chance);
        } else {
            player = NOBODY;
        }
    }

    const Square* unused_square(int number) const {
        for (const Square& square : rules->board.squares) {
            if (square.square == number && !triggered.has(number)) return &square;
        }
        return nullptr;
    }

    void obey(const Square& square) {
        int& token = tokens[player];
        if (square.effect == "forward") {
            token += 5;
        } else if (square.effect == "back") {
            token = token > 4 ? token - 4 : 0;
        } else if (square.effect == "bouffon") {
            std::swap(next_order[next_order.index_of(player)], next_order[players() - 1]);
        } else if (square.to >= 0) {
            token = square.to;
        }
    }

    void deal(Chance& chance) {
        ++round;
        on_board = false;
        order = next_order;
        finished = Row();
        pile = deck();
        bottom.clear();
        for (int who = 0; who < players(); ++who) {
            hands[who] = Cards();
            while (hands[who].size() < rules->hand_size) draw(who, chance);
        }
        trick_number = 0;
        start_trick(order[0]);
    }
};

// Return a state with the public part of a view, where you decide next. The hands and the pile are left empty.
inline State table_of(const View& view) {
    State state(view.rules);
    state.player = view.you;
    state.round = view.round;
    state.order = Row(view.order);
    state.finished = Row(view.finished);
    state.tokens = Row(view.tokens);
    state.drawn = view.drawn;
    if (view.top) state.top = *view.top;
    if (const auto& trick = view.trick) {
        state.trick_number = trick->number;
        state.leader = trick->leader;
        state.trick_cards = trick->sequence.empty() ? trick->cards : trick->sequence;
        state.to_act = Row(trick->to_act);
    }
    if (const auto& moves = view.moves) {
        state.on_board = true;
        state.to_move = Row(moves->to_move);
        state.triggered = Row(moves->triggered);
        state.crossed = Row(moves->crossed);
        state.next_order = Row(moves->next_order);
    }
    return state;
}

// Return a state that matches the view, with the hidden cards dealt at random. Keep the view while you use the state.
// It infers nothing from earlier passes, or from cards that went under the pile.
inline State imagine(const View& view, Chance& chance) {
    State state = table_of(view);
    state.hands[view.you] = Cards(view.hand);
    state.pile = state.deck();
    for (int card : view.hand) state.pile.remove(card);
    for (int card : state.trick_cards) state.pile.remove(card);
    for (int who = 0; who < state.players(); ++who) {
        while (state.hands[who].size() < view.hand_sizes[who]) {
            const int card = chance.pick(state.pile, who);
            state.pile.remove(card);
            state.hands[who].add(card);
        }
    }
    return state;
}

}  // namespace kit
