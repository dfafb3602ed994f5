import java.util.List;

/** The league's rules. */
record Rules(
        Deck deck,
        int handSize,
        int jokerMax,
        boolean mustBeat,
        String trick, // "one_lap" or "until_all_pass".
        String returnedCards, // "shuffled" or "bottom".
        String orphanLead, // "first_position" or "last_position".
        Board board,
        int maxTricks,
        int maxRounds) {

    record Deck(int values, int copies, int jokers) {
        static Deck from(Json json) {
            return new Deck(json.get("values").integer(), json.get("copies").integer(), json.get("jokers").integer());
        }
    }

    record Board(int star, List<Square> squares) {
        static Board from(Json json) {
            return new Board(json.get("star").integer(), json.get("squares").list(Square::from));
        }
    }

    /** {@code to} is where a green or purple square leads, and -1 for the others. */
    record Square(int square, String effect, int to) {
        static Square from(Json json) {
            return new Square(json.get("square").integer(), json.get("effect").text(), json.get("to").integerOr(-1));
        }
    }

    static Rules from(Json json) {
        return new Rules(
                Deck.from(json.get("deck")),
                json.get("hand_size").integer(),
                json.get("joker_max").integer(),
                json.get("must_beat").bool(),
                json.get("trick").text(),
                json.get("returned_cards").text(),
                json.get("orphan_lead").text(),
                Board.from(json.get("board")),
                json.get("max_tricks").integer(),
                json.get("max_rounds").integer());
    }
}
