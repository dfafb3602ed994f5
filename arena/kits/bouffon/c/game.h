/* These types describe what a player can see. Players are numbered from 0, and cards are sorted.
 * A list `Ints hand` runs from hand.at[0] to hand.at[hand.count - 1]. Only the rules stay valid after the turn. */
#ifndef GAME_H
#define GAME_H

#include "json.h"

enum { JOKER = 0 };

typedef struct {
    int square;
    const char *effect;
    int to; /* Where a green or purple square leads, or -1. */
} Square;

typedef struct {
    struct { int values, copies, jokers; } deck;
    int hand_size;
    int joker_max;
    bool must_beat;
    const char *trick;          /* "one_lap" or "until_all_pass". */
    const char *returned_cards; /* "shuffled" or "bottom". */
    const char *orphan_lead;    /* "first_position" or "last_position". */
    struct { int star, square_count; Square *squares; } board;
    int max_tricks;
    int max_rounds;
} Rules;

typedef struct {
    int player, size, value;
} Top;

typedef struct {
    int number;
    int leader;
    Ints cards;    /* The cards played in this trick so far. */
    Ints to_act;   /* The players who act after you, if all of them pass. */
    Ints sequence; /* The cards in the order played, under `returned_cards: bottom`. */
} Trick;

typedef struct {
    Ints to_move, triggered, crossed, next_order;
} Moves;

typedef enum { CARDS, BOARD } Phase;

typedef struct {
    int you;
    Phase phase; /* BOARD when you must choose a swap. */
    int round;
    Ints hand;
    Ints hand_sizes; /* The number of cards in each player's hand. */
    int pile;
    bool drawn;    /* Whether you have just drawn. */
    Top top;       /* The play to beat. Its size is 0 if there is none. */
    Trick trick;   /* Empty at a swap. */
    Ints order;    /* The players by position. The last is the Bouffon. */
    Ints finished; /* The players who have a macaron, in the order of their macarons. */
    Ints tokens;   /* Each player's square. */
    Moves moves;   /* Empty except at a swap. */
    const Rules *rules;
    const Json *events; /* What you saw happen since your last turn. */
    int time_ms;        /* The time allowed for this move. */
    int bank_ms;        /* The extra time left in this game, for moves that take longer. */
    int seed;           /* The seed of rand(). It stays the same all game. */
} View;

typedef enum { PLAY, PASS, DRAW, SWAP, OTHER } ActionType;

typedef struct {
    ActionType type;
    Ints cards; /* Empty unless it is a play. */
    int value;  /* The value that the cards count as. */
    int jokers; /* How many of the cards are jokers. */
    int target; /* The other player in a swap, or -1. */
} Action;

int choose(const View *view, const Action *legal, int legal_count);

#endif
