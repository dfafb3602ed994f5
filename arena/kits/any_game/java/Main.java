import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/** This file talks to the referee, with one JSON message on each line. Your ideas go in Strategy.java. */
public final class Main {
    private static final String GAME_NAME = "$game";

    // "reusable" tells arena that earlier games do not change how this bot plays, so one process can play many tables.
    // If the bot also remembers nothing between turns, add \"parallel\":32: `arena compare` is then faster.
    private static final String READY = "{\"ready\":true,\"reusable\":true}";

    public static void main(String[] args) throws IOException {
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        Map<Integer, KitAdapter> games = new HashMap<>(); // Without "parallel" there is only one game, whose number is 0.
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            Json message = Json.parse(line);
            switch (message.get("type").text()) {
                case "hello" -> {
                    requireOwnGame(message.get("game").text());
                    KitAdapter.setRules(message.get("rules"));
                    reply(0, 0); // Running this now keeps the first move from being slow.
                    send(READY);
                }
                case "game_start" -> games.put(game(message), new KitAdapter(message.get("seed").integer()));
                case "game_end" -> games.remove(game(message));
                case "turn" -> send(reply(message.get("id").integer(), games.get(game(message)).decide(message)));
                default -> { }
            }
        }
    }

    private static void requireOwnGame(String game) {
        if (!game.equals(GAME_NAME)) {
            System.err.println("This bot plays " + GAME_NAME + ", but it was asked to play " + game + ".");
            System.exit(1);
        }
    }

    private static int game(Json message) {
        return message.get("game").integerOr(0);
    }

    private static String reply(int id, int action) {
        return "{\"id\":" + id + ",\"action\":" + action + "}";
    }

    private static void send(String reply) {
        System.out.println(reply);
        System.out.flush();
    }
}
