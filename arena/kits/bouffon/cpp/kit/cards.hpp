// This file has collections of cards, and the random draws that take cards from them.
#pragma once

#include <cstdint>
#include <vector>

namespace kit {

// A hand or a pile is stored as a count of each card. The rules allow 100 values, and 100 copies of each.
class Cards {
public:
    Cards() = default;
    explicit Cards(const std::vector<int>& cards) {
        for (int card : cards) add(card);
    }

    int size() const { return total; }
    bool empty() const { return total == 0; }
    int count(int card) const { return counts[card]; }

    void add(int card, int copies = 1) {
        counts[card] = static_cast<std::uint8_t>(counts[card] + copies);
        total += copies;
    }
    void remove(int card, int copies = 1) { add(card, -copies); }

    // Return the card that would be at this index if the cards were sorted.
    int at(int index) const {
        int card = 0;
        while (index >= counts[card]) index -= counts[card++];
        return card;
    }

private:
    std::uint8_t counts[101] = {};
    int total = 0;
};

// This class decides which card of the pile a player gets, at a draw and in a deal.
struct Chance {
    virtual int pick(const Cards& pile, int player) = 0;
    virtual ~Chance() = default;
};

// This class draws fairly from a seed. Unlike <random>, it compiles quickly and gives the same numbers everywhere.
class Random final : public Chance {
public:
    explicit Random(std::uint64_t seed) : state(seed) {}

    // Return a number from 0 to limit - 1, by the SplitMix64 method.
    int below(int limit) {
        std::uint64_t bits = state += 0x9e3779b97f4a7c15;
        bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
        return static_cast<int>((bits >> 32) * static_cast<std::uint64_t>(limit) >> 32);
    }

    int pick(const Cards& pile, int) override { return pile.at(below(pile.size())); }

private:
    std::uint64_t state;
};

}  // namespace kit
