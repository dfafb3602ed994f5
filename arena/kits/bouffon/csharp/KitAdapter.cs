#nullable enable

using System;
using System.Collections.Generic;
using System.Text.Json;

/// <summary>Each game has an adapter, which turns the referee's JSON into a View, and calls your strategy.</summary>
sealed class KitAdapter(int seed)
{
    static Rules? rules;

    public static void SetRules(JsonElement json)
    {
        rules = Rules.From(json);
        WarmUp();
    }

    public int Decide(JsonElement turn) => Decide(turn, Strategy.Choose);

    int Decide(JsonElement turn, Func<View, List<Action>, Action> choose)
    {
        List<Action> legal = turn.List("legal", Action.From);
        return legal.IndexOf(choose(View.From(turn, rules!, seed), new List<Action>(legal)));
    }

    /// <summary>.NET compiles code when it first runs. Run it now, so that the first move is not slow.</summary>
    static void WarmUp()
    {
        JsonElement turn = Json.Parse("""
            {"id": 0, "time_ms": 0, "events": [{}], "legal": [{"type": "play", "cards": [1]}, {"type": "pass"}],
             "view": {"you": 0, "phase": "cards", "round": 0, "pile": 0, "drawn": false, "moves": {},
                      "top": {"player": 0, "size": 1, "value": 1}, "trick": {"number": 0, "leader": 0}}}
            """);
        new KitAdapter(0).Decide(turn, (_, legal) => legal[1]);
    }
}
