package dev.shardplan.algebra.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.internal.TextFiles;
import dev.shardplan.algebra.type.Type;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Parses and prints JSON, with the leniency that hand-written files need. */
public final class Json {
  /** Room for the deepest plan with the deepest expression, at two levels for each operator. */
  private static final int DEEPEST_NESTING =
      2 * (Limits.PLAN_DEPTH.most() + Limits.EXPRESSION_DEPTH.most());

  /** A token's share of the heap: in the tree, and in what is made of the tree. */
  private static final int HEAP_OF_A_TOKEN = 160;

  private static final JsonMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxNestingDepth(DEEPEST_NESTING)
                          .maxNumberLength(Limits.DIGITS.most())
                          .maxTokenCount(Runtime.getRuntime().maxMemory() / HEAP_OF_A_TOKEN)
                          .build())
                  .streamWriteConstraints(
                      StreamWriteConstraints.builder().maxNestingDepth(Integer.MAX_VALUE).build())
                  .build())
          .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(
              StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN,
              StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
          .enable(
              DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private Json() {}

  /** Parses text, reporting malformed JSON as the given kind of error. */
  public static JsonNode parse(
      String text, Function<String, ? extends InvalidInputException> error) {
    return parse(MAPPER.reader(), text, error);
  }

  /** As {@link #parse}, but also takes JavaScript's bare field names and single quotes. */
  public static JsonNode parseObjectLiteral(
      String text, Function<String, ? extends InvalidInputException> error) {
    return parse(
        MAPPER
            .reader()
            .withFeatures(
                JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES, JsonReadFeature.ALLOW_SINGLE_QUOTES),
        text,
        error);
  }

  private static JsonNode parse(
      ObjectReader reader, String text, Function<String, ? extends InvalidInputException> error) {
    try (JsonParser parser =
        new KeepingNegativeZero(reader.createParser(TextFiles.withoutByteOrderMark(text)))) {
      JsonNode tree = reader.readTree(parser);
      return tree == null ? MissingNode.getInstance() : tree;
    } catch (JsonProcessingException e) {
      JsonLocation place = e.getLocation();
      String cause =
          e.getOriginalMessage()
              .replaceAll(" \\((start marker|for \\w+ starting|bound as).*", "")
              .replaceAll(", from `.*`|: enable `.*", "");
      throw error
          .apply(
              (e instanceof StreamConstraintsException
                      ? "the JSON is past a limit: "
                      : "malformed JSON: ")
                  + cause)
          .at(
              place == null
                  ? null
                  : "line " + place.getLineNr() + ", column " + place.getColumnNr());
    } catch (NumberFormatException e) {
      throw error.apply("malformed JSON: a number's exponent is out of range");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Jackson reads a fraction as a decimal, which has no -0.0, unless it is told that none fits. */
  private static final class KeepingNegativeZero extends JsonParserDelegate {
    KeepingNegativeZero(JsonParser parser) {
      super(parser);
    }

    @Override
    public boolean isNaN() throws IOException {
      return getText().equals("-0.0") || super.isNaN();
    }
  }

  /** The JSON on one line. */
  public static String print(JsonNode node) {
    try {
      return MAPPER.writeValueAsString(node);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  /** An object that starts with its {@code type}. */
  public static ObjectNode typed(String type) {
    return object().put("type", type);
  }

  public static <T> ArrayNode array(
      Collection<? extends T> items, Function<? super T, ? extends JsonNode> writer) {
    ArrayNode array = JsonNodeFactory.instance.arrayNode(items.size());
    items.forEach(item -> array.add(writer.apply(item)));
    return array;
  }

  /** As {@link #value(Object, Type)}, for a value whose type is not at hand. */
  public static JsonNode value(@Nullable Object value) {
    return value(value, Type.OPAQUE);
  }

  /**
   * A SQL value: JSON's own form where it has one, and else the value's text. A struct and a map
   * are objects. A jsonb is text, which keeps its null apart from SQL's.
   */
  public static JsonNode value(@Nullable Object value, Type type) {
    return ValueJson.write(value, type);
  }
}
