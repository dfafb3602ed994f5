#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.Json;

/// <summary>A view is what you can see. Players are numbered from 0, and cards are sorted.</summary>
sealed record View(
    int You,
    string Phase, // "cards", or "board" when you must choose a swap.
    int Round,
    List<int> Hand,
    List<int> HandSizes, // The number of cards in each player's hand.
    int Pile,
    bool Drawn, // Whether you have just drawn.
    Top? Top, // The play to beat. Null if you lead.
    Trick? Trick, // Null at a swap.
    List<int> Order, // The players by position. The last is the Bouffon.
    List<int> Finished, // The players who have a macaron, in the order of their macarons.
    List<int> Tokens, // Each player's square.
    Moves? Moves, // Null except at a swap.
    Rules Rules,
    List<JsonElement> Events, // What you saw happen since your last turn.
    int TimeMs, // The time allowed for this move.
    int BankMs, // The extra time left in this game, for moves that take longer.
    int Seed) // A seed for your own random numbers. It stays the same all game.
{
    public static View From(JsonElement turn, Rules rules, int seed)
    {
        JsonElement json = turn.GetProperty("view");
        return new View(
            json.Integer("you"),
            json.Text("phase"),
            json.Integer("round"),
            json.Integers("hand"),
            json.Integers("hand_sizes"),
            json.Integer("pile"),
            json.Boolean("drawn"),
            json.Find("top") is JsonElement top ? Top.From(top) : null,
            json.Find("trick") is JsonElement trick ? Trick.From(trick) : null,
            json.Integers("order"),
            json.Integers("finished"),
            json.Integers("tokens"),
            json.Find("moves") is JsonElement moves ? Moves.From(moves) : null,
            rules,
            turn.List("events", happened => happened),
            turn.Integer("time_ms"),
            turn.IntegerOr("bank_ms", 0),
            seed);
    }
}

sealed record Top(int Player, int Size, int Value)
{
    public static Top From(JsonElement json) =>
        new(json.Integer("player"), json.Integer("size"), json.Integer("value"));
}

sealed record Trick(
    int Number,
    int Leader,
    List<int> Cards, // The cards played in this trick so far.
    List<int> ToAct, // The players who act after you, if all of them pass.
    List<int> Sequence) // The cards in the order played, under `returned_cards: bottom`.
{
    public static Trick From(JsonElement json) => new(
        json.Integer("number"),
        json.Integer("leader"),
        json.Integers("cards"),
        json.Integers("to_act"),
        json.Integers("sequence"));
}

sealed record Moves(List<int> ToMove, List<int> Triggered, List<int> Crossed, List<int> NextOrder)
{
    public static Moves From(JsonElement json) => new(
        json.Integers("to_move"), json.Integers("triggered"), json.Integers("crossed"), json.Integers("next_order"));
}

/// <summary>An action is one thing that you may do.</summary>
sealed record Action(
    string Type, // "play", "pass", "draw" or "swap".
    List<int> Cards, // Empty unless it is a play.
    int Value, // The value that the cards count as.
    int Target) // The other player in a swap, or -1.
{
    public const int Joker = 0;

    public int Jokers => Cards.Count(card => card == Joker);

    public static Action From(JsonElement json) =>
        new(json.Text("type"), json.Integers("cards"), json.IntegerOr("value", 0), json.IntegerOr("with", -1));
}

/// <summary>The league's rules.</summary>
sealed record Rules(
    Deck Deck,
    int HandSize,
    int JokerMax,
    bool MustBeat,
    string Trick, // "one_lap" or "until_all_pass".
    string ReturnedCards, // "shuffled" or "bottom".
    string OrphanLead, // "first_position" or "last_position".
    Board Board,
    int MaxTricks,
    int MaxRounds)
{
    public static Rules From(JsonElement json) => new(
        Deck.From(json.GetProperty("deck")),
        json.Integer("hand_size"),
        json.Integer("joker_max"),
        json.Boolean("must_beat"),
        json.Text("trick"),
        json.Text("returned_cards"),
        json.Text("orphan_lead"),
        Board.From(json.GetProperty("board")),
        json.Integer("max_tricks"),
        json.Integer("max_rounds"));
}

sealed record Deck(int Values, int Copies, int Jokers)
{
    public static Deck From(JsonElement json) =>
        new(json.Integer("values"), json.Integer("copies"), json.Integer("jokers"));
}

sealed record Board(int Star, List<Square> Squares)
{
    public static Board From(JsonElement json) => new(json.Integer("star"), json.List("squares", Square.From));
}

sealed record Square(
    int Number,
    string Effect,
    int To) // Where a green or purple square leads, and -1 for the others.
{
    public static Square From(JsonElement json) =>
        new(json.Integer("square"), json.Text("effect"), json.IntegerOr("to", -1));
}

/// <summary>These methods read the fields of a message or an event. A missing list reads as an empty one.</summary>
static class Json
{
    public static JsonElement Parse(string text)
    {
        using var document = JsonDocument.Parse(text);
        return document.RootElement.Clone(); // The copy lets you keep events from turn to turn.
    }

    public static JsonElement? Find(this JsonElement json, string key) =>
        json.TryGetProperty(key, out JsonElement value) && value.ValueKind != JsonValueKind.Null ? value : null;

    public static string Text(this JsonElement json, string key) => json.GetProperty(key).GetString() ?? "";

    public static bool Boolean(this JsonElement json, string key) => json.GetProperty(key).GetBoolean();

    public static int Integer(this JsonElement json, string key) => json.GetProperty(key).GetInt32();

    public static int IntegerOr(this JsonElement json, string key, int otherwise) =>
        json.Find(key)?.GetInt32() ?? otherwise;

    public static List<int> Integers(this JsonElement json, string key) => json.List(key, item => item.GetInt32());

    public static List<T> List<T>(this JsonElement json, string key, Func<JsonElement, T> read)
    {
        var items = new List<T>();
        if (json.Find(key) is JsonElement array)
        {
            foreach (JsonElement item in array.EnumerateArray())
            {
                items.Add(read(item));
            }
        }
        return items;
    }
}
