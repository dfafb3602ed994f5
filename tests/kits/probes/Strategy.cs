#nullable enable

using System;
using System.Collections.Generic;

/// <summary>Prints every field that the kit parsed, in the order of `expected_words` in test_kits.py.</summary>
static class Strategy
{
    public static Action Choose(View view, List<Action> legal)
    {
        Rules rules = view.Rules;
        Say(view.You, view.Phase, view.Round, view.Hand, view.HandSizes, view.Pile, view.Drawn);
        if (view.Top is Top top) Say("top", top.Player, top.Size, top.Value);
        if (view.Trick is Trick trick) Say("trick", trick.Number, trick.Leader, trick.Cards, trick.ToAct, trick.Sequence);
        Say(view.Order, view.Finished, view.Tokens);
        if (view.Moves is Moves moves) Say("moves", moves.ToMove, moves.Triggered, moves.Crossed, moves.NextOrder);
        Say(rules.Deck.Values, rules.Deck.Copies, rules.Deck.Jokers, rules.HandSize, rules.JokerMax);
        Say(rules.MustBeat, rules.Trick, rules.ReturnedCards, rules.OrphanLead, rules.MaxTricks);
        Say(rules.MaxRounds, rules.Board.Star);
        foreach (Square square in rules.Board.Squares) Say(square.Number, square.Effect, square.To < 0 ? "" : square.To);
        Say(view.TimeMs, view.BankMs);
        foreach (var happened in view.Events) Say(happened.Text("type"));
        foreach (Action action in legal)
        {
            Say(action.Type);
            if (action.Type == "play") Say(action.Cards, action.Value, action.Jokers);
            if (action.Type == "swap") Say(action.Target);
        }
        Console.Error.WriteLine(view.Seed);
        return legal[^1];
    }

    static void Say(params object[] words)
    {
        foreach (object word in words)
        {
            Console.Error.Write(word is List<int> list ? $"[{string.Join(' ', list)}] " : $"{word} ");
        }
    }
}
