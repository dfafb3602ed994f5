// Your bot's decisions.
#include "game.hpp"

// Return an index into turn.legal. Read the view with turn.view["KEY"].integer() or turn.view["KEY"].text.
std::size_t choose(const Turn& turn) {
    return turn.random() % turn.legal.size();
}
