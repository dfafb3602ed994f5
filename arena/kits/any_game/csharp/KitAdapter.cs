#nullable enable

using System;
using System.Collections.Generic;
using System.Text.Json;

/// <summary>Each game has an adapter, which turns the referee's JSON into a Turn, and calls your strategy.</summary>
sealed class KitAdapter(int seed)
{
    static JsonElement rules;
    readonly Random random = new(seed);

    public static void SetRules(JsonElement json)
    {
        rules = json;
        // .NET compiles code when it first runs. Run it now, so that the first move is not slow.
        using var turn = JsonDocument.Parse(
            """{"view": {}, "legal": [{}], "events": [], "time_ms": 0, "bank_ms": 0}""");
        new KitAdapter(0).Read(turn.RootElement);
    }

    public int Decide(JsonElement message) => Strategy.Choose(Read(message));

    Turn Read(JsonElement message) => new(
        message.GetProperty("view"),
        new List<JsonElement>(message.GetProperty("legal").EnumerateArray()),
        new List<JsonElement>(message.GetProperty("events").EnumerateArray()),
        rules,
        message.GetProperty("time_ms").GetInt32(),
        message.GetProperty("bank_ms").GetInt32(),
        random);
}
