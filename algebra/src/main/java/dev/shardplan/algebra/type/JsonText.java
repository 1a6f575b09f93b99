package dev.shardplan.algebra.type;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.shardplan.algebra.EvaluationException;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The type json, whose values keep their spacing and their repeated keys: its text and its parts.
 */
public final class JsonText {
  private static final JsonFactory PARSERS = new JsonFactory();
  private static final Pattern INDEX = Pattern.compile("\\s*[+-]?\\d{1,18}");

  /** An item of an array, which has no key, or a member of an object, as it is written. */
  private record Part(@Nullable String key, String text) {}

  private JsonText() {}

  /** The value of a text that is known to be JSON. */
  public static Object of(String text) {
    return Type.JSON.fromText(text);
  }

  static Object checked(String text) {
    try (JsonParser parser = PARSERS.createParser(text)) {
      if (parser.nextToken() != null && parser.skipChildren().nextToken() == null) {
        return of(text);
      }
    } catch (IOException e) {
      throw invalid(text);
    }
    throw invalid(text);
  }

  private static EvaluationException invalid(String text) {
    return new EvaluationException("\"" + Values.shortened(text) + "\" is not valid JSON");
  }

  /** Any value as PostgreSQL's {@code to_json} writes it. */
  public static String write(@Nullable Object value, Type type) {
    if (value == null
        || value instanceof Boolean
        || value instanceof Jsonb
        || type.equals(Type.JSON)
        || (value instanceof OpaqueValue other && other.typeName().equals(Type.JSON.name()))) {
      return String.valueOf(value);
    }
    if (value instanceof List<?> items) {
      StringJoiner text = new StringJoiner(",", "[", "]");
      items.forEach(item -> text.add(write(item, NestedOperators.partType(type, 0))));
      return text.toString();
    }
    StringJoiner members = new StringJoiner(",", "{", "}");
    if (value instanceof Struct struct) {
      for (int i = 0; i < struct.values().size(); i++) {
        String name = type.isNested() ? type.fields().get(i).name() : "f" + (i + 1);
        members.add(
            quote(name) + ":" + write(struct.values().get(i), NestedOperators.partType(type, i)));
      }
    } else if (value instanceof Map<?, ?> entries) {
      entries.forEach(
          (key, item) ->
              members.add(
                  key(key, NestedOperators.partType(type, 0))
                      + ":"
                      + write(item, NestedOperators.partType(type, 1))));
    } else {
      boolean isNumber =
          value instanceof Number number
              && (!NumberOperators.isFloatingPoint(number)
                  || Double.isFinite(number.doubleValue()));
      return isNumber ? type.toText(value) : key(value, type);
    }
    return members.toString();
  }

  /** A scalar as the key of an object: a string, whatever its type. */
  public static String key(@Nullable Object value, Type type) {
    if (value == null || type.isNested() || type.equals(Type.JSONB) || type.equals(Type.JSON)) {
      throw new EvaluationException(
          "the key of a JSON object cannot be " + (value == null ? "NULL" : type));
    }
    String text = type.toText(value);
    if (value instanceof Instant) {
      text = text.replaceFirst("(?<=:\\d\\d|\\.\\d{1,6})([+-]\\d\\d)( BC)?$", "$1:00$2");
    }
    return quote(
        value instanceof Instant || value instanceof LocalDateTime
            ? text.replaceFirst(" ", "T")
            : text);
  }

  private static String quote(String text) {
    try {
      return Jsonb.quote(text);
    } catch (IllegalArgumentException e) {
      throw new EvaluationException("JSON cannot hold half a character");
    }
  }

  public static String typeOf(String json) {
    return switch (json.strip().charAt(0)) {
      case '{' -> "object";
      case '[' -> "array";
      case '"' -> "string";
      case 't', 'f' -> "boolean";
      case 'n' -> "null";
      default -> "number";
    };
  }

  public static long arrayLength(String json) {
    if (!typeOf(json).equals("array")) {
      throw new EvaluationException("cannot get the array length of a json " + typeOf(json));
    }
    return parts(json).size();
  }

  /** The texts of an array's items. */
  public static List<String> elements(String json) {
    return mapAll(partsOf("array", json), Part::text);
  }

  /** The keys of an object, each with the text of its value. */
  public static List<Map.Entry<String, String>> members(String json) {
    return mapAll(partsOf("object", json), part -> Map.entry(requireNonNull(part.key), part.text));
  }

  private static List<Part> partsOf(String type, String json) {
    if (!typeOf(json).equals(type)) {
      throw new EvaluationException(
          "expected a json " + type + ", but found a json " + typeOf(json));
    }
    return parts(json);
  }

  /** The last member of a key, or the item of an index. */
  public static @Nullable String get(String json, Object step) {
    if (!typeOf(json).equals(step instanceof Long ? "array" : "object")) {
      return null;
    }
    List<Part> parts = parts(json);
    long index =
        step instanceof Long number
            ? (number < 0 ? number + parts.size() : number)
            : parts.stream().map(Part::key).toList().lastIndexOf(step);
    return index >= 0 && index < parts.size() ? parts.get((int) index).text : null;
  }

  /** What lies at the end of a path of keys and indexes, each a text. */
  public static @Nullable String at(String json, List<? extends @Nullable Object> path) {
    String part = json.strip();
    for (Object step : path) {
      if (part == null || step == null) {
        return null;
      }
      Long index = typeOf(part).equals("array") ? index((String) step) : null;
      part = get(part, index == null ? step : index);
    }
    return part;
  }

  static @Nullable Long index(String step) {
    Long index = INDEX.matcher(step).matches() ? Long.valueOf(step.strip()) : null;
    return index != null && index == index.intValue() ? index : null;
  }

  /** A string without its quotes, NULL for JSON's null, and else the text as it is. */
  public static @Nullable String asText(@Nullable String json) {
    if (json == null || json.equals("null")) {
      return null;
    }
    return json.startsWith("\"") ? JsonbOperations.asText((Jsonb) Type.JSONB.fromText(json)) : json;
  }

  private static List<Part> parts(String json) {
    List<Part> parts = new ArrayList<>();
    try (JsonParser parser = PARSERS.createParser(json.toCharArray())) {
      parser.nextToken();
      for (JsonToken token = parser.nextValue(); !token.isStructEnd(); token = parser.nextValue()) {
        String key = parser.currentName();
        int start = (int) parser.currentTokenLocation().getCharOffset();
        parser.skipChildren().finishToken();
        parts.add(
            new Part(key, json.substring(start, (int) parser.currentLocation().getCharOffset())));
      }
    } catch (IOException e) {
      throw invalid(json);
    }
    return parts;
  }
}
