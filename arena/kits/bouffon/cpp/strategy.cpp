// Your bot's decisions.
#include "game.hpp"
#include "kit/search.hpp"

// Set it to 2000 to look ahead with kit/search.hpp, in place of the rule below.
constexpr int PLAYOUTS = 0;

// Swap with whoever is furthest ahead, and shed as many cards as possible.
static int appeal(const View& view, const Action& action) {
    return action.type == "swap" ? view.tokens[action.target] : static_cast<int>(action.cards.size());
}

// Return an index into `legal`. Plays come first, lowest value first; then pass; then draw.
std::size_t choose(const View& view, const std::vector<Action>& legal) {
    if (PLAYOUTS > 0) return kit::search(view, legal, PLAYOUTS);
    std::size_t best = 0;
    for (std::size_t index = 1; index < legal.size(); ++index) {
        if (appeal(view, legal[index]) > appeal(view, legal[best])) best = index;
    }
    return best;
}
