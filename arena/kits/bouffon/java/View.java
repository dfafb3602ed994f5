import java.util.List;

/** A view is what you can see. Players are numbered from 0, and cards are sorted. */
record View(
        int you,
        String phase, // "cards", or "board" when you must choose a swap.
        int round,
        List<Integer> hand,
        List<Integer> handSizes, // The number of cards in each player's hand.
        int pile,
        boolean drawn, // Whether you have just drawn.
        Top top, // The play to beat. Null if you lead.
        Trick trick, // Null at a swap.
        List<Integer> order, // The players by position. The last is the Bouffon.
        List<Integer> finished, // The players who have a macaron, in the order of their macarons.
        List<Integer> tokens, // Each player's square.
        Moves moves, // Null except at a swap.
        Rules rules,
        List<Json> events, // What you saw happen since your last turn.
        int timeMs, // The time allowed for this move.
        int bankMs, // The extra time left in this game, for moves that take longer.
        int seed) { // A seed for your own random numbers. It stays the same all game.

    record Top(int player, int size, int value) {
        static Top from(Json json) {
            return new Top(json.get("player").integer(), json.get("size").integer(), json.get("value").integer());
        }
    }

    record Trick(
            int number,
            int leader,
            List<Integer> cards, // The cards played in this trick so far.
            List<Integer> toAct, // The players who act after you, if all of them pass.
            List<Integer> sequence) { // The cards in the order played, under `returned_cards: bottom`.

        static Trick from(Json json) {
            return new Trick(json.get("number").integer(), json.get("leader").integer(), json.get("cards").integers(),
                    json.get("to_act").integers(), json.get("sequence").integers());
        }
    }

    record Moves(List<Integer> toMove, List<Integer> triggered, List<Integer> crossed, List<Integer> nextOrder) {
        static Moves from(Json json) {
            return new Moves(json.get("to_move").integers(), json.get("triggered").integers(),
                    json.get("crossed").integers(), json.get("next_order").integers());
        }
    }

    static View from(Json turn, Rules rules, int seed) {
        Json json = turn.get("view");
        return new View(
                json.get("you").integer(),
                json.get("phase").text(),
                json.get("round").integer(),
                json.get("hand").integers(),
                json.get("hand_sizes").integers(),
                json.get("pile").integer(),
                json.get("drawn").bool(),
                json.get("top").orNull(Top::from),
                json.get("trick").orNull(Trick::from),
                json.get("order").integers(),
                json.get("finished").integers(),
                json.get("tokens").integers(),
                json.get("moves").orNull(Moves::from),
                rules,
                turn.get("events").list(event -> event),
                turn.get("time_ms").integer(),
                turn.get("bank_ms").integerOr(0),
                seed);
    }
}
