#nullable enable

using System.Collections.Generic;

/// <summary>Your bot's decisions.</summary>
static class Strategy
{
    /// <summary>Return one of <c>legal</c>. Plays come first, lowest value first; then pass; then draw.</summary>
    public static Action Choose(View view, List<Action> legal)
    {
        Action best = legal[0];
        foreach (Action action in legal)
        {
            if (Appeal(view, action) > Appeal(view, best))
            {
                best = action;
            }
        }
        return best;
    }

    /// <summary>Swap with whoever is furthest ahead, and shed as many cards as possible.</summary>
    static int Appeal(View view, Action action) =>
        action.Type == "swap" ? view.Tokens[action.Target] : action.Cards.Count;
}
