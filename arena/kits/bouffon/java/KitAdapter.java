import java.util.ArrayList;
import java.util.List;

/** Each game has an adapter, which turns the referee's JSON into a View, and calls your strategy. */
final class KitAdapter {
    private static Rules rules;
    private final int seed;

    KitAdapter(int seed) {
        this.seed = seed;
    }

    static void setRules(Json json) {
        rules = Rules.from(json);
        warmUp();
    }

    int decide(Json turn) {
        List<Action> legal = turn.get("legal").list(Action::from);
        return legal.indexOf(Strategy.choose(View.from(turn, rules, seed), new ArrayList<>(legal)));
    }

    /** Java is slow the first time that it runs any code. Run the code now, so that the first move is not slow. */
    private static void warmUp() {
        Json turn = Json.parse("""
                {"time_ms": 0, "legal": [{"type": "pass"}, {"type": "draw"}], \
                "view": {"you": 0, "round": 0, "pile": 0, "drawn": false}}""");
        List<Action> legal = turn.get("legal").list(Action::from);
        View.from(turn, rules, legal.indexOf(legal.get(1)));
    }
}
