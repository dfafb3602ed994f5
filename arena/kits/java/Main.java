import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** This file talks to the referee, with one JSON message on each line. Your ideas go in Strategy.java. */
public final class Main {
    // "reusable" tells arena that earlier games do not change how this bot plays, so one process can play many tables.
    // If the bot also remembers nothing between turns, add \"parallel\":32: `arena compare` is then faster.
    private static final String READY = "{\"ready\":true,\"reusable\":true}";

    public static void main(String[] args) throws IOException {
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        Rules rules = null;
        Map<Integer, Integer> seeds = new HashMap<>(); // Each game number has its own seed.
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            Json message = Json.parse(line);
            switch (message.get("type").text()) {
                case "hello" -> {
                    rules = Rules.from(message.get("rules"));
                    warmUp(rules);
                    send(READY);
                }
                case "game_start" -> seeds.put(game(message), message.get("seed").integer());
                case "game_end" -> seeds.remove(game(message));
                case "turn" -> {
                    int seed = seeds.getOrDefault(game(message), 0);
                    List<Action> legal = message.get("legal").list(Action::from);
                    Action choice = Strategy.choose(View.from(message, rules, seed), new ArrayList<>(legal));
                    send(reply(message.get("id").integer(), legal.indexOf(choice)));
                }
                default -> { }
            }
        }
    }

    private static int game(Json message) {
        return message.get("game").integerOr(0);
    }

    private static String reply(int id, int action) {
        return "{\"id\":" + id + ",\"action\":" + action + "}";
    }

    /** Java is slow the first time that it runs any code. Run the code now, so that the first move is not slow. */
    private static void warmUp(Rules rules) {
        Json turn = Json.parse("""
                {"time_ms": 0, "legal": [{"type": "pass"}, {"type": "draw"}], \
                "view": {"you": 0, "round": 0, "pile": 0, "drawn": false}}""");
        List<Action> legal = turn.get("legal").list(Action::from);
        reply(View.from(turn, rules, 0).you(), legal.indexOf(legal.get(1)));
    }

    private static void send(String reply) {
        System.out.println(reply);
        System.out.flush();
    }
}
