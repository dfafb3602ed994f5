// This program uses the C++ kit without arena, for test_cpp_training.py. Its argument says what to print.
#include <iostream>

#include "kit/simulate.hpp"

using kit::State;

static kit::Random luck(1);

static void print_rules(const Rules& rules) {
    std::cout << R"({"deck":{"values":)" << rules.deck.values << R"(,"copies":)" << rules.deck.copies
              << R"(,"jokers":)" << rules.deck.jokers << R"(},"hand_size":)" << rules.hand_size
              << R"(,"joker_max":)" << rules.joker_max << R"(,"must_beat":)" << std::boolalpha << rules.must_beat
              << R"(,"trick":")" << rules.trick << R"(","returned_cards":")" << rules.returned_cards
              << R"(","orphan_lead":")" << rules.orphan_lead << R"(","max_tricks":)" << rules.max_tricks
              << R"(,"max_rounds":)" << rules.max_rounds << R"(,"board":{"star":)" << rules.board.star
              << R"(,"squares":[)";
    const char* comma = "";
    for (const Square& square : rules.board.squares) {
        std::cout << std::exchange(comma, ",") << R"({"square":)" << square.square;
        if (square.to >= 0) std::cout << R"(,"to":)" << square.to;
        std::cout << R"(,"effect":")" << square.effect << R"("})";
    }
    std::cout << "]}}";
}

static void print_games(const Rules& rules) {
    std::vector<kit::Move> moves;
    for (int players = 2; players <= 8; ++players) {
        State state = State::new_game(rules, players, luck);
        kit::write_position(std::cout << '[', state);
        while (!state.over()) {
            state.legal(moves);
            state.apply(moves[luck.below(static_cast<int>(moves.size()))], luck);
        }
        kit::write_position(std::cout << ',', state);
        std::cout << "]\n";
    }
}

static void print_board(const Rules& rules) {
    State state(rules);
    for (std::string command; std::cin >> command;) {
        std::vector<int> numbers(command == "macarons" ? state.players() : 1);
        for (int& number : numbers) std::cin >> number;
        if (command == "new") {
            state = State::new_game(rules, numbers[0], luck);
            continue;
        }
        if (command == "swap") {
            state.apply({kit::Move::SWAP, 0, 0, 0, numbers[0]}, luck);
        } else {
            state.award_macarons(numbers, luck);
        }
        kit::write_position(std::cout, state);
        std::cout << '\n';
    }
}

template <typename Call>
static void print_error(Call call) {
    try {
        call();
    } catch (const std::logic_error& error) {
        std::cout << error.what() << '\n';
    }
}

static void print_mistakes(Rules rules) {
    rules.hand_size = 10;
    for (int players : {1, 9, 7}) print_error([&] { State::new_game(rules, players, luck); });
    State state = State::new_game(rules, 2, luck);
    print_error([&] { state.award_macarons({0, 0}, luck); });
    print_error([&] { state.award_macarons({0, 2}, luck); });
    print_error([&] { state.award_macarons({0, 1, 2, 3, 4, 5, 6, 7, 8}, luck); });
    state.tokens[0] = 6;
    state.award_macarons({0, 1}, luck);  // Player 0 lands on a swap.
    print_error([&] { state.award_macarons({0, 1}, luck); });
}

int main(int, char** arguments) {
    const std::string topic = arguments[1];
    const Rules& rules = State::default_rules();
    if (topic == "rules") print_rules(rules);
    if (topic == "games") print_games(rules);
    if (topic == "board") print_board(rules);
    if (topic == "mistakes") print_mistakes(rules);
}
