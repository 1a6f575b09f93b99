package dev.shardplan.algebra.type;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import com.google.common.primitives.Ints;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.Names;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's operators on jsonb. A result shares the parts that it leaves unchanged. */
public final class JsonbOperations {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private JsonbOperations() {}

  public static String typeOf(Jsonb json) {
    return Names.of(json.document().getNodeType());
  }

  public static long arrayLength(Jsonb json) {
    require(json.document().isArray(), "cannot get the array length of a jsonb " + typeOf(json));
    return json.document().size();
  }

  /** The member of a key or the item of an index. A scalar counts as an array of itself. */
  public static @Nullable Jsonb get(Jsonb json, Object step) {
    JsonNode node = json.document();
    if (step instanceof Long index) {
      return node.isObject()
          ? null
          : of(item(node.isArray() ? node : NODES.arrayNode().add(node), index));
    }
    return of(node.get((String) step));
  }

  /** What lies at the end of a path of keys and indexes, each a text. */
  public static @Nullable Jsonb at(Jsonb json, List<? extends @Nullable Object> path) {
    JsonNode node = json.document();
    for (Object step : path) {
      if (node == null || step == null) {
        return null;
      }
      Long index = node.isArray() ? JsonText.index((String) step) : null;
      node = index == null ? node.get((String) step) : item(node, index);
    }
    return of(node);
  }

  private static @Nullable JsonNode item(JsonNode array, long index) {
    return array.get(Ints.saturatedCast(index < 0 ? index + array.size() : index));
  }

  private static @Nullable Jsonb of(@Nullable JsonNode node) {
    return node == null ? null : new Jsonb(node);
  }

  /** A string without its quotes, NULL for JSON's null, and else the document's text. */
  public static @Nullable String asText(@Nullable Jsonb json) {
    if (json == null || json.document().isNull()) {
      return null;
    }
    return json.document().isTextual() ? json.document().textValue() : json.toString();
  }

  /** Only at the top does an array contain a bare scalar. */
  public static boolean contains(Jsonb whole, Jsonb part) {
    boolean isItem = whole.document().isArray() && part.document().isValueNode();
    return contains(
        whole.document(), isItem ? NODES.arrayNode().add(part.document()) : part.document());
  }

  private static boolean contains(JsonNode whole, JsonNode part) {
    if (whole.getNodeType() != part.getNodeType()) {
      return false;
    }
    if (part.isObject()) {
      return Iterables.all(
          part.properties(), member -> contains(whole.path(member.getKey()), member.getValue()));
    }
    if (part.isArray()) {
      return Iterables.all(
          part, item -> Iterables.any(whole, candidate -> contains(candidate, item)));
    }
    return part.isNumber()
        ? whole.decimalValue().compareTo(part.decimalValue()) == 0
        : whole.equals(part);
  }

  /** Whether the text is a key of an object, a string of an array, or the document's one string. */
  public static boolean has(Jsonb json, String key) {
    JsonNode node = json.document();
    return node.isArray()
        ? Iterables.any(node, item -> key.equals(item.textValue()))
        : node.has(key) || key.equals(node.textValue());
  }

  /** Objects are merged, the later winning. Anything else is joined as arrays. */
  public static Jsonb concat(List<Jsonb> documents) {
    if (Iterables.all(documents, json -> json.document().isObject())) {
      ObjectNode merged = NODES.objectNode();
      documents.forEach(json -> merged.setAll((ObjectNode) json.document()));
      return new Jsonb(merged);
    }
    ArrayNode joined = NODES.arrayNode();
    for (Jsonb json : documents) {
      if (json.document() instanceof ArrayNode items) {
        joined.addAll(items);
      } else {
        joined.add(json.document());
      }
    }
    return new Jsonb(joined);
  }

  /** Without an object's members of these keys, or an array's strings that equal one. */
  public static Jsonb without(Jsonb json, List<? extends @Nullable Object> keys) {
    JsonNode copy = shallowCopy(container(json));
    if (copy instanceof ObjectNode object) {
      keys.forEach(key -> object.remove((String) key));
    } else {
      Iterables.removeIf(copy, item -> item.isTextual() && keys.contains(item.textValue()));
    }
    return new Jsonb(copy);
  }

  public static Jsonb without(Jsonb json, long index) {
    require(!json.document().isObject(), "cannot delete from a jsonb object by an index");
    return set(json, List.of(Long.toString(index)), null, false);
  }

  /** The document with another value at the path, or with none there if that is null. */
  public static Jsonb set(
      Jsonb json, List<? extends @Nullable Object> path, @Nullable Jsonb value, boolean adds) {
    JsonNode root = container(json);
    return path.isEmpty() || (root.isEmpty() && !adds)
        ? json
        : new Jsonb(set(root, path, value == null ? null : value.document(), adds));
  }

  private static JsonNode set(
      JsonNode node,
      List<? extends @Nullable Object> path,
      @Nullable JsonNode value,
      boolean adds) {
    if (!(path.get(0) instanceof String step)) {
      throw new EvaluationException("a step of a path in a jsonb is NULL");
    }
    if (!node.isContainerNode()) {
      return node;
    }
    long index = node.isArray() ? position(node, step) : 0;
    JsonNode old = node.isArray() ? node.get((int) index) : node.get(step);
    if (old == null && (path.size() > 1 || !adds)) {
      return node;
    }
    JsonNode changed =
        old == null || path.size() == 1
            ? value
            : set(old, path.subList(1, path.size()), value, adds);
    JsonNode copy = shallowCopy(node);
    if (copy instanceof ArrayNode array) {
      array.remove((int) index);
      return changed == null ? array : array.insert((int) index, changed);
    }
    return changed == null
        ? ((ObjectNode) copy).without(step)
        : ((ObjectNode) copy).set(step, changed);
  }

  private static long position(JsonNode array, String step) {
    Long index = JsonText.index(step);
    if (index == null) {
      throw new EvaluationException(
          "\"" + Values.shortened(step) + "\" is no index of a jsonb array");
    }
    return index < 0 ? index + array.size() : index;
  }

  /** Without the members of its objects that are null. Arrays keep theirs. */
  public static Jsonb withoutNulls(Jsonb json) {
    JsonNode copy = json.toJson();
    removeNulls(copy);
    return new Jsonb(copy);
  }

  private static void removeNulls(JsonNode node) {
    if (node.isObject()) {
      Iterables.removeIf(node, JsonNode::isNull);
    }
    node.forEach(JsonbOperations::removeNulls);
  }

  private static JsonNode container(Jsonb json) {
    require(json.document().isContainerNode(), "cannot change a part of a jsonb " + typeOf(json));
    return json.document();
  }

  private static JsonNode shallowCopy(JsonNode node) {
    return node instanceof ArrayNode items
        ? NODES.arrayNode().addAll(items)
        : NODES.objectNode().setAll((ObjectNode) node);
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new EvaluationException(otherwise);
    }
  }
}
