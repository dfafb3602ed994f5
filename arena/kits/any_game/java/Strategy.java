/** Your bot's decisions. */
final class Strategy {
    /** Return an index into turn.legal(). Read the view with turn.view().get("KEY").integer() or .text(). */
    static int choose(KitAdapter.Turn turn) {
        return turn.random().nextInt(turn.legal().size());
    }
}
