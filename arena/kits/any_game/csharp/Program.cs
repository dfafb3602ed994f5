#nullable enable

using System;
using System.Collections.Generic;
using System.IO;
using System.Text.Json;

/// <summary>This file talks to the referee, with one JSON message on each line. Your ideas go in Strategy.cs.</summary>
static class Program
{
    const string GameName = "$game";

    // "reusable" tells arena that earlier games do not change how this bot plays, so one process can play many tables.
    // If the bot also remembers nothing between turns, add "parallel":32: `arena compare` is then faster.
    const string Ready = """{"ready":true,"reusable":true}""";

    static int Main()
    {
        using var input = new StreamReader(Console.OpenStandardInput());
        var games = new Dictionary<int, KitAdapter>(); // Without "parallel" there is only one game, whose number is 0.
        while (input.ReadLine() is string line)
        {
            JsonElement message = Parse(line);
            switch (message.GetProperty("type").GetString())
            {
                case "hello":
                    string? game = message.GetProperty("game").GetString();
                    if (game != GameName)
                    {
                        Console.Error.WriteLine($"This bot plays {GameName}, but it was asked to play {game}.");
                        return 1;
                    }
                    KitAdapter.SetRules(message.GetProperty("rules"));
                    Reply(Parse("""{"id": 0}"""), 0); // Running this now keeps the first move from being slow.
                    Console.WriteLine(Ready);
                    break;
                case "game_start":
                    games[GameNumber(message)] = new KitAdapter(message.GetProperty("seed").GetInt32());
                    break;
                case "game_end":
                    games.Remove(GameNumber(message));
                    break;
                case "turn":
                    Console.WriteLine(Reply(message, games[GameNumber(message)].Decide(message)));
                    break;
            }
        }
        return 0;
    }

    static JsonElement Parse(string line)
    {
        using var document = JsonDocument.Parse(line);
        return document.RootElement.Clone(); // The copy lets you keep events from turn to turn.
    }

    static int GameNumber(JsonElement message) =>
        message.TryGetProperty("game", out JsonElement number) ? number.GetInt32() : 0;

    static string Reply(JsonElement turn, int choice) =>
        $$"""{"id":{{turn.GetProperty("id").GetInt32()}},"action":{{choice}}}""";
}
