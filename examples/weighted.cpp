// A bot that makes the play with the best weighted sum. It reads its four weights from the environment:
//
//   arena tune examples/weighted.cpp --against builtin:greedy
//       --param CARDS=-1.0:-5:5 --param JOKERS=2.0:-5:5 --param HEIGHT=2.0:-5:5 --param WHOLE_SET=-1.0:-5:5
#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

namespace {

double weight(const char* name, double otherwise) {
    const char* text = std::getenv(name);
    return text ? std::atof(text) : otherwise;
}

// The defaults are a poor first guess.
const double CARDS = weight("CARDS", -1);          // For each card shed.
const double JOKERS = weight("JOKERS", 2);         // For each joker spent.
const double HEIGHT = weight("HEIGHT", 2);         // For the play's value, as a share of the highest.
const double WHOLE_SET = weight("WHOLE_SET", -1);  // For leaving no card of that value in the hand.

// A piece of JSON, as it was sent. None of the referee's strings holds a bracket or a comma.
using Json = std::string_view;

// An array's items, or an object's "key":value pairs.
std::vector<Json> parts(Json json) {
    std::vector<Json> found;
    std::size_t start = 1;
    int depth = 0;
    for (std::size_t at = 1; at < json.size(); ++at) {
        const char letter = json[at];
        depth += (letter == '[' || letter == '{') - (letter == ']' || letter == '}');
        if ((depth < 0 || (depth == 0 && letter == ',')) && at > start) {
            found.push_back(json.substr(start, at - start));
            start = at + 1;
        }
    }
    return found;
}

Json member(Json object, std::string_view key) {
    for (Json pair : parts(object)) {
        const std::size_t colon = pair.find(':');
        if (pair.substr(1, colon - 2) == key) return pair.substr(colon + 1);
    }
    return {};
}

int integer(Json json) { return std::atoi(json.data()); }

double appeal(Json action, const std::vector<Json>& hand, int highest) {
    const std::vector<Json> cards = parts(member(action, "cards"));
    const Json value = member(action, "value");
    const auto jokers = std::count(cards.begin(), cards.end(), "0");
    const bool whole_set = std::count(cards.begin(), cards.end(), value) == std::count(hand.begin(), hand.end(), value);
    return CARDS * cards.size() + JOKERS * jokers + HEIGHT * integer(value) / highest + WHOLE_SET * whole_set;
}

// It plays if it can, draws if it cannot, and swaps with whoever is furthest ahead.
std::size_t choose(Json view, const std::vector<Json>& legal, int highest) {
    const std::vector<Json> hand = parts(member(view, "hand")), tokens = parts(member(view, "tokens"));
    std::size_t best = legal.size() - 1;
    double best_worth = -1e300;
    for (std::size_t index = 0; index < legal.size(); ++index) {
        const Json action = legal[index], type = member(action, "type");
        if (type != "\"play\"" && type != "\"swap\"") continue;
        const double worth =
            type == "\"play\"" ? appeal(action, hand, highest) : integer(tokens[integer(member(action, "with"))]);
        if (worth > best_worth) {
            best = index;
            best_worth = worth;
        }
    }
    return best;
}

}  // namespace

int main() {
    std::ios::sync_with_stdio(false);
    int highest = 1;
    for (std::string line; std::getline(std::cin, line);) {
        const Json type = member(line, "type");
        if (type == "\"hello\"") {
            highest = integer(member(member(member(line, "rules"), "deck"), "values"));
            // It remembers nothing between turns, so it can have many games under way.
            std::cout << R"({"ready":true,"parallel":32})" << std::endl;
        } else if (type == "\"turn\"") {
            const std::size_t choice = choose(member(line, "view"), parts(member(line, "legal")), highest);
            std::cout << R"({"id":)" << member(line, "id") << R"(,"action":)" << choice << '}' << std::endl;
        }
    }
}
