#nullable enable

/// <summary>Your bot's decisions.</summary>
static class Strategy
{
    /// <summary>
    /// Return an index into turn.Legal. Read the view with turn.View.GetProperty("KEY").GetInt32() or .GetString().
    /// </summary>
    public static int Choose(Turn turn)
    {
        return turn.Random.Next(turn.Legal.Count);
    }
}
