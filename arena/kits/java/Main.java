import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Speaks the protocol: one JSON message a line. Your ideas go in Strategy.java. */
public final class Main {
    public static void main(String[] args) throws IOException {
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        Rules rules = null;
        int seed = 0;
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            Json message = Json.parse(line);
            switch (message.get("type").text()) {
                case "hello" -> {
                    rules = Rules.from(message.get("rules"));
                    send("{\"ready\":true}");
                }
                case "game_start" -> seed = message.get("seed").integer();
                case "turn" -> {
                    List<Action> legal = message.get("legal").list(Action::from);
                    Action choice = Strategy.choose(View.from(message, rules, seed), new ArrayList<>(legal));
                    send("{\"id\":" + message.get("id").integer() + ",\"action\":" + legal.indexOf(choice) + "}");
                }
                default -> { }
            }
        }
    }

    private static void send(String reply) {
        System.out.println(reply);
        System.out.flush();
    }
}
