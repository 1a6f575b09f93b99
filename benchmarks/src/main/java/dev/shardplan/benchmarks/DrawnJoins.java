package dev.shardplan.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.shardplan.algebra.type.Type;
import dev.shardplan.benchmarks.PublicData.Reference;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.TableColumn;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/**
 * Draws queries that join two to four tables along their references, either way, and test up to two
 * other columns of each. Half of the queries take their constants from a random row of each table,
 * and so ask for values as often as they occur; the rest take any of a column's values alike.
 */
final class DrawnJoins {
  private static final int MOST_CONSTANTS = 2000;

  private final Random random = new Random(1);
  private final Cluster cluster;
  private final DuckDbTables duckDb;

  /** Each reference, both ways. */
  private final List<Reference> edges = new ArrayList<>();

  private final Map<String, List<@Nullable String>> constants = new HashMap<>();

  private DrawnJoins(PublicData data, Cluster cluster, DuckDbTables duckDb) {
    this.cluster = cluster;
    this.duckDb = duckDb;
    data.references().forEach(edge -> edges.addAll(List.of(edge, edge.reversed())));
  }

  /** So many different queries that have rows, each with their number. */
  static Map<String, Double> of(PublicData data, Cluster cluster, DuckDbTables duckDb, int count)
      throws SQLException {
    DrawnJoins joins = new DrawnJoins(data, cluster, duckDb);
    Map<String, Double> truths = new LinkedHashMap<>();
    while (truths.size() < count) {
      joins.drawInto(truths);
    }
    return truths;
  }

  private void drawInto(Map<String, Double> truths) throws SQLException {
    String root = any(edges).table();
    Map<String, List<String>> tests = new LinkedHashMap<>();
    boolean isByRow = random.nextBoolean();
    tests.put(root, tests(root, isByRow));
    List<Reference> tree = new ArrayList<>();
    for (int joins = 1 + random.nextInt(3); joins > 0; joins--) {
      List<Reference> open =
          edges.stream()
              .filter(
                  edge ->
                      tests.containsKey(edge.table()) && !tests.containsKey(edge.referencedTable()))
              .toList();
      if (!open.isEmpty()) {
        Reference edge = any(open);
        tree.add(edge);
        tests.put(edge.referencedTable(), tests(edge.referencedTable(), isByRow));
      }
    }
    double rows = duckDb.number(counting(root, "0", tree, tests));
    if (rows > 0) {
      List<String> conditions = new ArrayList<>();
      for (Reference edge : tree) {
        conditions.add(
            name(edge.table(), edge.column()) + " = " + name(edge.referencedTable(), edge.key()));
      }
      tests.values().forEach(conditions::addAll);
      truths.put(
          "SELECT count(*) FROM %s WHERE %s"
              .formatted(String.join(", ", tests.keySet()), String.join(" AND ", conditions)),
          rows);
    }
  }

  /** Counts a subtree's rows for each key before joining it, since a join may have billions. */
  private static String counting(
      String table, String key, List<Reference> tree, Map<String, List<String>> tests) {
    StringBuilder product = new StringBuilder("1::DOUBLE");
    StringBuilder from = new StringBuilder(table);
    for (Reference edge : tree) {
      if (edge.table().equals(table)) {
        String child = edge.referencedTable();
        product.append(" * %s.n".formatted(child));
        from.append(
            " JOIN (%s) %s ON %s.k = %s"
                .formatted(
                    counting(child, name(child, edge.key()), tree, tests),
                    child,
                    child,
                    name(table, edge.column())));
      }
    }
    List<String> own = requireNonNull(tests.get(table));
    return "SELECT sum(%s) n, %s k FROM %s WHERE %s GROUP BY ALL"
        .formatted(product, key, from, own.isEmpty() ? "true" : String.join(" AND ", own));
  }

  private List<String> tests(String table, boolean isByRow) throws SQLException {
    List<TableColumn> columns = new ArrayList<>(cluster.table(table).orElseThrow().columns());
    columns.removeIf(
        column ->
            edges.stream()
                .anyMatch(
                    edge -> edge.table().equals(table) && edge.column().equals(column.name())));
    List<String> tests = new ArrayList<>();
    double row = random.nextDouble();
    for (int left = random.nextInt(3); left > 0 && !columns.isEmpty(); left--) {
      TableColumn column = columns.remove(random.nextInt(columns.size()));
      String name = name(table, column.name());
      List<@Nullable String> values = constants(table, name, isByRow);
      String value = values.get((int) ((isByRow ? row : random.nextDouble()) * values.size()));
      tests.add(name + (value == null ? " IS NULL" : test(column.type(), value, values)));
    }
    return tests;
  }

  private String test(Type type, String value, List<@Nullable String> values) {
    String constant = literal(type, value);
    if (type.isText() || type.equals(Type.BOOLEAN)) {
      return random.nextInt(3) > 0
          ? " = " + constant
          : " IN (%s, %s, %s)"
              .formatted(
                  constant,
                  literal(type, other(values, value)),
                  literal(type, other(values, value)));
    }
    // Half of all ranges of two ends are empty, and drawn again.
    return switch (random.nextInt(4)) {
      case 0 -> " = " + constant;
      case 1 -> " <= " + constant;
      case 2 -> " >= " + constant;
      default -> " BETWEEN %s AND %s".formatted(constant, literal(type, other(values, value)));
    };
  }

  private String other(List<@Nullable String> values, String forNull) {
    String value = values.get(random.nextInt(values.size()));
    return value == null ? forNull : value;
  }

  private static String literal(Type type, String value) {
    return type.isText()
        ? DuckDbTables.quoted(value)
        : "CAST(%s AS %s)".formatted(DuckDbTables.quoted(value), type);
  }

  /** Some of a column's values. By row, all columns of a table list the same rows. */
  private List<@Nullable String> constants(String table, String column, boolean isByRow)
      throws SQLException {
    String sql =
        (isByRow
                    ? "SELECT %1$s::VARCHAR FROM %2$s ORDER BY hash(%2$s)"
                    : "SELECT v::VARCHAR FROM (SELECT DISTINCT %1$s v FROM %2$s) ORDER BY hash(v)")
                .formatted(column, table)
            + " LIMIT "
            + MOST_CONSTANTS;
    if (!constants.containsKey(sql)) {
      constants.put(sql, duckDb.texts(sql));
    }
    return requireNonNull(constants.get(sql));
  }

  private static String name(String table, String column) {
    return table + ".\"" + column + "\"";
  }

  private <T> T any(List<T> items) {
    return items.get(random.nextInt(items.size()));
  }
}
