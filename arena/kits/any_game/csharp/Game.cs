#nullable enable

using System;
using System.Collections.Generic;
using System.Text.Json;

/// <summary>A turn holds all that you can see, as JSON. The README shows a real one.</summary>
sealed record Turn(
    JsonElement View, // What you can see now.
    List<JsonElement> Legal, // Your actions.
    List<JsonElement> Events, // What you saw happen since your last turn.
    JsonElement Rules,
    int TimeMs, // The time allowed for this move.
    int BankMs, // The extra time left in this game, for moves that take longer.
    Random Random); // It is seeded for each game, so that a game can be repeated.
