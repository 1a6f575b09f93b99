package dev.shardplan.algebra.type;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.JsonNodeType;
import com.google.common.base.Preconditions;
import com.google.common.collect.ImmutableList;
import com.google.common.hash.Hasher;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.Names;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A JSON document as PostgreSQL's jsonb holds it: without spacing, with the last of repeated keys,
 * and with keys in order of length. {@link #toString} is its text.
 */
public final class Jsonb {
  private static final JsonMapper STRICT =
      JsonMapper.builder()
          .enable(
              DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private static final Comparator<String> KEY_ORDER =
      Comparator.<String>comparingLong(Type.VARCHAR::bytes).thenComparing(Values.ORDER);

  private static final List<JsonNodeType> KIND_ORDER =
      List.of(
          JsonNodeType.NULL,
          JsonNodeType.STRING,
          JsonNodeType.NUMBER,
          JsonNodeType.BOOLEAN,
          JsonNodeType.ARRAY,
          JsonNodeType.OBJECT);

  private final JsonNode document;
  private final String text;

  /** Nobody may change the document afterwards. */
  Jsonb(JsonNode document) {
    this.document = document;
    this.text = print(document, UnaryOperator.identity());
  }

  /** A copy of the document. */
  public JsonNode toJson() {
    return document.deepCopy();
  }

  JsonNode document() {
    return document;
  }

  /** The boolean or the number that the document is, for a cast to the type. */
  Object scalar(Type type) {
    if (type.isNumber() ? !document.isNumber() : !document.isBoolean()) {
      throw new EvaluationException(
          "cannot cast a jsonb " + Names.of(document.getNodeType()) + " to " + type);
    }
    return document.isBoolean() ? (Object) document.booleanValue() : NumberText.parseDecimal(text);
  }

  private static List<String> keys(JsonNode object) {
    return ImmutableList.sortedCopyOf(KEY_ORDER, ImmutableList.copyOf(object.fieldNames()));
  }

  private static String print(JsonNode node, UnaryOperator<BigDecimal> digits) {
    if (node.isObject()) {
      StringJoiner fields = new StringJoiner(", ", "{", "}");
      for (String key : keys(node)) {
        fields.add(quote(key) + ": " + print(node.get(key), digits));
      }
      return fields.toString();
    }
    if (node.isArray()) {
      StringJoiner items = new StringJoiner(", ", "[", "]");
      for (JsonNode item : node) {
        items.add(print(item, digits));
      }
      return items.toString();
    }
    if (node.isNumber()) {
      // By way of the checked text, so that no exponent is written out as a billion zeros.
      return digits.apply(NumberText.parseDecimal(node.asText())).toPlainString();
    }
    return node.isTextual() ? quote(node.textValue()) : node.asText();
  }

  static String quote(String text) {
    // Half a surrogate pair would become a question mark wherever the text is encoded.
    Preconditions.checkArgument(
        text.codePoints().noneMatch(point -> Character.getType(point) == Character.SURROGATE));
    StringBuilder quoted = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char character = text.charAt(i);
      int escape = "\"\\\b\f\n\r\t".indexOf(character);
      if (escape >= 0) {
        quoted.append('\\').append("\"\\bfnrt".charAt(escape));
      } else if (character < ' ') {
        quoted.append("\\u").append(HexFormat.of().toHexDigits(character));
      } else {
        quoted.append(character);
      }
    }
    return quoted.append('"').toString();
  }

  private static int compareNodes(JsonNode left, JsonNode right) {
    if (left.getNodeType() != right.getNodeType()) {
      return KIND_ORDER.indexOf(left.getNodeType()) - KIND_ORDER.indexOf(right.getNodeType());
    }
    if (left.isNumber()) {
      return left.decimalValue().compareTo(right.decimalValue());
    }
    if (!left.isContainerNode()) {
      return Values.compare(left.asText(), right.asText());
    }
    int order = left.size() - right.size();
    List<String> leftKeys = keys(left);
    List<String> rightKeys = keys(right);
    for (int i = 0; order == 0 && i < left.size(); i++) {
      if (left.isArray()) {
        order = compareNodes(left.get(i), right.get(i));
      } else {
        String key = leftKeys.get(i);
        order =
            key.equals(rightKeys.get(i))
                ? compareNodes(left.get(key), right.get(key))
                : Values.compare(key, rightKeys.get(i));
      }
    }
    return order;
  }

  /** Whether both have the same text. To SQL, 1.0 and 1 are equal as well. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Jsonb that && text.equals(that.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }

  /** Documents sort by their kind, then containers by their size, then by their content. */
  static final class Operators extends TypeOperators {
    static final TypeOperators INSTANCE = new Operators();

    private Operators() {
      super(Jsonb.class, 0);
    }

    @Override
    int compare(Object left, Object right) {
      JsonNode a = ((Jsonb) left).document;
      JsonNode b = ((Jsonb) right).document;
      // PostgreSQL puts a document that is an empty array before all others.
      int order = Boolean.compare(b.isArray() && b.isEmpty(), a.isArray() && a.isEmpty());
      return order != 0 ? order : compareNodes(a, b);
    }

    @Override
    Object key(Object value) {
      Jsonb json = (Jsonb) value;
      return json.text.indexOf('.') < 0
          ? json.text
          : print(json.document, BigDecimal::stripTrailingZeros);
    }

    @Override
    void hash(Object value, Hasher hasher) {
      TextOperators.INSTANCE.hash(key(value), hasher);
    }

    @Override
    boolean equalValuesAreSame(Type type) {
      return false;
    }

    @Override
    Object fromText(String text, Type type) {
      try {
        JsonNode document = STRICT.readTree(text);
        Preconditions.checkArgument(!document.isMissingNode());
        return new Jsonb(document);
      } catch (JsonProcessingException e) {
        throw new IllegalArgumentException(e);
      }
    }

    @Override
    @Nullable Object fromJava(Object object, Type type) {
      return object instanceof String || object instanceof JsonNode
          ? type.fromText(object.toString())
          : super.fromJava(object, type);
    }

    @Override
    long bytes(Object value, Type type) {
      return Type.VARCHAR.bytes(value.toString());
    }
  }
}
