#nullable enable

using System;
using System.Collections.Generic;
using System.IO;
using System.Text.Json;

/// <summary>This file talks to the referee, with one JSON message on each line. Your ideas go in Strategy.cs.</summary>
static class Program
{
    // "reusable" tells arena that earlier games do not change how this bot plays, so one process can play many tables.
    // If the bot also remembers nothing between turns, add "parallel":32: `arena compare` is then faster.
    const string Ready = """{"ready":true,"reusable":true}""";

    static void Main()
    {
        using var input = new StreamReader(Console.OpenStandardInput());
        Rules? rules = null;
        var seeds = new Dictionary<int, int>(); // Each game number has its own seed.
        while (input.ReadLine() is string line)
        {
            JsonElement message = Json.Parse(line);
            switch (message.Text("type"))
            {
                case "hello":
                    rules = Rules.From(message.GetProperty("rules"));
                    WarmUp(rules);
                    Console.WriteLine(Ready);
                    break;
                case "game_start":
                    seeds[message.IntegerOr("game", 0)] = message.Integer("seed");
                    break;
                case "game_end":
                    seeds.Remove(message.IntegerOr("game", 0));
                    break;
                case "turn":
                    int seed = seeds.GetValueOrDefault(message.IntegerOr("game", 0));
                    Console.WriteLine(Reply(message, rules!, seed, Strategy.Choose));
                    break;
            }
        }
    }

    static string Reply(JsonElement turn, Rules rules, int seed, Func<View, List<Action>, Action> choose)
    {
        List<Action> legal = turn.List("legal", Action.From);
        Action choice = choose(View.From(turn, rules, seed), new List<Action>(legal));
        return $$"""{"id":{{turn.Integer("id")}},"action":{{legal.IndexOf(choice)}}}""";
    }

    /// <summary>.NET compiles code when it first runs. Run it now, so that the first move is not slow.</summary>
    static void WarmUp(Rules rules)
    {
        JsonElement turn = Json.Parse("""
            {"id": 0, "time_ms": 0, "events": [{}], "legal": [{"type": "play", "cards": [1]}, {"type": "pass"}],
             "view": {"you": 0, "phase": "cards", "round": 0, "pile": 0, "drawn": false, "moves": {},
                      "top": {"player": 0, "size": 1, "value": 1}, "trick": {"number": 0, "leader": 0}}}
            """);
        Reply(turn, rules, 0, (_, legal) => legal[1]);
    }
}
