import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** Each game has an adapter, which turns the referee's JSON into a Turn, and calls your strategy. */
final class KitAdapter {
    /** A turn holds all that you can see, as JSON. The README shows a real one, and Json reads it. */
    record Turn(
            Json view, // What you can see now.
            List<Json> legal, // Your actions.
            List<Json> events, // What you saw happen since your last turn.
            Json rules,
            int timeMs, // The time allowed for this move.
            int bankMs, // The extra time left in this game, for moves that take longer.
            RandomGenerator random) { // It is seeded for each game, so that a game can be repeated.
    }

    private static Json rules;
    private final SplittableRandom random;

    KitAdapter(int seed) {
        random = new SplittableRandom(seed);
    }

    static void setRules(Json json) {
        rules = json;
        // Java is slow the first time that it runs any code. Run the code now, so that the first move is not slow.
        new KitAdapter(0).read(Json.parse("{\"legal\": [{}], \"time_ms\": 0}"));
    }

    int decide(Json message) {
        return Strategy.choose(read(message));
    }

    private Turn read(Json message) {
        return new Turn(message.get("view"), message.get("legal").items(), message.get("events").items(), rules,
                message.get("time_ms").integer(), message.get("bank_ms").integerOr(0), random);
    }
}
