import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** This small JSON parser reads only the referee's messages, which are always valid. A missing key reads as null. */
record Json(Object value) {
    static Json parse(String text) {
        return new Parser(text).value();
    }

    Json get(String key) {
        return value instanceof Map<?, ?> fields && fields.get(key) instanceof Json field ? field : new Json(null);
    }

    String text() {
        return (String) value;
    }

    boolean bool() {
        return (Boolean) value;
    }

    int integer() {
        return ((Double) value).intValue();
    }

    double number() {
        return (Double) value;
    }

    int integerOr(int otherwise) {
        return value == null ? otherwise : integer();
    }

    List<Integer> integers() {
        return list(Json::integer);
    }

    List<Json> items() {
        return list(item -> item);
    }

    <T> List<T> list(Function<Json, T> read) {
        List<T> result = new ArrayList<>();
        if (value instanceof List<?> items) {
            for (Object item : items) {
                result.add(read.apply((Json) item));
            }
        }
        return result;
    }

    <T> T orNull(Function<Json, T> read) {
        return value == null ? null : read.apply(this);
    }

    @Override
    public String toString() {
        return String.valueOf(value);
    }

    /** Parse in one loop with no recursion, because the JVM compiles that several times sooner. */
    private static final class Parser {
        private final char[] text;
        private int at;

        Parser(String text) {
            this.text = text.toCharArray();
        }

        Json value() {
            List<Json> values = new ArrayList<>(); // The keys and values of every unfinished array and object.
            Deque<Integer> starts = new ArrayDeque<>();
            do {
                char next = text[at++];
                switch (next) {
                    case ' ', '\t', '\r', ',', ':' -> { } // In valid JSON, all of these can be skipped like spaces.
                    case '{', '[' -> starts.push(values.size());
                    case '}', ']' -> close(values, starts.pop(), next == '}');
                    default -> values.add(new Json(next == '"' ? string() : literal()));
                }
            } while (values.isEmpty() || !starts.isEmpty());
            return values.get(0);
        }

        private static void close(List<Json> values, int start, boolean isObject) {
            List<Json> inside = values.subList(start, values.size());
            Json whole = new Json(isObject ? fields(inside) : new ArrayList<>(inside));
            inside.clear();
            values.add(whole);
        }

        private static Map<String, Json> fields(List<Json> inside) {
            Map<String, Json> fields = new LinkedHashMap<>();
            for (int i = 0; i < inside.size(); i += 2) {
                fields.put(inside.get(i).text(), inside.get(i + 1));
            }
            return fields;
        }

        private String string() {
            StringBuilder result = new StringBuilder();
            for (char next = text[at++]; next != '"'; next = text[at++]) {
                result.append(next == '\\' ? escaped() : next);
            }
            return result.toString();
        }

        private char escaped() {
            char letter = text[at++];
            if (letter == 'u') {
                at += 4;
                return (char) Integer.parseInt(new String(text, at - 4, 4), 16);
            }
            int index = "bfnrt".indexOf(letter);
            return index < 0 ? letter : "\b\f\n\r\t".charAt(index);
        }

        private Object literal() {
            int start = --at;
            double whole = 0;
            while (text[at] >= '0' && text[at] <= '9') {
                whole = 10 * whole + (text[at++] - '0');
            }
            if (text[at] == ',' || text[at] == ']' || text[at] == '}') {
                return whole;
            }
            while (" \t\r,]}".indexOf(text[at]) < 0) {
                at++;
            }
            return switch (text[start]) {
                case 'n' -> null;
                case 't', 'f' -> text[start] == 't';
                default -> Double.valueOf(new String(text, start, at - start));
            };
        }
    }
}
