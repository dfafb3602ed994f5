using System;
using System.Text;

static class Strategy
{
    public static int Choose(Turn turn)
    {
        var view = turn.View;
        string line = $"{view.GetProperty("text").GetString()}|{view.GetProperty("share").GetDouble()}|"
            + $"{view.GetProperty("debt").GetInt32()}|{turn.Rules.GetProperty("size").GetInt32()}|{turn.TimeMs}\n";
        Console.OpenStandardError().Write(Encoding.UTF8.GetBytes(line));
        return turn.Legal.Count - 1;
    }
}
