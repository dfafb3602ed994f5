// This file talks to the referee, with one JSON message on each line. Your ideas go in strategy.cpp.
#include <iostream>
#include <map>

#include "adapter.hpp"
#include "json.hpp"

namespace {

constexpr const char* GAME_NAME = "$game";

// "reusable" tells arena that earlier games do not change how this bot plays, so one process can play many tables.
// If the bot also remembers nothing between turns, add "parallel":32: `arena compare` is then faster.
constexpr const char* READY = R"({"ready":true,"reusable":true})";

}  // namespace

int main() {
    std::map<int, KitAdapter> games;  // Without "parallel" there is only one game, whose number is 0.
    for (std::string line; std::getline(std::cin, line);) {
        const Json message = Json::parse(line);
        const std::string& type = message["type"].text;
        if (type == "hello") {
            if (const std::string& game = message["game"].text; game != GAME_NAME) {
                std::cerr << "This bot plays " << GAME_NAME << ", but it was asked to play " << game << ".\n";
                return 1;
            }
            KitAdapter::set_rules(message["rules"]);
            std::cout << READY << std::endl;
        } else if (type == "game_start") {
            games[message["game"].integer()] = KitAdapter(message["seed"].integer());
        } else if (type == "game_end") {
            games.erase(message["game"].integer());
        } else if (type == "turn") {
            const std::size_t choice = games[message["game"].integer()].decide(message);
            std::cout << R"({"id":)" << message["id"].integer() << R"(,"action":)" << choice << '}' << std::endl;
        } else {
            KitAdapter::answer_other(message);
        }
    }
}
