package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import com.google.common.primitives.Ints;
import dev.shardplan.algebra.json.Json;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Reads what PostgreSQL says of a partition, in a dump or in its catalog, as the {@code where} of a
 * cluster state. What a state cannot say, such as a hash or a key that is an expression, sets no
 * limit.
 */
final class PartitionBounds {
  private PartitionBounds() {}

  /** The key is such as {@code RANGE (day)}, and the bound such as {@code FOR VALUES IN (1, 2)}. */
  static ObjectNode of(String key, String bound) {
    return of(tokens(key), tokens(bound));
  }

  static ObjectNode of(List<Token> key, List<Token> bound) {
    ObjectNode where = Json.object();
    Clause values = new Clause(bound).after("FOR", "VALUES").orElse(null);
    Clause method = new Clause(key);
    if (values == null || !method.takeAny("RANGE", "LIST") || !method.isAt("(")) {
      return where;
    }
    List<Optional<String>> columns = mapAll(method.list(), PartitionBounds::column);
    if (values.take("IN") && columns.size() == 1) {
      List<Optional<JsonNode>> listed = mapAll(values.list(), PartitionBounds::value);
      if (Iterables.all(listed, Optional::isPresent)) {
        columns
            .get(0)
            .ifPresent(column -> where.set(column, Json.array(listed, Optional::orElseThrow)));
      }
    } else if (values.take("FROM")) {
      List<Optional<JsonNode>> from = mapAll(values.list(), PartitionBounds::value);
      if (values.take("TO")) {
        addRange(columns, from, mapAll(values.list(), PartitionBounds::value), where);
      }
    }
    return where;
  }

  /** Of several columns, those in which the bounds agree have one value, and the next a range. */
  private static void addRange(
      List<Optional<String>> columns,
      List<Optional<JsonNode>> from,
      List<Optional<JsonNode>> to,
      ObjectNode where) {
    for (int i = 0; i < Ints.min(columns.size(), from.size(), to.size()); i++) {
      Optional<JsonNode> low = from.get(i);
      if (low.isPresent() && low.equals(to.get(i))) {
        columns.get(i).ifPresent(column -> where.putArray(column).add(low.get()));
        continue;
      }
      ObjectNode range = Json.object();
      String end = i == columns.size() - 1 ? "to" : "through";
      low.ifPresent(value -> range.set("from", value));
      to.get(i).ifPresent(value -> range.set(end, value));
      columns
          .get(i)
          .filter(column -> !range.isEmpty())
          .ifPresent(column -> where.set(column, range));
      return;
    }
  }

  private static Optional<String> column(Clause key) {
    return key.peek(0).isName() && !key.peek(1).isAny("(", ".")
        ? Optional.of(key.name())
        : Optional.empty();
  }

  /** A constant's text. Empty for MINVALUE, MAXVALUE and anything that is computed. */
  private static Optional<JsonNode> value(Clause item) {
    if (item.take("NULL")) {
      return Optional.of(NullNode.getInstance());
    }
    String sign = item.take("-") ? "-" : "";
    if (item.peek(0).kind() == Token.Kind.WORD && item.peek(1).isText()) {
      item.next();
    }
    Token constant = item.next();
    boolean isConstant =
        constant.isText()
            || constant.kind() == Token.Kind.NUMBER
            || constant.isAny("TRUE", "FALSE");
    return isConstant && (item.isEmpty() || item.isAt("::"))
        ? Optional.of(Json.value(sign + constant.value()))
        : Optional.empty();
  }

  private static List<Token> tokens(String text) {
    ScriptLexer lexer =
        new ScriptLexer(new ByteArrayInputStream(text.getBytes(UTF_8)), remark -> {});
    List<Token> tokens = new ArrayList<>();
    for (Token token = lexer.next(); token.kind() != Token.Kind.END; token = lexer.next()) {
      tokens.add(token.decoded());
    }
    return tokens;
  }
}
