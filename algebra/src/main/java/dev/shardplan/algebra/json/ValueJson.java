package dev.shardplan.algebra.json;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.Struct;
import dev.shardplan.algebra.type.Type;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** SQL values as JSON. Any value can also be read from its text form. */
final class ValueJson {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private ValueJson() {}

  static JsonNode write(@Nullable Object value, Type type) {
    if (value == null) {
      return NODES.nullNode();
    }
    return switch (type.kind()) {
      case ARRAY ->
          Json.<@Nullable Object>array((List<?>) value, item -> write(item, type.element()));
      case STRUCT -> {
        ObjectNode json = Json.object();
        for (Type.Field field : type.fields()) {
          json.set(field.name(), write(((Struct) value).values().get(json.size()), field.type()));
        }
        yield json;
      }
      case MAP -> {
        ObjectNode json = Json.object();
        ((Map<?, ?>) value)
            .forEach(
                (key, item) -> json.set(type.keyType().toText(key), write(item, type.valueType())));
        yield json;
      }
      // A constant may have nanoseconds, which would be read back rounded.
      case TIME, TIMESTAMPTZ -> scalar(type.fromJava(value), type);
      default -> scalar(value, type);
    };
  }

  private static JsonNode scalar(Object value, Type type) {
    if (value instanceof Boolean truth) {
      return NODES.booleanNode(truth);
    }
    if (value instanceof Long whole) {
      return NODES.numberNode(whole);
    }
    if (value instanceof BigDecimal decimal) {
      return NODES.numberNode(decimal);
    }
    // Many readers of JSON drop the sign of zero.
    if (value instanceof Double real && Double.isFinite(real) && !real.equals(-0.0)) {
      return NODES.numberNode(real);
    }
    if (value instanceof Float real && Float.isFinite(real) && !real.equals(-0.0f)) {
      return NODES.numberNode(real);
    }
    return NODES.textNode(type.toText(value));
  }

  static @Nullable Object read(JsonInput json, Type type) {
    JsonNode node = json.node();
    if (node.isNull()) {
      return null;
    }
    if (node.isValueNode()) {
      boolean isWhole =
          type.isInteger() && node.canConvertToLong() && node.canConvertToExactIntegral();
      return fromText(json, isWhole ? Long.toString(node.longValue()) : node.asText(), type);
    }
    Object parts =
        switch (type.kind()) {
          case JSONB -> node;
          case ARRAY -> node.isArray() ? readAll(json.items(), i -> type.element()) : null;
          case STRUCT -> readStruct(json, type);
          case MAP -> readMap(json, type);
          default -> null;
        };
    if (parts == null) {
      throw json.expected("a value of type " + type);
    }
    return json.locating(() -> type.fromJava(parts));
  }

  private static Object fromText(JsonInput json, String text, Type type) {
    Object value = json.locating(() -> Casts.cast(text, type));
    if (type.contains(Type::isText) && !type.equal(value, type.fromText(text))) {
      throw json.error("\"" + text + "\" is too long for " + type);
    }
    return value;
  }

  private static List<@Nullable Object> readAll(List<JsonInput> items, IntFunction<Type> types) {
    List<@Nullable Object> values = new ArrayList<>();
    for (JsonInput item : items) {
      values.add(read(item, types.apply(values.size())));
    }
    return values;
  }

  private static @Nullable Object readStruct(JsonInput json, Type type) {
    List<Type.Field> fields = type.fields();
    if (json.node().isArray()) {
      return json.node().size() == fields.size()
          ? readAll(json.items(), i -> fields.get(i).type())
          : null;
    }
    json.allowing(mapAll(fields, Type.Field::name).toArray(new String[0]));
    List<@Nullable Object> values = new ArrayList<>();
    fields.forEach(
        field ->
            values.add(json.has(field.name()) ? read(json.get(field.name()), field.type()) : null));
    return values;
  }

  private static Object readMap(JsonInput json, Type type) {
    Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
    json.fields()
        .forEach(
            (key, item) ->
                entries.put(fromText(item, key, type.keyType()), read(item, type.valueType())));
    if (entries.size() < json.node().size()) {
      throw json.error("a map's keys cannot repeat");
    }
    return entries;
  }
}
