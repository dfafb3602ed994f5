import java.util.Collections;
import java.util.List;

/** An action is one thing that you may do. */
record Action(
        String type, // "play", "pass", "draw" or "swap".
        List<Integer> cards, // Empty unless it is a play.
        int value, // The value that the cards count as.
        int target) { // The other player in a swap, or -1.

    static final int JOKER = 0;

    int jokers() {
        return Collections.frequency(cards, JOKER);
    }

    static Action from(Json json) {
        return new Action(json.get("type").text(), json.get("cards").integers(), json.get("value").integerOr(0),
                json.get("with").integerOr(-1));
    }
}
