import java.util.List;

/** Your bot's decisions. */
final class Strategy {
    /** Return one of {@code legal}. Plays come first, lowest value first; then pass; then draw. */
    static Action choose(View view, List<Action> legal) {
        Action best = legal.get(0);
        for (Action action : legal) {
            if (appeal(view, action) > appeal(view, best)) {
                best = action;
            }
        }
        return best;
    }

    /** Swap with whoever is furthest ahead, and shed as many cards as possible. */
    private static int appeal(View view, Action action) {
        return action.type().equals("swap") ? view.tokens().get(action.target()) : action.cards().size();
    }
}
