import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

final class Strategy {
    static int choose(KitAdapter.Turn turn) {
        Json view = turn.view();
        new PrintStream(System.err, true, StandardCharsets.UTF_8).println(
                view.get("text").text() + "|" + view.get("share").number() + "|" + view.get("debt").integer() + "|"
                        + turn.rules().get("size").integer() + "|" + turn.timeMs());
        return turn.legal().size() - 1;
    }
}
