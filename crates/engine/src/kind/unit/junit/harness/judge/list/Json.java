package judge.list;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Map;
import java.util.stream.Collectors;

/** Writes the answer for the judge, from maps, collections, strings, numbers and booleans. */
final class Json {
    private Json() {}

    static void answer(Object value) throws IOException {
        Files.writeString(Path.of("judge-answer"), of(value));
    }

    private static String of(Object value) {
        if (value instanceof Map) {
            return ((Map<?, ?>) value).entrySet().stream()
                .map(entry -> of(entry.getKey()) + ":" + of(entry.getValue())).collect(Collectors.joining(",", "{", "}"));
        }
        if (value instanceof Collection) {
            return ((Collection<?>) value).stream().map(Json::of).collect(Collectors.joining(",", "[", "]"));
        }
        if (value instanceof String) {
            return ((String) value).codePoints().mapToObj(Json::escaped).collect(Collectors.joining("", "\"", "\""));
        }
        return value.toString();
    }

    private static String escaped(int character) {
        if (character < ' ' || character == '"' || character == '\\') {
            return String.format("\\u%04x", character);
        }
        return Character.getType(character) == Character.SURROGATE ? "?" : Character.toString(character);
    }
}
