import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Just enough JSON to read the referee, whose messages are always well formed. A missing key reads as null. */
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

    int integerOr(int otherwise) {
        return value == null ? otherwise : integer();
    }

    List<Integer> integers() {
        return list(Json::integer);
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

    private static final class Parser {
        private final String text;
        private int at;

        Parser(String text) {
            this.text = text;
        }

        Json value() {
            return new Json(switch (peek()) {
                case '{' -> object();
                case '[' -> array();
                case '"' -> string();
                default -> literal();
            });
        }

        /** The next character that matters. In well-formed JSON, commas and colons are as good as spaces. */
        private char peek() {
            while (" \t\r,:".indexOf(text.charAt(at)) >= 0) {
                at++;
            }
            return text.charAt(at);
        }

        private Map<String, Json> object() {
            Map<String, Json> fields = new LinkedHashMap<>();
            at++;
            while (peek() != '}') {
                fields.put(string(), value());
            }
            at++;
            return fields;
        }

        private List<Json> array() {
            List<Json> items = new ArrayList<>();
            at++;
            while (peek() != ']') {
                items.add(value());
            }
            at++;
            return items;
        }

        /** Escapes stay as written: the game's words have none. */
        private String string() {
            int start = ++at;
            while (text.charAt(at) != '"') {
                at += text.charAt(at) == '\\' ? 2 : 1;
            }
            return text.substring(start, at++);
        }

        private Object literal() {
            int start = at;
            while (" \t\r,]}".indexOf(text.charAt(at)) < 0) {
                at++;
            }
            String word = text.substring(start, at);
            return switch (word) {
                case "null" -> null;
                case "true", "false" -> Boolean.valueOf(word);
                default -> Double.valueOf(word);
            };
        }
    }
}
