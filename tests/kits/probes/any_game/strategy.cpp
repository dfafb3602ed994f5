#include <iostream>

#include "game.hpp"

std::size_t choose(const Turn& turn) {
    std::cerr << turn.view["text"].text << "|" << turn.view["share"].number() << "|" << turn.view["debt"].integer()
              << "|" << turn.rules["size"].integer() << "|" << turn.time_ms << "\n";
    return turn.legal.size() - 1;
}
